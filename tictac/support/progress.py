"""Progress on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Report: TypeAlias = Callable[[float, Callable[[], str]], None]
"""Takes the fraction that is done, and a function that words the details if they are shown."""

_LINE_SECONDS = 10
_BAR_SECONDS = 0.1


@contextmanager
def progress_bar(title: str, visible: bool) -> Iterator[Report]:
    """Yields the function to report progress to, which is cheap enough to call in a loop."""
    if not visible:
        yield lambda *_: None
    elif sys.stderr.isatty():
        with _bar(title) as show:
            yield _throttled(show, _BAR_SECONDS)
    else:

        def show_line(done: float, details: str) -> None:
            print(f"{title} {done:4.0%}  {details}", file=sys.stderr, flush=True)

        yield _throttled(show_line, _LINE_SECONDS)


def _throttled(show: Callable[[float, str], None], seconds: float) -> Report:
    due = 0.0

    def report(done: float, details: Callable[[], str]) -> None:
        nonlocal due
        if time.monotonic() >= due or done >= 1:
            due = time.monotonic() + seconds
            show(min(done, 1), details())

    return report


@contextmanager
def _bar(title: str) -> Iterator[Callable[[float, str], None]]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
    from rich.text import Text

    console = Console(stderr=True)
    name = TextColumn("{task.description}", markup=False)
    bar = Progress(name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), console=console)
    task = bar.add_task(title, total=1)
    with Live(bar, console=console, redirect_stdout=False) as live:

        def show(done: float, details: str) -> None:
            bar.update(task, completed=done)
            live.update(Group(bar, Text(details, style="dim")))

        yield show
