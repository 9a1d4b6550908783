"""Monte Carlo tree search with random playouts: an opponent to measure against in any game.

It shares no code with the networks' search, so a fault in that search cannot hide in both.
"""

import math
from collections.abc import Sequence

from tictac.agents.base import ScoringAgent, winning_moves
from tictac.core.dynamics import Ending, Returns
from tictac.core.game import Game, Position
from tictac.core.rules import State
from tictac.core.scoring import MAX_ESTIMATE
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.core.survey import scale_of

_EXPLORATION = 1.4


class _Node:
    """`totals` adds up the returns of its playouts, for each seat."""

    __slots__ = ("children", "ending", "state", "totals", "untried", "visits")

    def __init__(self, state: State, ending: Ending | None, players: int) -> None:
        self.state, self.ending = state, ending
        self.totals, self.visits = [0.0] * players, 0
        self.children: dict[int, _Node] = {}
        self.untried: list[int] | None = None

    def mean(self, seat: int) -> float:
        return self.totals[seat] / self.visits


class MctsAgent(ScoringAgent):
    """UCT, with one playout for each of `sims` simulations. It plays its most visited move.

    Each player maximises their own return, and rolls are sampled.
    """

    is_repeatable = False

    def __init__(self, name: str, game: Game, sims: int = 1000) -> None:
        super().__init__(name, game)
        self._sims, self._exploration = sims, _EXPLORATION * scale_of(game)

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        if wins := winning_moves(position):
            return wins[0]
        children, seat = self._search(position, stop).children, position.seat
        return max(children, key=lambda move: (children[move].visits, children[move].totals[seat]))

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        return [self.analyze(position, stop=stop).scores for position in positions]

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        root, doubt = self._search(position, stop), 1 if self.game.has_returns else MAX_ESTIMATE
        wins, seats = winning_moves(position), range(len(self.game.players))
        values = {
            move: tuple(doubt * root.children.get(move, root).mean(seat) for seat in seats)
            for move in position.legal_moves()
        } | {move: position.after(move).returns for move in wins}
        scores = {move: each[position.seat] for move, each in values.items()}
        best = max(scores, key=scores.__getitem__)
        return Analysis(position, best, scores[best], bool(wins), scores, [best], values[best])

    def _search(self, position: Position, stop: Stop) -> _Node:
        root = _Node(position.state, None, len(self.game.players))
        with self.game.blamed():
            for _ in range(self._sims):
                path = self._select(root, position.plies)
                returns = self._play_out(path[-1], position.plies + len(path) - 1)
                for node in path:
                    node.visits += 1
                    node.totals = [sum(pair) for pair in zip(node.totals, returns, strict=True)]
                if stop and stop.is_set():
                    break
        return root

    def _select(self, root: _Node, plies: int) -> list[_Node]:
        """Follows UCB1 and the dice to a move that is new, and adds a node for it."""
        path = [root]
        while not (node := path[-1]).ending:
            move = self._next_move(node)
            if move not in node.children:
                after = self.game.dynamics.step(node.state, move, plies + len(path) - 1)
                node.children[move] = _Node(*after, len(node.totals))
                return [*path, node.children[move]]
            path.append(node.children[move])
        return path

    def _next_move(self, node: _Node) -> int:
        dynamics, children = self.game.dynamics, node.children
        if node.untried is None:
            if dynamics.chances(node.state):
                return dynamics.random_move(node.state, self.rng)
            node.untried = dynamics.legal_moves(node.state)
            self.rng.shuffle(node.untried)
        if node.untried:
            return node.untried.pop()
        seat, log_visits = dynamics.seat(node.state), math.log(node.visits)

        def ucb1(move: int) -> float:
            child = children[move]
            return child.mean(seat) + self._exploration * math.sqrt(log_visits / child.visits)

        return max(children, key=ucb1)

    def _play_out(self, leaf: _Node, plies: int) -> Returns:
        dynamics, state, ending = self.game.dynamics, leaf.state, leaf.ending
        while not ending:
            state, ending = dynamics.step(state, dynamics.random_move(state, self.rng), plies)
            plies += 1
        return ending.returns
