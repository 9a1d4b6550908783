"""Going on with a match or a tournament, from the games that its record file holds."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tictac.arena.referee import Played
from tictac.core.game import Game
from tictac.errors import DataError, SettingError
from tictac.store.records import Terms, read_match_games


class Earlier(NamedTuple):
    """The games that have been played, by the labels of A and B and then by their number."""

    terms: Terms | None
    games: dict[tuple[str, str], dict[int, Played]]


def read_earlier(
    record: str | os.PathLike[str] | None,
    game: Game,
    labels: Sequence[str],
    seed: int | None,
    openings: int | None,
) -> Earlier:
    """The latest games between these agents, with this `seed` and `openings` if they are given."""
    if record is None:
        raise SettingError("resume needs the record file that holds the games so far.")
    found: dict[Terms, dict[tuple[str, str], dict[int, Played]]] = {}
    latest, other = None, None
    for each in read_match_games(record, game):
        a, b = (each.x, each.o) if each.number % 2 == 0 else (each.o, each.x)
        terms = each.terms
        fits = terms and seed in (None, terms.seed) and openings in (None, terms.openings)
        if terms and fits and a in labels and b in labels[labels.index(a) + 1 :]:
            latest = terms
            found.setdefault(terms, defaultdict(dict))[a, b][each.number] = Played.recorded(each)
        else:
            how = (
                f"with seed {terms.seed} and openings {terms.openings}" if terms else "with no seed"
            )
            other = f"{a} against {b}, recorded {how}"
    if other and not latest:
        raise DataError(f"cannot resume: {record} holds other games, such as {other}.")
    return Earlier(latest, found[latest] if latest else {})
