"""Finding a seed or a shuffled deck in a state, from which a search would read the future."""

import dataclasses
import random
from contextlib import suppress
from itertools import islice
from typing import Any

from tictac.core.game import Game
from tictac.core.position import Position
from tictac.core.rules_code import Program, nested
from tictac.core.survey import survey
from tictac.support.errors import RulesError, quoted

_TRIALS, _FEWEST_SURPRISES, _FEW = 100, 8, 10
_SOURCES_OF_LUCK = {"random", "Random", "RandomState", "default_rng", "hash", "hashlib"}
_SHORTEST_DECK = 6
_MOST_PARTS = 12  # a longer tuple is a board


def check_for_hidden_luck(game: Game) -> None:
    """Raises a `RulesError` if a part of the state cannot be seen, but decides what moves do.

    Each part is exchanged for another, in positions that then look the same. If the same move
    often leads to positions that look different, the part is to blame.
    """
    sample, rng = survey(game), random.Random(0)
    positions = sample.decisions
    for key, first in _parts(game.start().state).items() if positions else ():
        trials = surprises = 0
        for _ in range(min(_TRIALS, sample.affordable(30))):
            position, donor = rng.choice(positions), rng.choice(positions)
            with suppress(Exception):  # the rules need not make sense of such a state
                own = _parts(position.state)[key]
                other = own[::-1] if isinstance(own, tuple | str) else _parts(donor.state)[key]
                twin = game.set_up(_replaced(position.state, key, other), position.plies)
                if other != own and _looks(twin) == _looks(position):
                    move = position.random_move(rng)
                    ends = position.after(move), twin.after(move)
                    trials += 1
                    surprises += not any(end.outcome for end in ends) and _differ(*ends)
        if surprises >= max(_FEWEST_SURPRISES, trials / 5) and _could_be_luck(game, key):
            name = f"item {key}" if isinstance(key, int) else f"`{key}`"
            raise RulesError(
                f"in {game}, {name} of the state, which starts as {quoted(first, 40)}, decides "
                "what moves do, but is not in the planes. If it is a seed or a shuffled deck, a "
                "search would see every roll to come: take it out, and give the luck with "
                "`chances`. Otherwise show it in `planes`."
            )


def _could_be_luck(game: Game, key: Any) -> bool:
    """Whether a part looks like a seed or a deck, and not like a counter or a cache.

    A cache, such as the heights of columns, only repeats what the planes show.
    """
    if _follows_the_move(game, key):
        return False
    codes = (code for each in Program(game.rules).functions for code in nested(each.__code__))
    parts = [_parts(position.state)[key] for position in survey(game).positions]
    largest = max(game.rules.max_plies, 1000)
    return (
        any(_SOURCES_OF_LUCK.intersection(code.co_names) for code in codes)
        or any(isinstance(part, int) and abs(part) > largest for part in parts)
        or _is_shuffled(_parts(game.start().state)[key])
    )


def _follows_the_move(game: Game, key: Any) -> bool:
    """Whether most moves leave a part a value of their own. A seed is only drawn from, or not."""
    choices = (each for each in survey(game).decisions if len(each.legal_moves()) > 2)
    values = [
        {_parts(position.after(move).state)[key] for move in position.legal_moves()[:_FEW]}
        for position in islice(choices, _FEW)
    ]
    return sum(len(each) > 2 for each in values) > len(values) / 2


def _is_shuffled(part: Any) -> bool:
    if not isinstance(part, tuple | str) or len(part) < _SHORTEST_DECK:
        return False
    with suppress(TypeError):  # cards need have no order
        return list(part) not in (sorted(part), sorted(part, reverse=True))
    return len(set(part)) > 1


def _parts(state: Any) -> dict[Any, Any]:
    """The parts of a dataclass or of a short tuple, by their names or else by their places."""
    if dataclasses.is_dataclass(state):
        return {each.name: getattr(state, each.name) for each in dataclasses.fields(state)}
    if not isinstance(state, tuple) or len(state) > _MOST_PARTS:
        return {}
    return dict(zip(getattr(state, "_fields", range(len(state))), state, strict=True))


def _replaced(state: Any, key: Any, part: Any) -> Any:
    parts = _parts(state) | {key: part}
    return tuple(parts.values()) if isinstance(key, int) else type(state)(**parts)


def _looks(position: Position) -> tuple[Any, ...]:
    planes = position.game.planes([position]).tobytes()
    return planes, position.seat, position.legal_moves(), position.cells


def _differ(one: Position, other: Position) -> bool:
    return _looks(one)[:2] != _looks(other)[:2]
