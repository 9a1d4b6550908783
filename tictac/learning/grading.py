"""Reports on a tic-tac-toe learner. This is where the solver is; no learner reads the result."""

from typing import Any

import keras
import numpy as np

from tictac.arena.audit import audit_chances
from tictac.games import TTT
from tictac.games.scoring import MAX_ESTIMATE, Output
from tictac.games.tree import tree
from tictac.networks.interface import output_of, predictor


class Grader:
    """Audits a network as its weights change."""

    def __init__(self, network: keras.Model) -> None:
        self._is_value = output_of(network, TTT) == Output.VALUE
        self._predict = predictor(network, TTT)

    def chances(self) -> np.ndarray:
        """How the network plays in each position of the tree: `[positions, 9]`."""
        outputs = self._predict(tree().planes)
        if self._is_value:
            outputs = tree().move_scores(outputs[:, 0].clip(-MAX_ESTIMATE, MAX_ESTIMATE))
        return tree().best_chances(outputs)

    def __call__(self, chances: np.ndarray | None = None) -> dict[str, Any]:
        """The measures that all four methods report."""
        chances = self.chances() if chances is None else chances
        audit = audit_chances(chances, chances)
        points = [seat["win"] + seat["draw"] / 2 for seat in audit.vs_random.values()]
        return {
            "score_vs_random": round(sum(points) / 2, 6),
            "optimal": audit.optimal,
            "unbeatable": audit.unbeatable,
        }
