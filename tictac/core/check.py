"""`tictac.check_game`: random games that hold a game's rules to the promises of `Rules`."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tictac import checks
from tictac.core import registry
from tictac.core.game import Game, Position
from tictac.core.perspective import check_perspective
from tictac.core.symmetry import Symmetries
from tictac.errors import RulesError, quoted

QUICK_GAMES = 20
_PLIES_PER_GAME = 100  # on average: long games count for several


@dataclass(frozen=True)
class Check:
    """What the random games of a check were like."""

    game: str
    games: int
    mean_plies: float
    mean_moves: float
    """Legal moves in a position."""
    x_wins: int
    o_wins: int
    draws: int
    cut_off: int
    """The draws that `max_plies` made."""
    extra_turns: float
    """The share of the moves after which the same player moves again."""
    symmetries: int
    plane_shape: tuple[int, ...]


def check_game(game: registry.GameLike, games: int = 200, seed: int = 0) -> Check:
    """Plays random games, and raises an error that names the first promise that is broken.

    >>> tictac.check_game("ttt").symmetries
    8
    """
    games, dice = checks.whole_number("games", games, 1), random.Random(seed)
    game = registry.game(game)
    _check_names(game)
    ends: Counter[str | None] = Counter()
    plies = choices = extra_turns = 0
    while ends.total() < games and plies < games * _PLIES_PER_GAME:
        *positions, last = _checked_game(game, dice)
        ends[None if last.is_cut_off else last.outcome] += 1
        plies += len(positions)
        choices += sum(len(position.legal_moves()) for position in positions)
        extra_turns += sum(a.turn == b.turn for a, b in pairwise(positions))
    check_perspective(game)
    return Check(
        game=game.name,
        games=ends.total(),
        mean_plies=plies / ends.total(),
        mean_moves=choices / plies,
        x_wins=ends["x"],
        o_wins=ends["o"],
        draws=ends["draw"] + ends[None],
        cut_off=ends[None],
        extra_turns=extra_turns / plies,
        symmetries=len(Symmetries(game).sources),
        plane_shape=game.plane_shape,
    )


def _check_names(game: Game) -> None:
    with game.blamed():
        names = [name.strip() for name in game.notation.names]
    for name, count in Counter(names).items():
        if count > 1 or not name or not name.isprintable():
            raise RulesError(
                f"in {game}, every move needs a printable name of its own, but {count} are "
                f"called {quoted(name)}."
            )


def _checked_game(game: Game, dice: random.Random) -> list[Position]:
    positions = [game.start()]
    while True:
        position = positions[-1]
        for fault in _faults(position):
            raise position.broken(fault)
        if not (moves := position.legal_moves()):
            break
        move, before = dice.choice(moves), _looks(position)
        positions.append(position.after(move))
        name = quoted(position.move_name(move))
        if _looks(position) != before:
            raise position.broken(f"`play` of {name} changes the state in place. Return a new one")
        if position.after(move) != positions[-1]:
            raise position.broken(
                f"playing {name} twice gives unequal states. `play` must use no chance, change "
                "nothing in place, and return states that compare by value",
            )
    if len(positions) == 1:
        raise position.broken("the game is already over")
    if game.start() != positions[0]:
        raise positions[0].broken(
            "`start` gives another state each time. States must compare by value"
        )
    return positions


def _faults(position: Position) -> Iterator[str]:
    """The promises about one state."""
    game, rules, state = position.game, position.game.rules, position.state
    try:
        hash(state)
    except TypeError:
        yield (
            "the state is not hashable, so `play` could change it in place. Make it of tuples, "
            "strings and numbers"
        )
    if not (position.legal_moves() and position.turn):  # a position checks these by itself
        return
    planes = position.ask(lambda state: np.asarray(rules.planes(state), np.float32))
    if planes.shape != game.plane_shape or not planes.ndim or not planes.size:
        yield f"`planes` has the shape {planes.shape}. It must always be one shape of array"
    if not np.isfinite(planes).all():
        yield "`planes` holds NaN or infinity"
    if (board := position.ask(rules.board)) is not None:
        layout = position.ask(lambda _: game.guide.layout)
        cells = [[isinstance(cell, str) and len(cell) for cell in row] for row in board]
        if cells != [[1] * len(layout.columns)] * len(layout.rows):
            yield "`board` must always give the same number of equal rows of one-character cells"


def _looks(position: Position) -> Any:
    """All that can be seen of a state."""
    planes = position.game.planes([position]).tobytes()
    return position.turn, position.outcome, position.legal_moves(), planes, hash(position.state)
