"""One of OpenSpiel's games as `Rules`."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from tictac.core.dynamics import DRAW, OVER
from tictac.core.game import MAX_PLIES
from tictac.core.rules import Rules
from tictac.games.openspiel import PREFIX, boards, particulars


class State:
    """One of OpenSpiel's states, which is never changed. It compares by what can be seen of it."""

    __slots__ = ("_key", "is_roll", "seat", "spiel")

    def __init__(self, spiel: Any, seat: int, is_roll: bool) -> None:
        self.spiel, self.seat, self.is_roll = spiel, seat, is_roll
        self._key: tuple[Any, ...] | None = None

    @property
    def key(self) -> tuple[Any, ...]:
        """The state's text, whose turn it is, what has been won, and what may be done."""
        if self._key is None:
            spiel = self.spiel
            self._key = (
                str(spiel),
                self.seat,
                self.is_roll,
                *spiel.returns(),
                *spiel.legal_actions(),
            )
        return self._key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


class OpenSpielRules(Rules):
    """The first seat is whoever moves first, and a move or a roll has OpenSpiel's number.

    The planes are OpenSpiel's observation, then the turn, and then whether a roll comes next.
    Without `is_mended`, the planes and returns are those that older saved models have learned.
    """

    max_plies = MAX_PLIES  # they end by rules of their own, and may understate their length

    def __init__(self, spiel: Any, is_mended: bool) -> None:
        self.spiel, self.name = spiel, PREFIX + str(spiel).removesuffix("()")
        self.move_count = max(spiel.num_distinct_actions(), spiel.max_chance_outcomes())
        count, first = spiel.num_players(), max(spiel.new_initial_state().current_player(), 0)
        self.players = Rules.players if count == 2 else [f"p{n + 1}" for n in range(count)]
        self._ids = [(first + seat) % count for seat in range(count)]
        self._seats = {player: seat for seat, player in enumerate(self._ids)}
        self._blanks: list[np.ndarray] = []
        self._has_chance = spiel.max_chance_outcomes() > 0
        if self._has_chance:
            self.chances = self._chances  # type: ignore[method-assign]
        self._has_returns = is_mended and has_scores(spiel)
        if self._has_returns:
            self.returns = self._returns  # type: ignore[method-assign]
        self._buffers = threading.local()
        self._shape = tuple(spiel.observation_tensor_shape())
        self._kind = spiel.get_type().short_name
        self._mend, self._is_mended = particulars.MENDS.get(self._kind), is_mended
        self.drawing = boards.board_of(self._kind, spiel.get_parameters())
        if self.drawing:
            self.tiling, self.points = self.drawing.tiling, self.drawing.points(self._board_shape)

    def start(self) -> State:
        spiel = self.spiel.new_initial_state()
        return State(spiel, 0, spiel.is_chance_node())

    def turn(self, state: State) -> str:
        return self.players[state.seat]

    def legal_moves(self, state: State) -> list[int]:
        return state.spiel.legal_actions()

    def play(self, state: State, move: int) -> State:
        after = state.spiel.child(move)
        if (seat := self._seats.get(after.current_player())) is not None:
            return State(after, seat, False)
        if not after.is_chance_node():
            return State(after, (state.seat + 1) % len(self._ids), False)
        if len(self._ids) == 1 or self._kind in particulars.ROLLS_FOR_THE_MOVER:
            return State(after, state.seat, True)
        roller = after.child(after.chance_outcomes()[0][0]).current_player()
        return State(after, self._seats.get(roller, state.seat), True)

    def outcome(self, state: State) -> str | None:
        if not state.spiel.is_terminal():
            return None
        if self._has_returns:
            return OVER
        returns = self._returns(state)
        return DRAW if max(returns) == min(returns) else self.players[returns.index(max(returns))]

    def planes(self, state: State) -> np.ndarray:
        """The turn is added, since many games show every player the same observation."""
        seen = self._observe(state.spiel, self._ids[state.seat])
        if self._mend and self._is_mended:
            seen = self._mend(state.spiel, seen)
        if not self._blanks:
            self._blanks = self._flagged(seen.shape)
        planes = self._blanks[2 * state.seat + state.is_roll].copy()
        planes[..., : seen.shape[-1]] = seen
        return planes

    def waiting_planes(self, state: State, player: str) -> np.ndarray:
        """What a player observes when it is another's turn."""
        return self.planes(State(state.spiel, self.players.index(player), state.is_roll))

    def move_name(self, move: int) -> str:
        return self._names[move]

    def names_along(self, moves: Sequence[int]) -> list[str]:
        """OpenSpiel's names for the moves of a game."""
        spiel, names = self.spiel.new_initial_state(), []
        for move in moves:
            names.append(name_in(spiel, move))
            spiel.apply_action(move)
        return names

    def board(self, state: State) -> list[Any] | None:
        if self.drawing is None:
            return None
        seen = self._observe(state.spiel, 0)
        if self._kind == "hex":
            seen = particulars.MENDS["hex"](state.spiel, seen)
        return self.drawing.rows(state.spiel, seen)

    def move_cells(self, state: State, move: int) -> list[int] | None:
        return self.drawing.cells(state.spiel, move, self._board_shape) if self.drawing else None

    @cached_property
    def _board_shape(self) -> tuple[int, int]:
        rows = self.board(self.start()) or [""]
        return len(rows), len(rows[0])

    @property
    def has_fixed_names(self) -> bool:
        """Whether `move_name` gives OpenSpiel's own names, and not the actions' numbers."""
        return self._kind in particulars.FIXED_NAMES

    def _flagged(self, shape: tuple[int, ...]) -> list[np.ndarray]:
        """Planes that lack only the observation, for each seat, at a choice and then at a roll."""
        count = len(self.players)
        turns = np.eye(count)[:, : count - (count <= 2)]
        rows = (
            [*[0] * shape[-1], *turn, *[roll] * self._has_chance]
            for turn in turns
            for roll in (0, 1)
        )
        return [np.tile(np.array(row, np.float32), (*shape[:-1], 1)) for row in rows]

    def _chances(self, state: State) -> dict[int, float] | None:
        return dict(state.spiel.chance_outcomes()) if state.is_roll else None

    def _returns(self, state: State) -> list[float]:
        returns = state.spiel.returns()
        return [returns[player] for player in self._ids]

    def _observe(self, spiel: Any, player: int) -> np.ndarray:
        """An observation, with channels last or else flat. The thread's next call overwrites it."""
        buffers = vars(self._buffers)
        if not buffers:  # filling one is twenty times as quick as `observation_tensor`
            observation = import_module("open_spiel.python.observation").make_observation(
                self.spiel
            )
            view = observation.tensor
            if len(self._shape) == 3:
                view = np.moveaxis(view.reshape(self._shape), 0, -1)
            buffers.update(observation=observation, view=view)
        buffers["observation"].set_from(spiel, player)
        return buffers["view"]

    @cached_property
    def _names(self) -> list[str]:
        """OpenSpiel's names if they depend on no state, and otherwise the actions' numbers."""
        if not self.has_fixed_names:
            return list(map(str, range(self.move_count)))
        start = self.spiel.new_initial_state()
        names = [start.action_to_string(0, move) for move in range(self.move_count)]
        counts = Counter(names)  # actions that are never legal may share a name
        return [name if counts[name] == 1 else str(move) for move, name in enumerate(names)]


def name_in(spiel: Any, move: int) -> str:
    """OpenSpiel's name for a move or a roll, on one line."""
    return " ".join(spiel.action_to_string(move).split())


def has_scores(spiel: Any) -> bool:
    """Whether a game's returns say more than who has won."""
    others, kind = spiel.num_players() - 1, spiel.get_type()
    is_win_or_loss = others and np.allclose(
        [spiel.max_utility(), spiel.min_utility()], [1, -1 / others]
    )
    is_pig = kind.short_name == "pig"  # its losers share -1, though it says that each may have it
    return not (is_pig or (is_win_or_loss and kind.utility.name == "ZERO_SUM"))
