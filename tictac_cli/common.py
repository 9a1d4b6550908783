"""Options and output that several commands share."""

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TextIO

import click

from tictac.errors import DataError

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
game_option = click.option(
    "--game",
    metavar="GAME",
    help="A built-in game, openspiel:NAME or py:FILE.py:NAME.  [default: the agent's, else ut3]",
)


def match_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options of both `match` and `tournament`."""
    for option in (
        json_option,
        click.option("--resume", is_flag=True, help="Go on from the games in the --record file."),
        click.option("--record", metavar="FILE", help="Append each game to this JSON Lines file."),
        click.option("--jobs", default=1, help="Games to play at once."),
        click.option("--seed", type=int, help="Seeds the openings and agents.  [default: random]"),
        click.option(
            "--openings",
            type=int,
            metavar="PLIES",
            help="Random moves that open each pair.  [default: enough for the games to differ]",
        ),
        click.option("--games", default=100, help="Games between two agents, with seats swapped."),
        game_option,
    ):
        command = option(command)
    return command


def print_json(value: Any, file: TextIO | None = None) -> None:
    """Prints one line of JSON, with null for what is infinite or not a number."""
    click.echo(json.dumps(_plain(value)), file)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value) if each.repr}
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """Yields stdout. Meanwhile whatever else prints, a user's agent say, goes to stderr."""
    sys.stdout.flush()
    with open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace") as stdout:
        os.dup2(2, 1)
        try:
            yield stdout
        finally:
            sys.stdout.flush()
            os.dup2(stdout.fileno(), 1)


def check_output(path: str, replaces: re.Pattern[bytes] | None = None) -> None:
    """Refuses to overwrite a file, unless it is empty or begins with `replaces`."""
    if not Path(path).absolute().parent.is_dir():
        raise DataError(f"cannot write {path}: its folder does not exist.")
    if os.path.isdir(path):
        raise DataError(f"cannot write {path}: it is a folder.")
    if os.path.isfile(path) and os.path.getsize(path):
        with open(path, "rb") as file:
            if not replaces or not replaces.match(file.read(1024)):
                raise DataError(f"{path} already holds something else, so it was left alone.")
