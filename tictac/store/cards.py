"""A model's card: what the model is, and how it was made. Cards are published with the model."""

import json
import shlex
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

from tictac.core.scoring import Output
from tictac.errors import ModelError, quoted
from tictac.store.formats import FORMAT, read_versioned

Card: TypeAlias = dict[str, Any]


def read(path: Path) -> Card:
    """A card, checked."""
    card = read_versioned(path, ModelError)
    for key in ("game", "method", "architecture"):
        if not isinstance(card.get(key), str):
            raise ModelError(f"{path} is damaged: it has no {key}.")
    if "output" not in card:
        return _migrated(card)
    if card["output"] not in list(Output):
        raise ModelError(f"{path} names an unknown output, {quoted(card['output'])}.")
    return card


def _migrated(card: Card) -> Card:
    """Version 1.0 did not note the output, and rated a run that had a parent far too low."""
    if card["method"] == "cmaes":
        card["output"] = Output.RANKING.value
    if "parent" in card and isinstance(strength := card.get("strength"), dict):
        card["strength"] = {key: each for key, each in strength.items() if "rating" not in key}
    return card


def write(path: Path, card: Card) -> None:
    """Saves a card. Its commands name files alone, since their folders are private."""
    card = json.loads(json.dumps(card), object_hook=_without_folders)  # at every depth
    card = {"format": FORMAT} | card | {"format": FORMAT}
    path.write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")


def _without_folders(card: Card) -> Card:
    if isinstance(command := card.get("command"), str):
        try:
            words = [_file_name(word) for word in shlex.split(command)]
        except ValueError:
            raise ModelError(f"the card is damaged: {quoted(command)} is no command.") from None
        card["command"] = " ".join(word if word == "&&" else shlex.quote(word) for word in words)
    return card


def _file_name(word: str) -> str:
    """The last part of a path, in any system's spelling; for a version, the name of its model."""
    parts = list(PureWindowsPath(word).parts) or [word]
    while len(parts) > 1 and (parts[-1].isdecimal() or parts[-1] == "model"):
        parts.pop()
    return parts[-1]
