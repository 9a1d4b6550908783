"""Reading the files of earlier releases: each function fills in what some of them lack."""

import hashlib
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tictac.core import registry
from tictac.core.game import Game, Position
from tictac.core.scoring import Output
from tictac.core.survey import random_games

_PROBES = 30
_ONCE_FIXED: dict[str, dict[str, Any]] = {
    "dqn": {"target_period": 50},
    "transformer": {"prioritized": False},
}


def card_without_output(card: dict[str, Any]) -> dict[str, Any]:
    """Brings a card of release 1.0 up to date, in place.

    That release did not note the output. It also rated a run that had a parent far too low, so such
    a rating is dropped.
    """
    if card["method"] == "cmaes":
        card["output"] = Output.RANKING.value
    if "parent" in card and isinstance(strength := card.get("strength"), dict):
        card["strength"] = {key: each for key, each in strength.items() if "rating" not in key}
    return card


def served_game(given: Game | None, agrees: Callable[[list[Position]], bool]) -> Game | None:
    """The game of a served model of release 1.0, which has no `about` signature to say so.

    `agrees` tells whether the model's referee gives some finished games the outcomes that we do.
    """
    if given and not given.parts.tensor_rules:
        return given
    for game in map(registry.game, registry.names()):
        if agrees([positions[-1] for positions in islice(random_games(game), _PROBES)]):
            return game
    return None


def sweep_digests(results: Path, curves: Path) -> dict[str, list[str]]:
    """The digests that a sweep of release 2.0 did not note, for results that look like ours."""
    return {
        path.name: [hashlib.sha256(contents).hexdigest()]
        for path, mark in ((results, b",run\n"), (curves, b"Matplotlib"))
        if path.exists() and mark in (contents := path.read_bytes())
    }


def run_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the settings that were still fixed when a run was saved, with the values they had."""
    return {**_ONCE_FIXED.get(config["method"], {}), **config}


def had_other_parent(notes: Mapping[str, Any], card: Mapping[str, Any]) -> bool:
    """Whether a run began from another model than that of `card`, given its checkpoint's `notes`.

    Release 2.0 saved no digest of the `init` model, but it did save what that had cost to train.
    """
    return bool(notes.get("parent")) and notes["parent"].get("cost") != card.get("cost")


def td_checkpoint(arrays: dict[str, np.ndarray], has_parent: bool) -> None:
    """Brings the arrays of a run of `td` up to date, in place.

    Before games had seats, a position had one target, and the rows were named for their kind.
    Release 1.0 rated a run that had a parent far too low, so it is rated from its best on.
    """
    for name in arrays.keys() & {"replay.boards", "replay.planes"}:
        arrays["replay.rows"] = arrays.pop(name)
        arrays["replay.targets"] = arrays["replay.targets"][:, None]
    if arrays and has_parent and "scale" not in arrays:
        for name in [each for each in arrays if each.startswith("best_measures.rating")]:
            del arrays[name]
        best = [name for name in arrays if name.startswith("best.")]
        arrays |= {name.replace("best", "rung", 1): arrays[name] for name in best}
        arrays |= {"scale": np.array("gain"), "rung_rating": np.zeros(2)}
