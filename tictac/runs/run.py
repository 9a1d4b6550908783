"""Reading a run folder."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tictac.store.formats import parse_json, read_versioned
from tictac.support import checks
from tictac.support.errors import RunError

CONFIG, METRICS, CURVES = "config.json", "metrics.jsonl", "curves.png"
TENSORBOARD, CHECKPOINT, MODEL = "tensorboard", "checkpoint", "model"


@dataclass(frozen=True)
class Run:
    """A training run: finished, interrupted or still going.

    >>> run = tictac.train("qlearn", "runs/short", games=200)
    >>> run.method, run.config["discount"], run.metrics[-1]["games"]
    ('qlearn', 0.95, 200)
    """

    path: Path
    config: dict[str, Any]
    """The contents of `config.json`."""
    metrics: list[dict[str, Any]]
    """A dict for each report, oldest first."""

    @property
    def method(self) -> str:
        """`td`, `dqn`, `transformer`, `qlearn` or `cmaes`."""
        return str(self.config["method"])

    @property
    def model_dir(self) -> Path:
        """The folder of numbered versions, which TF Serving takes as a base path."""
        return self.path / MODEL

    def _repr_png_(self) -> bytes:
        from tictac.runs.curves import draw_curves

        picture = io.BytesIO()
        draw_curves(self.metrics, self.method, picture)
        return picture.getvalue()

    def __repr__(self) -> str:
        return f"<{self.method} run in {self.path}, {len(self.metrics)} reports>"


def open_run(path: str | os.PathLike[str]) -> Run:
    """Reads a run folder.

    >>> _ = tictac.train("qlearn", "runs/earlier", games=200)
    >>> tictac.open_run("runs/earlier").metrics[-1]["games"]
    200
    """
    folder = checks.path("a run folder", path)
    if not os.path.isfile(folder / CONFIG):
        raise RunError(f"{path} is not a run folder: it has no {CONFIG}.")
    config = read_versioned(folder / CONFIG, RunError)
    if not isinstance(config.get("method"), str):
        raise RunError(f"{folder / CONFIG} is damaged: it names no method.")
    return Run(folder, config, read_metrics(folder))


def read_metrics(folder: Path) -> list[dict[str, Any]]:
    """The reports so far. A last line that was cut off is not one."""
    reports = []
    with suppress(FileNotFoundError):
        lines = (folder / METRICS).read_text("utf-8-sig", "replace").split("\n")
        for number, line in enumerate(lines, start=1):
            try:
                reports += [dict(parse_json(line, METRICS, RunError))] if line.strip() else []
            except (RunError, ValueError, TypeError):
                if number < len(lines):
                    raise RunError(f"{folder / METRICS} is damaged at line {number}.") from None
    return reports
