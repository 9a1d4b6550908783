"""The agents that need no training and no search: `random`, `greedy` and `minimax`."""

from collections.abc import Sequence
from dataclasses import replace

from tictac.agents.base import Agent, Orders, ScoringAgent, best_moves, winning_moves
from tictac.core import solver
from tictac.core.game import Game, Position
from tictac.core.scoring import proved_score
from tictac.core.searcher import Analysis

_LONGEST_LINE = 100


class RandomAgent(Agent):
    """Plays any legal move."""

    def choose(self, position: Position, orders: Orders) -> int:
        return self.dice.choice(position.legal_moves())


class GreedyAgent(Agent):
    """Wins the game if it can, else captures if the game has captures, else plays at random."""

    def choose(self, position: Position, orders: Orders) -> int:
        material, me, legal = self.game.parts.material, position.turn, position.legal_moves()
        owned = material(position.state, me)
        taking = [move for move in legal if material(position.after(move).state, me) > owned]
        return self.dice.choice(winning_moves(position) or taking or legal)


class MinimaxAgent(ScoringAgent):
    """Plays a small game perfectly: it wins as soon, and loses as late, as it can."""

    def __init__(self, name: str, game: Game) -> None:
        super().__init__(name, game)
        self.prepare()

    def prepare(self) -> object:
        return solver.solve_moves(self.game.start())

    def score(self, positions: Sequence[Position], orders: Orders) -> list[dict[int, float]]:
        return [
            {move: proved_score(*end) for move, end in solver.solve_moves(position).items()}
            for position in positions
        ]

    def choose(self, position: Position, orders: Orders) -> int:
        return self.dice.choice(_best(position))

    def examine(self, position: Position, orders: Orders) -> Analysis:
        line: list[int] = []
        current = position
        while not current.outcome and len(line) < _LONGEST_LINE:
            line.append(_best(current)[0])
            current = current.after(line[-1])
        return replace(super().examine(position, orders), move=line[0], proved=True, line=line)


def _best(position: Position) -> list[int]:
    """By the exact number of plies, which a score cannot hold when it is very large."""
    ends = solver.solve_moves(position).items()
    return best_moves({move: result * (solver.MATE - plies) for move, (result, plies) in ends})
