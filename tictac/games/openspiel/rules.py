"""One of OpenSpiel's games as `Rules`."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from tictac.core.game import MAX_PLIES
from tictac.core.rules import Rules, opponent
from tictac.games.openspiel import PREFIX, particulars


class State:
    """One of OpenSpiel's states, which is never changed. It compares by what can be seen of it."""

    __slots__ = ("_key", "spiel", "turn")

    def __init__(self, spiel: Any, turn: str) -> None:
        self.spiel, self.turn = spiel, turn
        self._key: tuple[Any, ...] | None = None

    @property
    def key(self) -> tuple[Any, ...]:
        """The state's text, whose turn it is, and what may be done."""
        if self._key is None:
            self._key = str(self.spiel), self.turn, *self.spiel.legal_actions()
        return self._key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


class OpenSpielRules(Rules):
    """X is whoever moves first. The planes are OpenSpiel's observation, and then the turn."""

    max_plies = MAX_PLIES  # they end by rules of their own, and may understate their length

    def __init__(self, spiel: Any, is_mended: bool) -> None:
        self.spiel, self.name = spiel, PREFIX + str(spiel).removesuffix("()")
        self.move_count = spiel.num_distinct_actions()
        first = spiel.new_initial_state().current_player()
        self._players, self._turns = {"x": first, "o": 1 - first}, {first: "x", 1 - first: "o"}
        self._buffers = threading.local()
        self._shape = tuple(spiel.observation_tensor_shape())
        self._kind = spiel.get_type().short_name
        self._mend = particulars.MENDS.get(self._kind)
        self._is_mended = is_mended
        self._marks = particulars.marks_of(self._kind, spiel.get_parameters())

    def start(self) -> State:
        return State(self.spiel.new_initial_state(), "x")

    def turn(self, state: State) -> str:
        return state.turn

    def legal_moves(self, state: State) -> list[int]:
        return state.spiel.legal_actions()

    def play(self, state: State, move: int) -> State:
        after = state.spiel.child(move)
        return State(after, self._turns.get(after.current_player()) or opponent(state.turn))

    def outcome(self, state: State) -> str | None:
        if not state.spiel.is_terminal():
            return None
        x, o = (state.spiel.player_return(self._players[player]) for player in "xo")
        return "x" if x > o else "o" if o > x else "draw"

    def planes(self, state: State) -> np.ndarray:
        """Many games show both players the same observation, which hides who is to move."""
        seen = self._observe(state.spiel, self._players[state.turn])
        if self._mend and self._is_mended:
            seen = self._mend(state.spiel, seen)
        planes = np.empty((*seen.shape[:-1], seen.shape[-1] + 1), np.float32)
        planes[..., :-1], planes[..., -1] = seen, state.turn == "x"
        return planes

    def move_name(self, move: int) -> str:
        return self._names[move]

    def names_along(self, moves: Sequence[int]) -> list[str]:
        """OpenSpiel's names for the moves of a game."""
        spiel, names = self.spiel.new_initial_state(), []
        for move in moves:
            names.append(spiel.action_to_string(move).strip())
            spiel.apply_action(move)
        return names

    def board(self, state: State) -> list[str] | None:
        if self._marks is None:
            return None
        seen = self._observe(state.spiel, 0)
        return self._marks.board(self._mend(state.spiel, seen) if self._mend else seen)

    def _observe(self, spiel: Any, player: int) -> np.ndarray:
        """A view that holds until this thread's next call: channels last, or else flat."""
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
        """OpenSpiel's own where they depend on no state, and else the actions' numbers."""
        if self._kind not in particulars.FIXED_NAMES:
            return list(map(str, range(self.move_count)))
        start = self.spiel.new_initial_state()
        names = [start.action_to_string(0, move) for move in range(self.move_count)]
        counts = Counter(names)  # actions that are never legal may share a name
        return [name if counts[name] == 1 else str(move) for move, name in enumerate(names)]
