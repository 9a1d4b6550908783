"""Measuring a tic-tac-toe learner with the solver, for reports only. No learner reads them."""

from typing import Any

import keras
import numpy as np

from tictac.arena.audit import audit_chances
from tictac.core.enumeration import FINISHED
from tictac.games.ttt.tree import TTT, graph, tree
from tictac.networks.interface import output_of, predictor
from tictac.search.scores import move_scores


class Grader:
    """Audits a network as its weights change."""

    def __init__(self, network: keras.Model) -> None:
        self._output = output_of(network, TTT)
        self._predict = predictor(network, TTT)

    def choices(self) -> np.ndarray:
        """The moves that a policy network ranks first, with no check for a win in one."""
        return tree().best_chances(self._predict(tree().planes), margin=0) > 0

    def chances(self) -> np.ndarray:
        """How the network plays as an agent in each position of the tree: `[positions, 9]`."""
        moves, estimates = tree(), self._predict(tree().planes).astype(float)
        if not self._output.is_per_move:
            estimates = -estimates[moves.successors, 0]
        results = np.where(moves.legal & (moves.successors == FINISHED), moves.wins, np.nan)
        return moves.best_chances(move_scores(self._output, estimates, moves.legal, results))

    def __call__(self) -> dict[str, Any]:
        """The measures that all four methods report."""
        audit = audit_chances([(graph(), self.chances()[tree().legal])])
        points = [seat["win"] + seat["draw"] / 2 for seat in audit.vs_random.values()]
        return {
            "score_vs_random": round(sum(points) / 2, 6),
            "optimal": audit.optimal,
            "unbeatable": audit.unbeatable,
        }
