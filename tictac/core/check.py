"""`tictac.check_game`: random games that hold a game's rules to the promises of `Rules`."""

import inspect
import pkgutil
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import Any, TypeVar

import numpy as np

from tictac.core import registry
from tictac.core.check_looks import check_looks
from tictac.core.comparison import compare
from tictac.core.doubts import doubts_about
from tictac.core.dynamics import DRAW
from tictac.core.game import Game
from tictac.core.hidden_luck import check_for_hidden_luck
from tictac.core.perspective import check_perspective
from tictac.core.position import Position
from tictac.core.rules import Rules
from tictac.core.symmetry import symmetries_of
from tictac.support import checks
from tictac.support.errors import RulesError, quoted

T = TypeVar("T")

_GAMES, _COMPARED_GAMES = 200, 1000
_QUICK_PLIES, _QUICK_SECONDS = 2000, 1.0
_PLIES = 20_000  # by default, after which no further game is begun
_PLIES_OF_LOOKS = 2000
_NO_CHANCE = "The rules must not call `random`: give their luck with `chances`"


@dataclass(frozen=True)
class Check:
    """What the random games of a check were like."""

    game: str
    games: int
    players: tuple[str, ...]
    mean_plies: float
    mean_moves: float
    """The mean number of legal moves, where a player chooses."""
    rolls: float
    """The share of the plies that luck decides."""
    wins: tuple[int, ...]
    """The games that each player won."""
    x_wins: int
    """The first player's wins, whatever their name is."""
    o_wins: int | None
    """The second player's wins, or None in a game for one."""
    draws: int
    cut_off: int
    """How many of the draws were cut off at `max_plies`."""
    mean_returns: tuple[float, ...]
    extra_turns: float
    """The share of the players' moves after which the same player moves again."""
    symmetries: int
    plane_shape: tuple[int, ...]
    compared: int = 0
    """How many games were played side by side with the rules given as `against`."""
    warnings: tuple[str, ...] = ()
    """What breaks no promise, but is most likely a mistake."""


def check_game(
    game: registry.GameLike,
    games: int | None = None,
    seed: int = 0,
    against: registry.GameLike | None = None,
) -> Check:
    """Plays random games, and raises an error that names the first promise that is broken.

    `against` is a game that must be the same. The error then has a short line of moves to a
    difference. By default 200 `games` are checked, or fewer if they are long, and 1,000 are
    compared. Rules in C run in another process, with the sanitizers and a time limit.

    >>> tictac.check_game("ttt").symmetries
    8
    """
    games = games if games is None else checks.whole_number("games", games, 1)
    return _safely(partial(_check, games, seed), game, *([] if against is None else [against]))


def _safely(job: Callable[..., T], *games: registry.GameLike) -> T:
    if any(map(registry.c_recipe, games)):
        return pkgutil.resolve_name("tictac.engine.c_watch:watched")(job, games)
    return job(*map(registry.game, games))


def _check(games: int | None, seed: int, game: Game, against: Game | None = None) -> Check:
    compared = compare(game, against, games or _COMPARED_GAMES, seed) if against else 0
    rng = random.Random(seed)
    _check_parameters(game.rules)
    _check_names(game)
    ends: list[Position] = []
    plies = decisions = choices = extra_turns = 0
    while len(ends) < (games or _GAMES) and (games or plies < _PLIES):
        *positions, last = _checked_play(game, rng)
        for position in (*positions, last) if plies < _PLIES_OF_LOOKS else ():
            check_looks(position)
        ends.append(last)
        plies += len(positions)
        positions = [position for position in positions if not position.chances()]
        decisions += len(positions)
        choices += sum(len(position.legal_moves()) for position in positions)
        extra_turns += sum(a.seat == b.seat for a, b in pairwise(positions))
    _check_the_whole(game)
    outcomes = Counter(end.outcome for end in ends)
    wins = tuple(outcomes[player] for player in game.players)
    return Check(
        game=game.name,
        games=len(ends),
        players=game.players,
        mean_plies=plies / len(ends),
        mean_moves=choices / max(decisions, 1),
        rolls=1 - decisions / plies,
        wins=wins,
        x_wins=wins[0],
        o_wins=wins[1] if wins[1:] else None,
        draws=outcomes[DRAW],
        cut_off=sum(end.is_cut_off for end in ends),
        mean_returns=tuple(np.mean([end.returns for end in ends], axis=0).tolist()),
        extra_turns=extra_turns / max(decisions, 1),
        symmetries=len(symmetries_of(game).sources),
        plane_shape=game.plane_shape,
        compared=compared,
        warnings=tuple(doubts_about(game, ends)),
    )


