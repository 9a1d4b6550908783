"""OpenSpiel's Monte Carlo tree search, the usual baseline."""

import re
from functools import cache
from importlib import import_module, metadata
from typing import Any

from tictac.agents.base import Agent
from tictac.errors import AgentError
from tictac.core.game import Game, Position
from tictac.games.shared.grid import MOVE_AT, PLACE_OF
from tictac.games.shared.retrace import retrace

GAME_NAMES = {"ttt": "tic_tac_toe", "ut3": "ultimate_tic_tac_toe"}
_OLDEST_VERSION = (2, 0, 1)
_INSTALL = '`pip install "open-spiel>=2.0.1"`'
_EXPLORATION = 2.0
_MAX_MEGABYTES = 1000


class OpenSpielAgent(Agent):
    """The C++ `MCTSBot`, with one random playout per simulation and its solver on.

    In `ut3` a free move takes it two actions, board and then cell, and it searches for each.
    """

    def __init__(self, name: str, game: Game, sims: int = 1000) -> None:
        super().__init__(name, game)
        if game.name not in GAME_NAMES:
            raise AgentError(f"openspiel plays {' and '.join(GAME_NAMES)}, not {game}.")
        _check_version()
        self._sims = sims

    def _move(self, position: Position) -> int:
        state, bot = self._state(position), self._bot()
        if self.game.side == 3:
            return int(bot.step(state))
        board = getattr(position, "forced_board", None)
        if board is None:
            board = bot.step(state)
            state.apply_action(board)
        return int(MOVE_AT[board, bot.step(state)])

    def _bot(self) -> Any:
        seed = self._dice.getrandbits(31)
        pyspiel, rules = import_module("pyspiel"), _rules(self.game)
        playouts = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(
            rules, playouts, _EXPLORATION, self._sims, _MAX_MEGABYTES, True, seed, False
        )

    def _state(self, position: Position) -> Any:
        """OpenSpiel's state for a position, reached by playing the moves."""
        state = _rules(self.game).new_initial_state()
        for move in retrace(position):
            board, cell = PLACE_OF[move] if self.game.side > 3 else (move, move)
            player = state.current_player()
            if self.game.side > 3 and _is_choosing_a_board(state, player):
                state.apply_action(board)
            state.apply_action(cell)
        return state


def _check_version() -> None:
    try:
        import_module("pyspiel")
        version = metadata.version("open-spiel")
    except ImportError:
        raise AgentError(f"openspiel needs the openspiel extra. Get it with {_INSTALL}.") from None
    if tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_VERSION:
        raise AgentError(
            f"open-spiel {version} has the wrong rules: a free move can place the wrong player's "
            f"mark. Upgrade it with {_INSTALL}."
        )


@cache
def _rules(game: Game) -> Any:
    return import_module("pyspiel").load_game(GAME_NAMES[game.name])


def _is_choosing_a_board(state: Any, player: int) -> bool:
    """Whether the next action names a board: after such an action the same player moves again."""
    return bool(state.child(state.legal_actions()[0]).current_player() == player)
