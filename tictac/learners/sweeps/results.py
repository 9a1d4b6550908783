"""What a sweep has found: its rows, its table and its curves."""

import base64
import csv
import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from tictac.arena.ratings import estimate_mean
from tictac.learners.sweeps.grid import Grid
from tictac.runs.run import CURVES, read_metrics
from tictac.store.tables import inert
from tictac.support import tables

RESULTS, OK = "results.csv", "ok"
_MEASURES = {
    "optimal": ",.0f",
    "unbeatable": ".0%",
    "rating": "+.0f",
    "gain": "+.0f",
    "mean_return": ",.5g",
    "score_vs_greedy": ".1%",
    "score_vs_random": ".1%",
    "holdout_accuracy": ".1%",
    "loss": ".4f",
    "seconds": ".1f",
}
_POINTS_ON_A_CURVE = 100


@dataclass(frozen=True, repr=False)
class Sweep:
    """The result of a sweep. It prints as a table, and draws itself in a notebook.

    >>> result = tictac.sweep("qlearn", "runs/grid", games=200, alpha=[0.1, 1], seeds=1)
    >>> [line.split()[0] for line in str(result).splitlines()]
    ['setting', 'alpha=0.1', 'alpha=1.0']
    """

    path: Path
    method: str
    rows: list[dict[str, Any]]
    """For each run: its setting, `seed`, `status`, last report and `run` folder."""
    _reports: dict[str, list[list[dict[str, Any]]]] = field(repr=False)
    """For each setting, the reports of each run that has finished."""

    @classmethod
    def gather(
        cls,
        folder: Path,
        method: str,
        grid: Grid,
        finished: Collection[str],
        failures: Mapping[str, str],
    ) -> Self:
        """Reads the runs' folders."""
        rows, settings = [], [trial.setting for trial in grid.trials]
        reports: dict[str, list[list[dict[str, Any]]]] = {}
        for trial in sorted(grid.trials, key=lambda trial: settings.index(trial.setting)):
            history = read_metrics(folder / trial.folder) if trial.folder in finished else []
            failure = failures.get(trial.folder)
            status = OK if history else f"failed: {failure}" if failure else "unfinished"
            row = trial.setting | {"seed": trial.seed, "status": status}
            last = history[-1] if history else {}
            row |= {key: value for key, value in last.items() if key not in row}
            rows.append(row | {"run": str(folder / trial.folder)})
            label = " ".join(f"{name}={value}" for name, value in trial.setting.items())
            reports.setdefault(label or method, []).extend([history] if history else [])
        return cls(folder, method, rows, reports)

    def files(self) -> dict[str, bytes]:
        """The contents of `results.csv` and `curves.png`."""
        text = io.StringIO()
        columns = {key: None for row in self.rows for key in row if key != "run"}
        writer = csv.DictWriter(text, [*columns, "run"], lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: inert(value) for key, value in row.items()} for row in self.rows)
        return {RESULTS: text.getvalue().encode(), CURVES: self._repr_png_()}

    def _measures(self) -> list[str]:
        return [key for key in _MEASURES if any(row.get(key) is not None for row in self.rows)]

    def _table(self) -> list[list[str]]:
        table = [["setting", "runs", *self._measures()]]
        for label, runs in self._reports.items():
            table.append([label, str(len(runs))])
            for key in self._measures():
                values = np.array([run[-1].get(key) for run in runs], float)
                table[-1].append(_in_words(key, values[~np.isnan(values)]))
        return table

    def _draw(self, file: IO[bytes]) -> None:
        """Plots each measure by training step. A run that stopped early keeps its last value."""
        from matplotlib import colormaps
        from matplotlib.figure import Figure

        keys = [key for key in self._measures() if key not in ("seconds", "unbeatable")] or ["loss"]
        labels = {label: runs for label, runs in self._reports.items() if runs}
        figure = Figure(figsize=(4.2 * len(keys), 3.4 + 0.1 * len(labels)), layout="constrained")
        figure.suptitle(f"{self.method}: means over the seeds, with 95% intervals", weight="bold")
        colours = colormaps["tab10" if len(labels) <= 10 else "tab20"].colors
        for axes, key in zip(figure.subplots(1, len(keys), squeeze=False)[0], keys, strict=True):
            axes.set_prop_cycle(color=colours)
            for label, runs in labels.items():
                steps = np.linspace(0, max(run[-1]["step"] for run in runs), _POINTS_ON_A_CURVE)
                mean, error = _interval(np.array([_curve(run, key, steps) for run in runs]))
                [line] = axes.plot(steps, mean, label=label.replace("$", r"\$"))
                axes.fill_between(steps, mean - error, mean + error, fc=line.get_color(), alpha=0.2)
            axes.set_title(key, loc="left", fontsize=10)
            axes.set(xlabel="step", xlim=(0, None))
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
        if labels:
            entries = axes.get_legend_handles_labels()
            figure.legend(*entries, loc="outside lower center", ncols=2, frameon=False)
        figure.savefig(file, format="png", dpi=100)

    def __repr__(self) -> str:
        return tables.as_text(self._table(), left=0)

    def _repr_png_(self) -> bytes:
        self._draw(picture := io.BytesIO())
        return picture.getvalue()

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self._repr_png_()).decode()}"
        return f'{tables.as_html(self._table())}<img src="{source}" alt="Each setting\'s curves">'


def _interval(values: np.ndarray) -> tuple[Any, Any]:
    """The mean over the first axis, and half the width of its 95% interval; NaN for one value."""
    if len(values) == 1:
        return values[0], np.nan
    return values.mean(axis=0), estimate_mean(0, 1, len(values)).high * values.std(axis=0)


def _in_words(key: str, values: np.ndarray) -> str:
    if not len(values):
        return "-"
    if key == "unbeatable":
        return f"{values.sum():.0f} of {len(values)}"
    (mean, error), style = _interval(values), _MEASURES[key]
    return f"{mean:{style}}" + ("" if np.isnan(error) else f" ± {error:{style.lstrip('+')}}")


def _curve(reports: list[dict[str, Any]], key: str, steps: np.ndarray) -> np.ndarray:
    points = [(report["step"], report[key]) for report in reports if report.get(key) is not None]
    known, values = np.array(points or [(0, np.nan)], float).T
    return np.interp(steps, known, values, left=np.nan)
