"""A model's card: what the model is, and how it was made. Cards are published with the model."""

import json
import re
import shlex
from pathlib import Path
from typing import Any, TypeAlias

from tictac.core.scoring import Output
from tictac.store import migrations
from tictac.store.formats import FORMAT, read_versioned
from tictac.support.errors import ModelError, quoted

Card: TypeAlias = dict[str, Any]


def read(path: Path) -> Card:
    """A card, checked."""
    card = read_versioned(path, ModelError)
    for key in ("game", "method", "architecture"):
        if not isinstance(card.get(key), str):
            raise ModelError(f"{path} is damaged: it has no {key}.")
    if "output" not in card:
        return migrations.card_without_output(card)
    if card["output"] not in list(Output):
        raise ModelError(f"{path} names an unknown output, {quoted(card['output'])}.")
    return card


def write(path: Path, card: Card) -> None:
    """Saves a card. Its commands name files without their folders, which may be private."""
    card = json.loads(json.dumps(card), object_hook=_without_folders)  # at every depth
    card = {"format": FORMAT} | card | {"format": FORMAT}  # it stands first, and is today's
    path.write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")


def public_game(text: str) -> str:
    """A game's text without folders, which a user's may have in its file and its parameters."""
    text = re.sub(r"""(?<=['"])(?:[/\\~]|\w:)[^'"]*[/\\]""", "", text)
    return re.sub(r"^(py:|c:)(?:(?!(?::\w+|\.c)\s*\().)*[/\\]", r"\1", text)


def _without_folders(card: Card) -> Card:
    if isinstance(command := card.get("command"), str):
        try:
            words = shlex.split(command)
        except ValueError:
            raise ModelError(f"the card is damaged: {quoted(command)} is no command.") from None
        words = list(map(_shortened, ["", *words], words))
        card["command"] = " ".join(word if word == "&&" else shlex.quote(word) for word in words)
    return card


def _shortened(option: str, word: str) -> str:
    """A word of a command without its folders, in any system's spelling, given the word before."""
    if option == "--game":
        return public_game(word)
    parts = [part for part in re.split(r"[/\\]", word) if part not in ("", ".")] or [word]
    while option != "--data" and len(parts) > 1 and re.fullmatch("[0-9]+|model", parts[-1]):
        parts.pop()  # A version goes by the name of its model.
    return parts[-1]
