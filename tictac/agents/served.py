"""A model in TF Serving as an agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tictac.agents.base import SAMPLES, Agent, Policy, ScoringAgent, probes, shares
from tictac.agents.searcher import EvaluatorAgent
from tictac.agents.tf_serving import Server
from tictac.core.game import Game, Position
from tictac.core.scoring import Output
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.search.scores import Evaluator
from tictac.support.errors import AgentError, quoted


class ServedAgent(ScoringAgent):
    """Plays by the scores of `serving_default`."""

    def __init__(self, name: str, game: Game, server: Server) -> None:
        super().__init__(name, game)
        self._server = server

    def makeup(self) -> object:
        """A version's number can be reused for another model, so its answers count too."""
        return self.game, self._server.versions(), self.score(probes(self.game))

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        rows = self._server.predict("serving_default", [{"position": str(p)} for p in positions])
        self.estimates_value = "value" in rows[0]
        try:
            scores = [
                {move: float(row["scores"][move]) for move in position.legal_moves()}
                for position, row in zip(positions, rows, strict=True)
            ]
        except (LookupError, TypeError, ValueError):
            raise self._server.confused() from None
        if not all(-1 <= score <= 1 for row in scores for score in row.values()):
            raise self._server.confused()
        return scores


class ServedNetwork(EvaluatorAgent):
    """A served network that takes planes. The rules, and any search, run in this process."""

    def __init__(
        self, name: str, game: Game, server: Server, output: str | None, limits: Limits
    ) -> None:
        super().__init__(name, game, limits)
        self._server = server
        kinds = {1: Output.VALUE, game.move_count: Output.LOGITS}
        width = 0 if output else self._predict(game.planes([game.start()])).shape[1]
        kind = Output(output) if output else kinds.get(width, Output.VALUE_AND_LOGITS)
        self.evaluator = Evaluator.of(game, self._predict, kind, self.name)
        self.estimates_value = kind.has_value

    def makeup(self) -> object:
        return super().makeup(), self._server.versions()

    def _predict(self, planes: np.ndarray) -> np.ndarray:
        instances = [{"planes": each} for each in planes.tolist()]
        rows = self._server.predict("serving_default", instances)
        try:
            value = "values" if "values" in rows[0] else "value"
            keys = [key for key in (value, "scores") if key in rows[0]]
            outputs = np.array([np.hstack([row[key] for key in keys]) for row in rows], float)
        except (LookupError, TypeError, ValueError):
            raise self._server.confused() from None
        values = outputs.shape[1] - (self.game.move_count if "scores" in keys else 0)
        if values not in (0, 1, self.game.value_count):
            raise self._server.confused()
        return outputs


class ServedOpponent(Agent):
    """Lets the server's `play` signature choose, at one level."""

    def __init__(self, name: str, game: Game, server: Server, level: int) -> None:
        super().__init__(name, game)
        self._server, self._level = server, level

    def makeup(self) -> object:
        return self._level, ServedAgent(self.name, self.game, self._server).makeup()

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        return self._ask([position])[0]

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        return ServedAgent(self.name, self.game, self._server).analyze(position)

    def policy(self, positions: Sequence[Position]) -> Policy:
        rounds = [self._ask(positions) for _ in range(SAMPLES)]
        return Policy([shares(moves) for moves in zip(*rounds, strict=True)], exact=False)

    def _ask(self, positions: Sequence[Position]) -> list[int]:
        instances = [
            {"position": str(position), "level": self._level, "seed": self.rng.getrandbits(31)}
            for position in positions
        ]
        moves: list[Any] = [row.get("move") for row in self._server.predict("play", instances)]
        for position, move in zip(positions, moves, strict=True):
            if type(move) is not int or move not in position.legal_moves():
                raise AgentError(f"{self.name} moved illegally in {position}: {quoted(move)}.")
        return moves
