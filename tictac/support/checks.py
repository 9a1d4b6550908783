"""Checks of the options that users give, with one wording for all of them."""

import numbers
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tictac.support.errors import SettingError, did_you_mean, quoted

MAX_SEED = 2**63 - 1


def whole_number(name: str, value: Any, low: float, high: float = MAX_SEED) -> int:
    """`value` as an int from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise SettingError(f"{name} must be a whole number, not {quoted(value)}.")
    _check_range(name, value, low, high)
    return int(value)


def number(name: str, value: Any, low: float, high: float = MAX_SEED) -> float:
    """`value` as a float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise SettingError(f"{name} must be a number, not {quoted(value)}.")
    _check_range(name, value, low, high)
    return float(value)


def path(name: str, value: Any) -> Path:
    """`value` as a path, with `~` expanded."""
    text = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(text, str) or not text or "\0" in text:
        raise SettingError(f"{name} must be a path, not {quoted(value)}.")
    return Path(os.path.expanduser(text))


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    """`value` as one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise SettingError(
            f"{name} must be one of {', '.join(choices)}, not {quoted(value)}."
            + did_you_mean(value, choices)
        )
    return value


def _check_range(name: str, value: Any, low: float, high: float) -> None:
    if low <= value <= high:
        return
    is_open = high >= MAX_SEED and value < low
    allowed = f"at least {low:,}" if is_open else f"from {low:,} to {high:,}"
    raise SettingError(f"{name} must be {allowed}, not {quoted(value)}.")
