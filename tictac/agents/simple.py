"""The agents that need no training: `random`, `greedy`, `minimax` and `rules`."""

from collections.abc import Sequence
from dataclasses import replace

from tictac.agents.base import Agent, Analysis, ScoringAgent, best_moves, winning_moves
from tictac.games import Position, newell_simon, solver
from tictac.core.scoring import proved_score


class RandomAgent(Agent):
    """Plays any legal move."""

    def _move(self, position: Position) -> int:
        return self._dice.choice(position.legal_moves())


class GreedyAgent(Agent):
    """Wins the game if it can, else a small board if it can, else plays at random."""

    def _move(self, position: Position) -> int:
        legal, owned = position.legal_moves(), _boards_won(position, position.turn)
        taking = [move for move in legal if _boards_won(position.play(move), position.turn) > owned]
        return self._dice.choice(winning_moves(position) or taking or legal)


class MinimaxAgent(ScoringAgent):
    """Plays tic-tac-toe perfectly: it wins as soon, and loses as late, as it can."""

    def _prepare(self) -> object:
        return solver.solve(self.game.start())

    def _score(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        return [
            {move: proved_score(*solver.solve_move(each, move)) for move in each.legal_moves()}
            for each in positions
        ]

    def _analyze(self, position: Position) -> Analysis:
        line, current = [], position
        while not current.outcome:
            line.append(best_moves(self._score([current])[0])[0])
            current = current.play(line[-1])
        return replace(super()._analyze(position), proved=True, line=line)


class RulesAgent(ScoringAgent):
    """Follows the Newell-Simon rules. A move scores 1 if they permit it, and 0 if not."""

    _estimates_value = False

    def _score(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        permitted = (newell_simon.decide(position)[1] for position in positions)
        return [
            {move: float(move in moves) for move in position.legal_moves()}
            for position, moves in zip(positions, permitted, strict=True)
        ]


def _boards_won(position: Position, player: str) -> int:
    return getattr(position, "boards", ()).count(player)
