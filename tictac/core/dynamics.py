"""How a game goes on and how it ends. All code that plays a game calls its `Rules` through this."""

import math
import numbers
import random
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tictac.core.rules import Rules, State
from tictac.support.errors import quoted

DRAW, OVER = "draw", "over"

Returns: TypeAlias = tuple[float, ...]
"""A number for each seat."""


class BrokenPromise(Exception):
    """Some rules break a promise of `Rules`. The code that catches this adds the position."""


class Ending(NamedTuple):
    """How a game has ended."""

    outcome: str
    """The winner's name, or "draw"."""
    returns: Returns
    is_cut_off: bool = False
    """Whether it has ended only because it has reached `max_plies`."""


class Dynamics:
    """A game's rules, with seats as indices, and with every answer checked."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self.players = rules, tuple(rules.players)
        self.has_chance, self.has_returns = defines(rules, "chances"), defines(rules, "returns")
        self.seats = {player: seat for seat, player in enumerate(self.players)}
        self.loss = -1 / max(len(self.players) - 1, 1)
        """A loser's return, in a game that has no `returns`."""
        self._nothing = (0.0,) * len(self.players)

    def step(self, state: State, move: int, plies: int) -> tuple[State, Ending | None]:
        """The state after a move that follows `plies` others, and the ending that it brings."""
        state = self._rules.play(state, move)
        return state, self.ending(state, plies + 1)

    def ending(self, state: State, plies: int) -> Ending | None:
        """How a game has ended in a state that took this many plies, if it has."""
        outcome = self._rules.outcome(state)
        if outcome is not None:
            return self._ending_by(outcome, state)
        return Ending(DRAW, self.returns(state), True) if plies >= self._rules.max_plies else None

    def endings(self, states: list[State], plies: np.ndarray) -> dict[int, Ending]:
        """Like `ending`, for many states. It maps the index of each finished one to its ending."""
        outcomes = np.fromiter(map(self._rules.outcome, states), object, len(states))
        ended = np.not_equal(outcomes, None) | (plies >= self._rules.max_plies)  # type: ignore[call-overload]
        found = ((at, self.ending(states[at], plies[at])) for at in np.flatnonzero(ended).tolist())
        return {at: ending for at, ending in found if ending}

    def seat(self, state: State) -> int:
        """The index of the player who is to move, or to roll."""
        turn = self._rules.turn(state)
        if not isinstance(turn, str) or turn not in self.seats:
            raise BrokenPromise(f"`turn` returns {quoted(turn)}, not {_either(self.players)}")
        return self.seats[turn]

    def chances(self, state: State) -> dict[int, float] | None:
        """The probability of each roll of an unfinished game, if luck decides what comes next."""
        if not self.has_chance or (chances := self._rules.chances(state)) is None:
            return None
        if not isinstance(chances, Mapping) or not chances:
            raise BrokenPromise(
                f"`chances` returns {quoted(chances)}. It must be a mapping from moves to their "
                "probabilities, or None where a player chooses"
            )
        self._check_moves(list(chances), "the roll")
        if not all(isinstance(each, numbers.Real) and each >= 0 for each in chances.values()):
            raise BrokenPromise(f"`chances` returns {quoted(chances)}, which are no probabilities")
        if not math.isclose(total := sum(chances.values()), 1, abs_tol=1e-6):
            raise BrokenPromise(f"the probabilities in `chances` sum to {float(total):g}, not to 1")
        return {int(move): float(chances[move]) for move in sorted(chances) if chances[move]}

    def legal_moves(self, state: State) -> list[int]:
        """What a player may choose from in an unfinished game, in ascending order."""
        moves = list(self._rules.legal_moves(state))
        if not moves:
            raise BrokenPromise(
                "there is no legal move, but the game is not over. A pass must be a move"
            )
        self._check_moves(moves, "the legal move")
        return sorted(map(int, moves))

    def random_move(self, state: State, rng: random.Random) -> int:
        """A roll by its probability, or else any legal move."""
        if chances := self.chances(state):
            return rng.choices(list(chances), list(chances.values()))[0]
        return rng.choice(self.legal_moves(state))

    def returns(self, state: State) -> Returns:
        """What each player has won so far. In a game with no `returns` it is always zero."""
        if not self.has_returns:
            return self._nothing
        returns: Any = self._rules.returns(state)
        is_list = isinstance(returns, tuple | list | np.ndarray) and np.ndim(returns) == 1
        if is_list and len(returns) == len(self.players) and all(map(is_finite, returns)):
            return tuple(map(float, returns))
        raise BrokenPromise(
            f"`returns` gives {quoted(returns)}, not a tuple with a finite number for each of "
            f"{', '.join(self.players)}"
        )

    def _ending_by(self, outcome: object, state: State) -> Ending:
        allowed = [*self.players, DRAW, *[OVER] * self.has_returns]
        if not isinstance(outcome, str) or outcome not in allowed:
            hint = f'. A game that is "{OVER}" needs `returns`' * (str(outcome) == OVER)
            raise BrokenPromise(
                f"`outcome` returns {quoted(outcome)}, not {_either(allowed, 'None')}{hint}"
            )
        returns = self.returns(state) if self.has_returns else tuple(self._rules.returns(state))
        if outcome == OVER:
            leaders = [each for each in self.players if returns[self.seats[each]] == max(returns)]
            outcome = leaders[0] if len(leaders) == 1 else DRAW
        return Ending(str(outcome), returns)

    def _check_moves(self, moves: list[Any], noun: str) -> None:
        count = self._rules.move_count
        if {int}.issuperset(map(type, moves)) and 0 <= min(moves) <= max(moves) < count:
            strays = []
        else:
            strays = [move for move in moves if not is_whole(move) or not 0 <= move < count]
        if not strays and len(set(moves)) == len(moves):
            return
        if len(moves) >= count and all(np.isscalar(move) and move in (0, 1) for move in moves):
            raise BrokenPromise(
                f"`legal_moves` returns {len(moves)} zeros and ones, and these look like a mask. "
                "Return the numbers of the legal moves, as `numpy.flatnonzero(mask)` does"
            )
        if not strays:
            raise BrokenPromise("`legal_moves` lists a move twice")
        raise BrokenPromise(
            f"{noun} {quoted(strays[0])} is out of range: the moves are 0 to {count - 1}. "
            "A pass must be a move like any other, and so must a roll"
        )


def shares_of_the_win(ending: Ending, players: tuple[str, ...]) -> Returns:
    """Each seat's points: 1 for the winner, or equal shares for those who lead a drawn game."""
    if ending.outcome != DRAW:
        return tuple(float(player == ending.outcome) for player in players)
    leads = [each == max(ending.returns) for each in ending.returns]
    leads = leads if sum(leads) > 1 else [True] * len(leads)
    return tuple(each / max(sum(leads), 2) for each in leads)


def is_whole(value: object) -> bool:
    """Whether something is an integer, and not a truth value."""
    return type(value) is int or (isinstance(value, numbers.Integral) and type(value) is not bool)


def defines(rules: Rules, method: str) -> bool:
    """Whether some rules have their own version of an optional method."""
    return getattr(getattr(rules, method), "__func__", None) is not getattr(Rules, method)


def is_finite(number: object) -> bool:
    """Whether something is a real number, and neither NaN nor infinity."""
    return isinstance(number, numbers.Real) and math.isfinite(number)


def _either(words: Any, *others: str) -> str:
    *most, last = [*(f'"{word}"' for word in words), *others]
    return f"{', '.join(most)} or {last}" if most else last
