"""setuptools, with one difference: an editable install also gets the compiler, to rebuild with."""

import tomllib
from pathlib import Path

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403


def prepare_metadata_for_build_editable(folder: str, settings: dict | None = None) -> str:
    name = build_meta.prepare_metadata_for_build_editable(folder, settings)
    needs = tomllib.loads(Path("pyproject.toml").read_text())["build-system"]["requires"]
    compiler = next(each for each in needs if each.startswith("ziglang"))
    metadata = Path(folder, name, "METADATA")
    text = metadata.read_text("utf-8").replace(
        "Requires-Dist:", f"Requires-Dist: {compiler}\nRequires-Dist:", 1
    )
    metadata.write_text(text, "utf-8")
    return name
