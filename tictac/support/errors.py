"""The errors that bad input raises. Each message names the input and the cause, on one line."""

import difflib
import sysconfig
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path

_NOT_THE_USERS = (
    str(Path(__file__).parents[1]),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


class TictacError(Exception):
    """The base of every error that tictac raises for bad input.

    >>> try:
    ...     tictac.game("ttt").parse("b2 b2")
    ... except tictac.TictacError as error:
    ...     print(error)
    at move 2, b2 is not legal here: X is already there.
    """

    def __str__(self) -> str:
        return printable(super().__str__())


class PositionError(TictacError, ValueError):
    """A text that is no position, or a position that cannot arise."""


class MoveError(TictacError, ValueError):
    """A move that does not exist, or is not legal."""


class RulesError(TictacError):
    """A game whose rules fail, or break a promise of `Rules`."""


class SettingError(TictacError, ValueError):
    """An option that is unknown or out of range."""


class AgentError(TictacError):
    """An agent that cannot be loaded, or fails to move."""


class ModelError(TictacError):
    """A model folder or a network that cannot be used."""


class DataError(TictacError):
    """A file of positions or games that cannot be read or written."""


class RunError(TictacError):
    """A training run that cannot start or go on."""


def missing_extra(name: str, feature: str | None = None) -> SettingError:
    """The error for an optional extra that is not installed."""
    return SettingError(
        f"{feature or name} needs the {name} extra. "
        f'In tictac\'s folder, run `pip install ".[{name}]"`.'
    )


def printable(text: str) -> str:
    """A text with its control characters spelt out, so that they cannot steer a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def quoted(value: object, limit: int = 100) -> str:
    """A user's input as an error shows it: quoted, on one line, and cut short."""
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"  # Python refuses to print the largest
    text = repr(value[:limit]) if isinstance(value, str) else " ".join(repr(value).split())
    return text if len(text) <= limit else text[: limit - 3] + "..."


def first_line(error: BaseException) -> str:
    """The gist of an error that is not ours, to be quoted in one that is."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    lines = str(error).strip().splitlines()
    return printable(lines[0][:300].rstrip(".")) if lines else type(error).__name__


def is_users_file(path: str) -> bool:
    """Whether a file of code is neither tictac's, nor Python's, nor an installed package's."""
    return not path.startswith(_NOT_THE_USERS)


def summary(error: BaseException) -> str:
    """An exception's type and message, and the last line of the user's code in its traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_users_file(frame.filename)]
    text = f"{type(error).__name__} ({first_line(error)})"
    if not own:
        return text
    code = f": `{own[-1].line[:200]}`" if own[-1].line else ""
    return f"{text} in {Path(own[-1].filename).name}, line {own[-1].lineno}{code}"


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, led by a space; empty if none is near."""
    nearest = difflib.get_close_matches(str(word)[:100].lower(), list(choices), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def listed(names: Sequence[str], most: int = 6) -> str:
    """Names as text, such as `a, b and c`. A long list is cut short."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
