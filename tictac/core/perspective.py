"""Whether a game's planes show who is to move.

A network's values begin with that of the player to move, so the planes must either be seen from
that player's side, or say whose turn it is. Only their behaviour in random games can tell.
"""

from itertools import islice

import numpy as np

from tictac.core.game import Game
from tictac.core.position import Position
from tictac.core.survey import survey
from tictac.support.errors import RulesError

_ADVICE = (
    "Show the mover's own pieces in the same plane for every player, or add a plane of the turn."
)
_FEWEST_CHANGES = 5


def check_perspective(game: Game) -> None:
    """Raises a `RulesError` if the planes hide who is to move."""
    positions, planes, seats = _sample(game)
    if len(set(seats)) == 1 or turn_flags(game) is not None:
        return
    _check_twins(positions, planes)
    follows = np.array([position.plies > 0 for position in positions[1:]])
    if len(game.players) > 2 or _turns_with_the_mover(planes, seats, follows):
        return
    if _is_partisan(np.diff(planes, axis=0)[follows], seats[:-1][follows] == 0):
        raise RulesError(
            f"the planes of {game} hide who is to move: they show each player's pieces in a place "
            f"of their own, whoever is to move, as {positions[1].where}. {_ADVICE}"
        )


def turn_flags(game: Game) -> np.ndarray | None:
    """Places in the flattened planes whose numbers together say who is to move, if there are any.

    There is one for each pair of players, where the numbers of the two do not overlap.
    """
    _, planes, seats = _sample(game)
    if len(set(seats)) < max(len(game.players), 2):
        return None
    by_seat = [planes[seats == seat] for seat in range(len(game.players))]
    lows, highs = (np.array([end(each, 0) for each in by_seat]) for end in (np.min, np.max))
    first, second = np.triu_indices(len(by_seat), 1)
    tells = (lows[first] > highs[second]) | (lows[second] > highs[first])
    if not tells.any(axis=1).all():
        return None
    return np.unique([np.flatnonzero(each)[-1] for each in tells])


def _sample(game: Game) -> tuple[list[Position], np.ndarray, np.ndarray]:
    """Positions of random games, their flattened planes, and the seat that is to move in each."""
    positions, planes = survey(game).positions, survey(game).planes
    return positions, planes.reshape(len(planes), -1), np.array([each.seat for each in positions])


def _check_twins(positions: list[Position], planes: np.ndarray) -> None:
    """Where two players get the same planes, their moves must have the same results."""
    seen: dict[tuple[bytes, bool], Position] = {}
    pairs = (
        (seen.setdefault((row.tobytes(), bool(position.chances())), position), position)
        for position, row in zip(positions, planes, strict=True)
    )
    sample = survey(positions[0].game)
    twins = ((twin, position) for twin, position in pairs if twin.seat != position.seat)
    for twin, position in islice(twins, sample.affordable(4 * sample.branching)):
        if _prospects(twin) != _prospects(position):
            raise RulesError(
                f"the planes of {position.game} are the same {twin.where} and {position.where}, "
                "where two players have different prospects. So they hide who is to move, or "
                "something else that matters, such as the dice. Show all of it, with the mover's "
                "own pieces in the same plane for every player, or with a plane of the turn."
            )


def _prospects(position: Position) -> set[object]:
    """What the moves lead to, as their player sees it. Each side may have moves of its own."""
    game, seat = position.game, position.seat
    prospects: set[object] = set()
    for after in map(position.after, position.legal_moves()):
        if not after.outcome:
            prospects.add(((after.seat - seat) % len(game.players), game.planes([after]).tobytes()))
        elif not (after.is_cut_off or game.has_returns):
            prospects.add(after.returns[seat])
        else:  # neither the length of a game nor its score need be in the planes
            return set()
    return prospects


def _turns_with_the_mover(planes: np.ndarray, seats: np.ndarray, follows: np.ndarray) -> bool:
    """Whether one ply changes the planes about as much as two, as when they swap sides."""
    changes = np.diff(seats) != 0
    there_and_back = follows[:-1] & follows[1:] & changes[:-1] & changes[1:]
    one = np.abs(planes[1:-1] - planes[:-2])[there_and_back].sum()
    two = np.abs(planes[2:] - planes[:-2])[there_and_back].sum()
    return bool(one >= 0.8 * two)


def _is_partisan(changes: np.ndarray, by_first: np.ndarray) -> bool:
    """Whether each of two players often changes numbers in the planes as the other never does."""
    events = np.hstack([changes > 0, changes < 0])
    counts = np.array([events[by_first].sum(axis=0), events[~by_first].sum(axis=0)])
    one_sided = (counts.min(axis=0) == 0) & (counts.sum(axis=0) >= _FEWEST_CHANGES)
    return bool((counts[:, one_sided].sum(axis=1) / counts.sum(axis=1).clip(1)).min() > 0.3)