def check_quickly(game: Game) -> None:
    """Like `check_game`, within a few seconds however slow the rules are, or long the games."""
    _safely(_check_quickly, game)


def _check_quickly(game: Game) -> None:
    _check_names(game)
    rng, deadline = random.Random(0), time.monotonic() + _QUICK_SECONDS
    endless = (position for _ in range(20) for position in _checked_play(game, rng))
    for _ in islice(endless, _QUICK_PLIES):
        if time.monotonic() > deadline:
            break
    _check_the_whole(game)


def _check_the_whole(game: Game) -> None:
    """Checks the promises that can be judged only over many positions."""
    check_for_hidden_luck(game)
    check_perspective(game)
    symmetries_of(game)


def _check_parameters(rules: Rules) -> None:
    """Python's own error for a call with the wrong arguments would show no line of the user's."""
    for name, method in inspect.getmembers(Rules, inspect.isfunction):
        wanted = list(inspect.signature(method).parameters)
        try:
            with suppress(ValueError):  # a built-in, such as `str`, may have no signature
                inspect.signature(getattr(rules, name)).bind(*wanted[1:])
        except TypeError:
            raise RulesError(
                f"in {rules.name}, `{name}` must be a method that takes ({', '.join(wanted)})."
            ) from None


def _check_names(game: Game) -> None:
    with game.blamed():
        names = [name.strip() for name in game.notation.names]
    for name, count in Counter(names).items():
        if count > 1 or not name or not name.isprintable():
            raise RulesError(
                f"in {game}, every move needs a printable name of its own, but {count} are "
                f"called {quoted(name)}."
            )


def _checked_play(game: Game, rng: random.Random) -> Iterator[Position]:
    """The positions of a random game, with the finished one last."""
    position = game.start()
    for fault in _faults(position):
        raise position.broken(fault)
    if position.outcome:
        raise position.broken("the game is already over")
    while not position.outcome:
        yield position
        move, before = position.random_move(rng), _looks(position)
        if _looks(position) != before:
            raise position.broken(f"the rules answer differently when asked twice. {_NO_CHANCE}")
        after, name = position.after(move), quoted(position.move_name(move))
        if _looks(position) != before:
            raise position.broken(f"`play` of {name} changes the state in place. Return a new one")
        for fault in _faults(after):
            raise after.broken(fault)
        if position.after(move) != after:
            raise position.broken(
                f"playing {name} twice gives unequal states. `play` must change nothing in place, "
                f"and return states that compare by value. {_NO_CHANCE}"
            )
        if not position.plies and game.start() != position:
            raise position.broken(
                f"`start` gives another state each time. States must compare by value. {_NO_CHANCE}"
            )
        position = after
    yield position


def _faults(position: Position) -> Iterator[str]:
    """The promises that one state breaks, beyond those that `Dynamics` always checks."""
    game, rules, state = position.game, position.game.rules, position.state
    try:
        hash(state)
    except TypeError:
        yield (
            "the state is not hashable, so `play` could change it in place. Make it of tuples, "
            "strings and numbers"
        )
    if position.outcome in game.players and game.has_returns:
        returns = dict(zip(game.players, position.returns, strict=True))
        if returns[position.outcome] < max(returns.values()):
            yield (
                f"`outcome` says that {position.outcome} has won, but `returns` gives another "
                "player more. Each player plays for their own return, so the winner must lead"
            )
    if position.outcome:
        return
    planes = position.ask(lambda state: np.asarray(rules.planes(state), np.float32))
    if planes.shape != game.plane_shape or not planes.size or not planes.ndim:
        yield f"`planes` has the shape {planes.shape}. It must always be one shape of array"
    if not np.isfinite(planes).all():
        yield "`planes` holds NaN or infinity"


def _looks(position: Position) -> Any:
    """Asks the rules again for all that they say of a state, so that a change in it shows."""
    game = position.game
    position = replace(position, ending=position.ask(game.dynamics.ending, position.plies))
    moves = position.chances() or position.legal_moves()
    planes = game.planes([position]).tobytes()
    return position.ending, position.seat, position.returns, moves, planes, hash(position.state)
