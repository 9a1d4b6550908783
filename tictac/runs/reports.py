"""Where a run's reports go: `metrics.jsonl`, TensorBoard and the curves."""

import json
import math
import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from tictac.runs.curves import draw_curves
from tictac.runs.run import CURVES, METRICS, TENSORBOARD
from tictac.store.atomic import replace_text, replacing

_HEADLINES = {
    "step": "step {:,}",
    "games": "{:,} games",
    "loss": "loss {:.4f}",
    "rating": "rating {:+.0f}",
    "gain": "gain {:+.0f}",
    "mean_return": "return {:,.5g}",
    "score_vs_random": "v random {:.1%}",
    "optimal": "optimal {:,}",
    "games_per_second": "{:,.0f} games/s",
    "game_length": "length {:.1f}",
    "draws": "draws {:.0%}",
    "data_age": "data age {:.0f}",
}


class Reports:
    """A run's reports. They start as the checkpoint's, so any that came after it are dropped."""

    def __init__(self, folder: Path, title: str, history: list[dict[str, Any]]) -> None:
        self._folder, self.title, self.history = folder, title, history
        self._events: Path | None = None
        self._drawn: int | None = None  # how many reports the picture shows

    def open(self) -> None:
        """Rewrites the files from the reports. Before this is called, `add` writes nothing."""
        folder, history = self._folder, self.history
        replace_text(folder / METRICS, "".join(json.dumps(report) + "\n" for report in history))
        board = folder / TENSORBOARD
        for old in board.glob("events.out.tfevents.*.tictac"):  # others' logs may be here too
            old.unlink()
        board.mkdir(exist_ok=True)
        self._events = board / f"events.out.tfevents.{int(time.time())}.tictac"
        header = Event(wall_time=time.time(), file_version="brain.Event:2")
        _write_events(self._events, [header, *map(_event, history)])

    def add(self, report: dict[str, Any]) -> None:
        """Appends one report."""
        report = {key: _tidy(value) for key, value in report.items()}
        self.history.append(report)
        if self._events:
            with (self._folder / METRICS).open("a", encoding="utf-8") as file:
                file.write(json.dumps(report) + "\n")
            _write_events(self._events, [_event(report)])

    def draw(self) -> None:
        """Redraws the curves."""
        if self._drawn == len(self.history):  # a plot takes seconds
            return
        with replacing(self._folder / CURVES) as file:
            draw_curves(self.history, self.title, file)
        self._drawn = len(self.history)

    def headline(self, now: dict[str, Any]) -> str:
        """The latest report in a line, with what is known `now`."""
        latest = (self.history[-1] if self.history else {}) | now | {"games": now["games"] or None}
        shown = (key for key in _HEADLINES if latest.get(key) is not None)
        return "  ".join(_HEADLINES[key].format(latest[key]) for key in shown)


def _write_events(path: Path, events: list[Event]) -> None:
    with path.open("ab") as file:
        for event in events:
            RecordWriter(file).write(event.SerializeToString())


def _event(report: dict[str, Any]) -> Event:
    numbers = {key: value for key, value in report.items() if isinstance(value, int | float)}
    values = [Summary.Value(tag=key, simple_value=value) for key, value in numbers.items()]
    return Event(wall_time=time.time(), step=report["step"], summary=Summary(value=values))


def _tidy(value: Any) -> Any:
    """A plain JSON value of sensible length."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value
