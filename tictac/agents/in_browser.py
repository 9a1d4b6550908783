"""The bot of a site whose rules are in Python. It runs only in Pyodide.

It is the library's own search, levels and referee, on the engine in WebAssembly. The names that
are in camel case are those by which exports/web/site/own/player.js knows any bot.
"""

import importlib.util
import inspect
import json
import marshal
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tictac.agents.base import Agent
from tictac.agents.levels import LevelledAgent
from tictac.agents.searcher import EvaluatorAgent
from tictac.core import registry
from tictac.core.game import Game
from tictac.core.scoring import Output
from tictac.core.searcher import Limits
from tictac.core.survey import scale_of, temperatures_of
from tictac.engine import native
from tictac.engine.program import CNetwork
from tictac.search.scores import Evaluator
from tictac.support.errors import RulesError, SettingError

_USUAL = Limits(ms=100)
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # the header of a .pyc that needs no source


class Bot:
    """It stands in one position, its `spot`. What it knows is in the files of `game.zip`."""

    def __init__(self) -> None:
        facts = _facts()
        self._game = game = registry.game(facts["game"])
        for key, find in (("scale", scale_of), ("temperatures", temperatures_of)):
            game.findings[inspect.unwrap(find)] = facts[key]  # these take time, and may vary
        native.library = cache(lambda _: native.open_library(Path.home() / "engine.wasm"))
        words = np.fromfile(Path.home() / "network.bin", np.uint8)
        program = native.allocate(len(words))
        program[:] = words
        output = Output(facts["output"])
        self._agent = EvaluatorAgent(game.name, game, _USUAL)
        self._agent.evaluator = Evaluator.of(game, CNetwork(program, *facts["sizes"]), output)
        self._agent.estimates_value = output.has_value
        self.spot = game.start()

    @property
    def turn(self) -> int:
        return self.spot.seat

    @property
    def outcome(self) -> int | str | None:
        """The winner's seat, "draw" or None."""
        outcome = self.spot.outcome
        return self._game.players.index(outcome) if outcome in self._game.players else outcome

    @property
    def isCutOff(self) -> bool:
        return self.spot.is_cut_off

    @property
    def isRoll(self) -> bool:
        return bool(self.spot.chances())

    @property
    def returns(self) -> list[float]:
        return list(self.spot.returns)

    @property
    def moves(self) -> list[int]:
        """The legal moves, or the rolls."""
        return self.spot.legal_moves()

    @property
    def marks(self) -> list[str]:
        return self.spot.marks

    @property
    def caption(self) -> str | None:
        return self.spot.ask(self._game.guide.tally)

    def chance(self, roll: int) -> float:
        return (self.spot.chances() or {})[roll]

    def name(self, move: int) -> str:
        """It is empty for a number that is no move."""
        return self._game.move_name(move) if move >= 0 else ""

    def cells(self, move: int) -> list[int]:
        return self.spot.move_cells(move)

    def find(self, name: str) -> int:
        """The legal move of a name."""
        return self.spot.legal_move(name)

    def play(self, move: int) -> None:
        self.spot = self.spot.play(move)

    def choose(self, limits: Any, level: int, seed: float) -> int:
        """A level makes its choice by the `seed`. At level 0 it plays its best move."""
        agent: Agent = LevelledAgent(self._agent, level) if level else self._agent
        agent.new_game(int(seed) if level else 0)
        moves = [] if self.isRoll else self.moves
        return moves[0] if len(moves) == 1 else agent.move(self.spot, _limits(limits))

    def scores(self, limits: Any) -> list[float]:
        """A score for each of the `moves`."""
        self._analysis = self._agent.analyze(self.spot, _limits(limits))
        return [self._analysis.scores[move] for move in self.moves]

    def expected(self, best: int) -> list[float]:
        """What each seat can expect after the best of the moves that have just been scored."""
        return list(self._analysis.values or ())


def rehearse() -> str:
    """Tries the rules here, for the export. Returns the bytecode of all that has been imported.

    That is JSON, with the hex of a `.pyc` for each module's file. It spares a site the compiling.
    """
    facts = _facts()
    for module, where in facts["needs"].items():
        try:
            importlib.import_module(module)
        except ImportError:
            raise SettingError(f"{where} imports {module}, which Pyodide lacks.") from None
    bot = Bot()
    _check_behaviour(bot._game, facts["fingerprint"])
    while not bot.spot.outcome and bot.spot.plies < facts["plies"]:
        moves = bot.moves
        _ = bot.marks, bot.caption, bot.name(moves[0]), bot.cells(moves[0])
        bot.play(moves[0] if bot.isRoll else bot._agent.analyze(bot.spot, Limits(nodes=20)).move)
    return json.dumps(dict(filter(None, map(_bytecode, list(sys.modules.values())))))


def _check_behaviour(game: Game, fingerprint: str) -> None:
    if not game.fits(fingerprint):
        raise RulesError(
            "they play other games there. Pyodide has 32 bits, so NumPy's default integers are "
            "smaller, and `hash` and the order of a set may differ. Give arrays a `dtype`."
        )


def _bytecode(module: Any) -> tuple[str, str] | None:
    spec = getattr(module, "__spec__", None)
    if not (spec and spec.has_location and spec.origin.endswith(".py")):
        return None
    code = marshal.dumps(spec.loader.get_code(spec.name))
    return spec.origin, (importlib.util.MAGIC_NUMBER + _UNCHECKED + code).hex()


def _facts() -> Any:
    return json.loads((Path.home() / "facts.json").read_bytes())


def _limits(given: Any) -> Limits:
    """From an object of JavaScript's."""
    limits = Limits(*(getattr(given, name, None) for name in Limits._fields))
    return limits if any(limits) else _USUAL
