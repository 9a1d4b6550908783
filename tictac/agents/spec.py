"""The grammar of an agent's text: `NAME[,key=value...]`."""

import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, count
from typing import Any

from tictac.agents.secrets import hide_secrets
from tictac.core.scoring import TOP_LEVEL, USER_OUTPUTS
from tictac.support import checks
from tictac.support.errors import SettingError, did_you_mean, printable, quoted
from tictac.support.machine import MAX_JOBS

_DAY = 24 * 60 * 60
_OPTIONS: dict[str, Callable[[str, Any], Any]] = {
    "ms": partial(checks.number, low=0.01, high=365 * _DAY * 1000),
    "nodes": partial(checks.whole_number, low=1, high=10**18),
    "depth": partial(checks.whole_number, low=1, high=1000),
    "threads": partial(checks.whole_number, low=1, high=MAX_JOBS),
    "book": partial(checks.whole_number, low=0, high=1),
    "level": partial(checks.whole_number, low=1, high=TOP_LEVEL),
    "sims": partial(checks.whole_number, low=2, high=10**9),
    "timeout": partial(checks.number, low=0.001, high=_DAY),
    "output": partial(checks.choice, choices=USER_OUTPUTS),
    "seed": partial(checks.whole_number, low=0),
}
_LAST_PAIR = re.compile(r",\s*([A-Za-z_]+)=([^,/\\]*)\Z")
_KNOWN_PAIRS = re.compile(rf"(,\s*({'|'.join(_OPTIONS)})=([\d.e+-]+|{'|'.join(USER_OUTPUTS)}))*\Z")


def shown(text: str) -> str:
    """An agent's text as it may be shown or recorded: without secrets or control characters."""
    name = _KNOWN_PAIRS.sub("", text)
    return printable(hide_secrets(name) + text[len(name) :])


def free_label(name: str, taken: Container[str]) -> str:
    """A name, with `#2`, `#3` ... on it if it is taken."""
    numbered = (f"{name}#{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """A text's name and options. Only trailing pairs are options, so a path may hold commas."""
    options: dict[str, Any] = {}
    while pair := _LAST_PAIR.search(text):
        if pair[1] in options:
            raise SettingError(f"the agent option {pair[1]} is given twice.")
        options[pair[1]] = _as_number(pair[2])
        text = text[: pair.start()]
    return text, dict(reversed(options.items()))


def check_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that have a value, each of them known and in range."""
    for key in options:
        if key not in _OPTIONS:
            raise SettingError(
                f"no agent option named {quoted(key)}.{did_you_mean(key, _OPTIONS)} "
                f"The options are {', '.join(_OPTIONS)}."
            )
    return {key: _OPTIONS[key](key, value) for key, value in options.items() if value is not None}


def join_options(name: str, options: Mapping[str, Any]) -> str:
    """The text that `split_options` would take apart into these."""
    pairs = (f"{key}={str(value).removesuffix('.0')}" for key, value in options.items())
    return ",".join([name, *pairs])


def _as_number(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
