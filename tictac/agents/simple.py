"""The agents that need no training and no search: `random`, `greedy` and `minimax`."""

from collections.abc import Sequence

from tictac.agents.base import Agent, Policy, ScoringAgent, best_moves, shares, winning_moves
from tictac.core import solver
from tictac.core.game import Game, Position
from tictac.core.searcher import Analysis, Limits, Stop

_LONGEST_LINE = 100


class RandomAgent(Agent):
    """Plays any legal move."""

    def candidates(self, position: Position) -> list[int]:
        """The moves among which it picks evenly."""
        return position.legal_moves()

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        return self.rng.choice(self.candidates(position))

    def policy(self, positions: Sequence[Position]) -> Policy:
        return Policy([shares(self.candidates(each)) for each in positions], exact=True)


class GreedyAgent(RandomAgent):
    """Wins the game if it can, else scores or captures all that it can, else plays at random."""

    def candidates(self, position: Position) -> list[int]:
        material, seat, legal = self.game.parts.material, position.seat, position.legal_moves()
        if self.game.has_returns:
            return best_moves({move: position.after(move).returns[seat] for move in legal})
        owned = material(position.state, seat)
        taking = [move for move in legal if material(position.after(move).state, seat) > owned]
        return winning_moves(position) or taking or legal


class MinimaxAgent(ScoringAgent):
    """Plays a small game perfectly, by expectimax. It wins soonest, and loses latest."""

    def __init__(self, name: str, game: Game) -> None:
        super().__init__(name, game)
        self.prepare()

    def prepare(self) -> object:
        return solver.solve_moves(self.game.start())

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        solved = map(solver.solve_moves, positions)
        return [{move: each.score for move, each in moves.items()} for moves in solved]

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        return self.rng.choice(_best(position))

    def policy(self, positions: Sequence[Position]) -> Policy:
        return Policy([shares(_best(position)) for position in positions], exact=True)

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        line: list[int] = []
        current = position
        while not (current.outcome or current.chances()) and len(line) < _LONGEST_LINE:
            line.append(_best(current)[0])
            current = current.after(line[-1])
        [scores], values = self.score([position]), solver.solve_moves(position)[line[0]].returns
        values = None if self.game.is_combinatorial else values  # type: ignore[assignment]
        return Analysis(position, line[0], scores[line[0]], True, scores, line, values)


def _best(position: Position) -> list[int]:
    return [move for move, each in solver.solve_moves(position).items() if each.is_best]
