"""Whether a game's planes show who is to move.

Every value is for the player to move, so the planes must either be seen from that player's side,
or say whose turn it is. Only their behaviour in random games can tell.
"""

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.scoring import result_for
from tictac.core.survey import survey
from tictac.errors import RulesError, quoted

_ADVICE = (
    "Show the mover's own pieces in the same plane for both players, or add a plane of the turn."
)
_FEWEST_CHANGES = 5


def check_perspective(game: Game) -> None:
    """Raises a `RulesError` if the planes hide who is to move."""
    positions, planes, x_to_move = _sample(game)
    if x_to_move.all() or not x_to_move.any() or _flag_in(planes, x_to_move) is not None:
        return
    _check_twins(positions, planes)
    follows = np.array([position.plies > 0 for position in positions[1:]])
    if not _turns_with_the_mover(planes, x_to_move, follows) and _is_partisan(
        np.diff(planes, axis=0)[follows], x_to_move[:-1][follows]
    ):
        raise RulesError(
            f"the planes of {game} hide who is to move: they show X's pieces in one place and O's "
            f"in another, whoever is to move, as {positions[1].where}. {_ADVICE}"
        )


def turn_flag(game: Game) -> int | None:
    """The place of a number in the flattened planes that says who is to move, if there is one."""
    _, planes, x_to_move = _sample(game)
    return _flag_in(planes, x_to_move)


def _sample(game: Game) -> tuple[list[Position], np.ndarray, np.ndarray]:
    """Positions of random games, their flattened planes, and whether X is to move in each."""
    positions = survey(game).positions
    planes = game.planes(positions).reshape(len(positions), -1)
    return positions, planes, np.array([position.turn == "x" for position in positions])


def _flag_in(planes: np.ndarray, x_to_move: np.ndarray) -> int | None:
    x, o = planes[x_to_move], planes[~x_to_move]
    if not (len(x) and len(o)):
        return None
    tells = (x.min(axis=0) > o.max(axis=0)) | (o.min(axis=0) > x.max(axis=0))
    return int(np.flatnonzero(tells)[-1]) if tells.any() else None


def _check_twins(positions: list[Position], planes: np.ndarray) -> None:
    """The same planes must offer both players the same moves, with the same results."""
    seen: dict[bytes, Position] = {}
    for position, row in zip(positions, planes, strict=True):
        twin = seen.setdefault(row.tobytes(), position)
        if twin.turn != position.turn and _prospects(twin) != _prospects(position):
            raise RulesError(
                f"the planes of {position.game} hide who is to move: they are the same after "
                f"{quoted(str(twin))} and after {quoted(str(position))}, where the two players "
                f"have different prospects. {_ADVICE}"
            )


def _prospects(position: Position) -> dict[int, object]:
    """What each move leads to, as its player sees it."""
    rules, prospects = position.game.rules, {}
    for move in position.legal_moves():
        after = position.after(move)
        if outcome := after.ask(rules.outcome):
            prospects[move] = (result_for(position.turn, outcome), b"")
        else:
            prospects[move] = (after.turn == position.turn, after.game.planes([after]).tobytes())
    return dict(prospects)


def _turns_with_the_mover(planes: np.ndarray, x_to_move: np.ndarray, follows: np.ndarray) -> bool:
    """Whether one ply changes the planes about as much as two, as when they swap sides."""
    there_and_back = follows[:-1] & follows[1:] & np.diff(x_to_move[:-1]) & np.diff(x_to_move[1:])
    one = np.abs(planes[1:-1] - planes[:-2])[there_and_back].sum()
    two = np.abs(planes[2:] - planes[:-2])[there_and_back].sum()
    return bool(one >= 0.8 * two)


def _is_partisan(changes: np.ndarray, by_x: np.ndarray) -> bool:
    """Whether much of what moves do to the planes is only ever done by one of the players."""
    events = np.hstack([changes > 0, changes < 0])
    x, o = events[by_x].sum(axis=0), events[~by_x].sum(axis=0)
    one_sided = (np.minimum(x, o) == 0) & (x + o >= _FEWEST_CHANGES)
    return bool(
        min(x[one_sided].sum() / max(x.sum(), 1), o[one_sided].sum() / max(o.sum(), 1)) > 0.3
    )
