"""Any of OpenSpiel's games for two players, with no chance and nothing hidden."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from tictac.agents.openspiel import Bridge, import_pyspiel
from tictac.core.game import Game
from tictac.core.guide import Guide, Lesson
from tictac.core.parts import Parts
from tictac.core.registry import Family
from tictac.core.rules import Rules, opponent
from tictac.errors import SettingError, did_you_mean, first_line, quoted

PREFIX = "openspiel:"
FAMILY = Family(build=f"{__name__}:build", prefix=PREFIX, example=f"{PREFIX}hex(board_size=7)")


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

    def __init__(self, spiel: Any) -> None:
        self.spiel, self.name = spiel, PREFIX + str(spiel).removesuffix("()")
        self.move_count = spiel.num_distinct_actions()
        self.max_plies = min(spiel.max_game_length(), Rules.max_plies)
        first = spiel.new_initial_state().current_player()
        self._players, self._turns = {"x": first, "o": 1 - first}, {first: "x", 1 - first: "o"}
        self._buffers = threading.local()
        self._shape = tuple(spiel.observation_tensor_shape())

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
        planes = np.empty((*seen.shape[:-1], seen.shape[-1] + 1), np.float32)
        planes[..., :-1], planes[..., -1] = seen, state.turn == "x"
        return planes

    def move_name(self, move: int) -> str:
        return self._names[move]

    def board(self, state: State) -> list[str] | None:
        if self._mark_planes is None:
            return None
        x, o = np.moveaxis(self._observe(state.spiel, 0)[..., self._mark_planes], -1, 0)
        return list(map("".join, np.where(x, "X", np.where(o, "O", "."))))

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
        """OpenSpiel's own, if they are the same for both players and depend on no state."""
        with suppress(Exception):  # some games cannot name an action that they never use
            first, second = (
                [self.spiel.action_to_string(player, move) for move in range(self.move_count)]
                for player in (0, 1)
            )
            are_plain = all(name.isprintable() and 0 < len(name) < 16 for name in first)
            if first == second and are_plain and len(set(first)) == len(first):
                return first
        return list(map(str, range(self.move_count)))

    @cached_property
    def _mark_planes(self) -> list[int] | None:
        """The planes of X's and of O's marks, if the first moves each put one on their own cell."""
        if len(self._shape) != 3 or self.move_count - self._shape[1] * self._shape[2] not in (0, 1):
            return None
        spiel, planes = self.spiel.new_initial_state(), []
        for _ in "xo":
            moves = spiel.legal_actions()
            cell = divmod(move := moves[len(moves) // 3], self._shape[2])
            if cell[0] >= self._shape[1]:
                return None
            before, spiel = self._observe(spiel, 0)[cell].copy(), spiel.child(move)
            planes += np.flatnonzero(self._observe(spiel, 0)[cell] > before).tolist()
        return planes if len(set(planes)) == len(planes) == 2 else None


class OpenSpielGuide(Guide):
    """OpenSpiel's own drawing stands in where there is no board."""

    rules: OpenSpielRules

    @property
    def title(self) -> str:
        return self.rules.spiel.get_type().long_name

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        return (Lesson(f"This is {self.title}, by the rules of OpenSpiel.", "start"),)

    def sketch(self, state: State) -> str:
        return str(state.spiel)


class SameGame(Bridge):
    """For the `openspiel` agent."""

    @property
    def name(self) -> str:
        return self.game.name.removeprefix(PREFIX)


def build(name: str) -> Game:
    """The game of `openspiel:NAME(key=value,...)`."""
    pyspiel, text = import_pyspiel(), name[len(PREFIX) :].strip()
    short_name, known = text.partition("(")[0], pyspiel.registered_names()
    if short_name not in known:
        raise SettingError(
            f"OpenSpiel has no game named {quoted(short_name)}.{did_you_mean(short_name, known)}"
        )
    if "filename" in text:  # a card may hold this name, and no file may make us read another
        raise SettingError(f"tictac cannot play {quoted(text)}: it reads its rules from a file.")
    try:
        spiel = pyspiel.load_game(text)
    except Exception as error:  # OpenSpiel raises several kinds, from C++
        raise SettingError(f"OpenSpiel cannot load {quoted(text)}: {first_line(error)}.") from None
    if objections := list(_objections(spiel)):
        raise SettingError(f"tictac cannot play {quoted(text)}: it has {' and '.join(objections)}.")
    return Game(OpenSpielRules(spiel), Parts(OpenSpielGuide, open_spiel=f"{__name__}:SameGame"))


def _objections(spiel: Any) -> Iterator[str]:
    kind = spiel.get_type()
    if spiel.num_players() != 2:
        yield f"{spiel.num_players()} player{'s' * (spiel.num_players() != 1)} in place of two"
    if kind.chance_mode.name != "DETERMINISTIC":
        yield "chance"
    if kind.information.name == "IMPERFECT_INFORMATION":
        yield "hidden information"
    if kind.dynamics.name != "SEQUENTIAL":
        yield "simultaneous moves, which are hidden"
    if kind.utility.name not in ("ZERO_SUM", "CONSTANT_SUM") and spiel.num_players() == 2:
        yield "results in which both players can gain"
    if not kind.provides_observation_tensor:
        yield "no observation that a network could take"
