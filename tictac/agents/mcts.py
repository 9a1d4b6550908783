"""Monte Carlo tree search with random playouts: the yardstick for a game that has no other."""

import math
from collections.abc import Sequence

from tictac.agents.base import Orders, ScoringAgent, winning_moves
from tictac.core.game import Game, Position
from tictac.core.rules import State
from tictac.core.scoring import MAX_ESTIMATE, result_for

_EXPLORATION = 1.4


class _Node:
    """`total` adds up the results of its playouts, for the `player` who made its `move`."""

    __slots__ = ("children", "move", "player", "state", "total", "untried", "visits")

    def __init__(self, state: State, move: int, player: str) -> None:
        self.state, self.move, self.player = state, move, player
        self.total = self.visits = 0
        self.children: list[_Node] = []
        self.untried: list[int] | None = None

    def ucb1(self, parent_log: float) -> float:
        return self.total / self.visits + _EXPLORATION * math.sqrt(parent_log / self.visits)


class MctsAgent(ScoringAgent):
    """UCT, with one playout for each of `sims` simulations. It plays its most visited move."""

    is_repeatable = False

    def __init__(self, name: str, game: Game, sims: int = 1000) -> None:
        super().__init__(name, game)
        self._sims = sims

    def choose(self, position: Position, orders: Orders) -> int:
        if wins := winning_moves(position):
            return wins[0]
        children = self._search(position, orders).children
        return int(max(children, key=lambda child: (child.visits, child.total)).move)

    def score(self, positions: Sequence[Position], orders: Orders) -> list[dict[int, float]]:
        return [self._scores(position, orders) for position in positions]

    def _scores(self, position: Position, orders: Orders) -> dict[int, float]:
        children = self._search(position, orders).children
        means = {child.move: MAX_ESTIMATE * child.total / child.visits for child in children}
        means |= dict.fromkeys(winning_moves(position), 1.0)
        return {move: means.get(move, 0.0) for move in position.legal_moves()}

    def _search(self, position: Position, orders: Orders) -> _Node:
        root = _Node(position.state, -1, position.turn)
        with self.game.blamed():
            for _ in range(self._sims):
                path = self._select(root, position.plies)
                outcome = self._play_out(path[-1].state, position.plies + len(path) - 1)
                for node in path:
                    node.visits += 1
                    node.total += result_for(node.player, outcome)
                if orders.stop and orders.stop.is_set():
                    break
        return root

    def _select(self, root: _Node, plies: int) -> list[_Node]:
        """Follows UCB1 to a node with an untried move, and adds a child for that move."""
        rules, path = self.game.rules, [root]
        while True:
            node = path[-1]
            if node.untried is None:
                is_over = rules.outcome(node.state) or plies + len(path) > rules.max_plies
                node.untried = [] if is_over else list(rules.legal_moves(node.state))
                self.dice.shuffle(node.untried)
            if node.untried:
                move = node.untried.pop()
                node.children.append(
                    _Node(rules.play(node.state, move), move, rules.turn(node.state))
                )
                return [*path, node.children[-1]]
            if not node.children:
                return path
            parent_log = math.log(node.visits)
            path.append(max(node.children, key=lambda child: child.ucb1(parent_log)))

    def _play_out(self, state: State, plies: int) -> str:
        rules = self.game.rules
        for _ in range(plies, rules.max_plies):
            if outcome := rules.outcome(state):
                return outcome
            state = rules.play(state, self.dice.choice(list(rules.legal_moves(state))))
        return rules.outcome(state) or "draw"
