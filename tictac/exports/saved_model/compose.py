"""`compose.yaml`, with which `docker compose up` serves a folder."""

import logging
import re
import zlib
from pathlib import Path

from tictac.exports.saved_model.server_config import CONFIG, IN_CONTAINER, Config
from tictac.store.atomic import replace_text

COMPOSE = "compose.yaml"
IMAGE = "tensorflow/serving:2.19.1"
FLAGS = (
    "--model_config_file_poll_wait_seconds=10",
    "--allow_version_labels_for_unavailable_models",
    "--rest_api_enable_cors_support",
)

_OTHER_NAMES = ("compose.yml", "docker-compose.yaml", "docker-compose.yml")
"""Compose would ignore a user's file of such a name, once there was a `compose.yaml`."""
_SERVICE = """\
# Serves this folder: `docker compose up`. REST is on port 8501, and gRPC on 8500.
{project}services:
  models:
    image: {image}
    platform: linux/amd64 # The image has no other build.
    stop_signal: SIGKILL # It ignores SIGTERM, and has nothing to save.
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
{volumes}    command:
{flags}"""
_VOLUME = """\
      - type: bind
        source: {source}
        target: {target}
        read_only: true
        bind: {{ create_host_path: false }}
"""
_log = logging.getLogger(__name__)


def update(folder: Path, config: Config) -> None:
    """Writes the file to suit the entries of `config`, unless the user has one of their own."""
    path, text = folder / COMPOSE, text_for(folder, config)
    if not path.exists():
        if not any((folder / name).exists() for name in _OTHER_NAMES):
            replace_text(path, text)
        return
    present = path.read_text(encoding="utf-8", errors="replace")
    is_ours = present == _signed(present.partition("\n")[2])
    if is_ours and present != text:
        replace_text(path, text)
        _log.info("%s has changed. Run `docker compose up` again.", path)
    elif not is_ours and config.is_changed:
        bases = " and ".join(config.base_paths())
        _log.info("%s is yours, and was kept. Its server must see the folder as %s.", path, bases)


def text_for(folder: Path, config: Config) -> str:
    """Mounts the folder wherever the entries expect it, so that a native server can share them."""
    bases = config.base_paths()
    targets = [base for base in bases if base.startswith("/")] or [IN_CONTAINER]
    mounts = dict.fromkeys(targets, ".")
    if "" in bases:  # Nothing can be mounted at the root, so each model there gets its own mount.
        at_root = (entry for entry in config.entries if entry.base_path == f"/{entry.name}")
        mounts |= {entry.base_path: f"./{entry.name}" for entry in at_root}
    flags = [_scalar(f"--model_config_file={targets[0]}/{CONFIG}"), *FLAGS]
    service = _SERVICE.format(
        # Compose names a project by the ASCII letters and digits of its folder, and needs some.
        project="" if re.search("[A-Za-z0-9]", folder.name) else "name: tictac\n",
        image=IMAGE,
        volumes="".join(
            _VOLUME.format(source=_scalar(source), target=_scalar(target))
            for target, source in mounts.items()
        ),
        flags="".join(f"      - {flag}\n" for flag in flags),
    )
    return _signed(service)


def _scalar(text: str) -> str:
    """A YAML string in which neither YAML nor Compose's `$` expansion finds a meaning."""
    escaped = text.encode("unicode_escape").decode().replace('"', r"\"").replace("$", "$$")
    return f'"{escaped}"'


def _signed(text: str) -> str:
    """Adds a first line by which any later version of tictac can tell that nobody has edited it."""
    checksum = zlib.crc32(text.encode())
    return f"# `tictac export` updates this file until you edit it ({checksum:08x}).\n{text}"
