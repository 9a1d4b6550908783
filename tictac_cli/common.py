"""Options and output that several commands share."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any, TextIO

import click
from filelock import FileLock, Timeout

from tictac.store.atomic import replacing
from tictac.store.formats import MEGABYTE
from tictac.support.errors import DataError

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
game_option = click.option(
    "--game",
    metavar="GAME",
    help="A built-in game, openspiel:NAME, py:FILE.py:NAME or c:FILE.c.  "
    "[default: the agent's, else ut3]",
)


def match_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options of both `match` and `tournament`."""
    for option in (
        json_option,
        click.option("--resume", is_flag=True, help="Go on from the games in the --record file."),
        click.option("--record", metavar="FILE", help="Append each game to this JSON Lines file."),
        click.option("--jobs", default=1, help="Games to play at once."),
        click.option(
            "--seed", type=int, help="Seeds the openings, rolls and agents.  [default: random]"
        ),
        click.option(
            "--openings",
            type=int,
            metavar="PLIES",
            help="Random moves that open each round.  "
            "[default: enough for the games to differ; 0 with luck or one player]",
        ),
        click.option("--games", default=100, help="Games to play, with A in each seat in turn."),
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


@contextmanager
def output_file(path: str, is_ours: Callable[[bytes], bool] | None = None) -> Iterator[IO[bytes]]:
    """Yields the file of an option such as `--out`, which no other command may write meanwhile.

    The file appears once it is complete. It replaces only an empty file, or one that `is_ours`
    recognises by its contents.
    """
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise DataError(f"cannot write {path}: its folder does not exist.")
    if target.is_dir():
        raise DataError(f"cannot write {path}: it is a folder.")

    def check_is_free() -> None:
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        if size and not (is_ours and size < 16 * MEGABYTE and is_ours(target.read_bytes())):
            raise DataError(f"{path} already exists, so it was left alone. Name another file.")

    with ExitStack() as stack:
        if os.path.isfile(path) or not os.path.exists(path):  # a device or a pipe needs no lock
            lock = target.with_name(f".{target.name}.tictac-lock")
            try:
                stack.enter_context(FileLock(lock, timeout=0))
            except Timeout:
                raise DataError(f"another command is writing {path}. Name another file.") from None
            stack.callback(lock.unlink, missing_ok=True)
        check_is_free()
        with replacing(Path(path)) as file:
            yield file
            check_is_free()
