"""Best-first search with any network, for many positions in step.

Each round walks every tree to a leaf by PUCT, evaluates the moves of all those leaves in one
batch, and backs the news up. A node's value is mostly its best move's, tempered by the mean of the
others, since the best of several noisy evaluations is too hopeful. A proved move is never visited
again. The engine's `best_first.c` is the same search.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tictac.core.scoring import MAX_ESTIMATE, POLICY_TEMPERATURE, result_for
from tictac.search.scores import Evaluator, move_values
from tictac.support.errors import RulesError

PLY_VALUE = 2**-18
"""A forced win in `n` plies has the value `2 - n * PLY_VALUE`, beyond any evaluation."""

_C_PUCT, _LEAST_PRIOR = 0.33, 0.008
_SHARE_OF_MEAN, _PRIOR_AS_VISITS = 0.36, 0.45
_CREDIT_FOR_VISITS = 0.033
_NO_VALUE = -9.0


class Node:
    """A position that is not over. Once it is expanded, the lists have an entry for each move.

    Every value is for the player to move here.
    """

    __slots__ = (
        *("state", "turn", "plies", "value", "is_proved", "visits", "favourite"),
        *("moves", "states", "values", "are_proved", "priors", "children"),
    )

    def __init__(self, state: Any, turn: str, plies: int) -> None:
        self.state, self.turn, self.plies = state, turn, plies
        self.value, self.is_proved, self.visits, self.favourite = 0.0, False, 0, 0
        self.moves: Sequence[int] = ()
        self.states: list[Any] = []
        self.values: list[float] = []
        self.are_proved: list[bool] = []
        self.priors: list[float] = []
        self.children: dict[int, Node] = {}
        """By the move's place in the lists, for those that have been visited."""

    def back_up(self, share_of_mean: float = _SHARE_OF_MEAN) -> None:
        """Counts a visit, and works out the value and the favourite from those of the moves."""
        self.visits += 1
        exploration, children = _C_PUCT * math.sqrt(self.visits), self.children
        best_open = best_proved = highest = _NO_VALUE
        total = weights = 0.0
        for at, (value, prior, is_proved) in enumerate(
            zip(self.values, self.priors, self.are_proved, strict=False)
        ):
            if is_proved:
                if value > best_proved:
                    best_proved = value
                continue
            visits = children[at].visits if at in children else 0
            weight = visits + prior * _PRIOR_AS_VISITS
            total += weight * value
            weights += weight
            if value > best_open:
                best_open = value
            puct = value + exploration * (prior + _LEAST_PRIOR) / (visits + 1)
            if puct > highest:
                highest, self.favourite = puct, at
        self.is_proved = best_proved > 1 or highest == _NO_VALUE
        if self.is_proved:
            self.value = best_proved
        else:
            self.value = max(best_open + share_of_mean * (total / weights - best_open), best_proved)

    def hear_from(self, at: int) -> None:
        """Takes over a child's value. Its sign changes only if the turn does."""
        child = self.children[at]
        value = child.value if child.turn == self.turn else 0.0 - child.value
        if child.is_proved and value:
            value -= math.copysign(PLY_VALUE, value)
        self.values[at], self.are_proved[at] = value, child.is_proved

    def best(self) -> int:
        """The place of the move to play: the best value, with some credit for more visits."""

        def merit(at: int) -> float:
            child = self if self.are_proved[at] else self.children.get(at)
            return self.values[at] + _CREDIT_FOR_VISITS * math.log1p(child.visits if child else 0)

        return max(range(len(self.moves)), key=merit)

    def descendants(self, but: int | None = None) -> Iterator["Node"]:
        """The expanded nodes below this one, `but` for those that follow one move."""
        stack = [child for at, child in self.children.items() if at != but]
        while stack:
            if (node := stack.pop()).moves:
                yield node
                stack += node.children.values()


class Forest:
    """Grows trees with one network."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._game, self._rules = evaluator, evaluator.game, evaluator.game.rules

    def child(self, node: Node, at: int) -> Node:
        """The node that a move leads to, if it does not end the game."""
        if at not in node.children:
            state = node.states[at]
            node.children[at] = Node(state, self._rules.turn(state), node.plies + 1)
        return node.children[at]

    def grow(self, roots: Sequence[Node]) -> list[int]:
        """One round, for roots that are not proved. Returns how many nodes each has cost."""
        # 1. Selection.
        paths = []
        for node in roots:
            path = []
            while node.moves:
                path.append((node, node.favourite))
                node = self.child(node, node.favourite)
            paths.append((path, node))

        # 2. Expansion.
        costs = self.expand([leaf for _, leaf in paths])

        # 3. Backup.
        for path, leaf in paths:
            leaf.back_up()
            for node, at in reversed(path):
                node.hear_from(at)
                node.back_up()
        return costs

    def expand(self, leaves: Sequence[Node]) -> list[int]:
        """Gives leaves their moves, each with a value and a prior. Returns what each has cost."""
        with self._game.blamed():
            waiting = [self._list_moves(leaf) for leaf in leaves]
            if self._evaluator.output.is_per_move:
                self._evaluate_leaves(leaves, waiting)
            else:
                self._evaluate_successors(leaves, waiting)
        for leaf in leaves:
            odds = [
                0.0 if abs(each) > 1 else math.exp(each / POLICY_TEMPERATURE)
                for each in leaf.values
            ]
            total = sum(odds) or 1.0
            leaf.priors = [each / total for each in odds]
        return [1 if self._evaluator.output.is_per_move else len(leaf.moves) for leaf in leaves]

    def _list_moves(self, leaf: Node) -> list[int]:
        """Scores the moves that end the game, and returns the places of the others."""
        rules, state = self._rules, leaf.state
        leaf.moves = list(rules.legal_moves(state))
        if not leaf.moves:
            raise RulesError(
                f"{self._game} has no legal move in a game that is not over. A pass must be a move."
            )
        leaf.states = [rules.play(state, move) for move in leaf.moves]
        outcomes = list(map(rules.outcome, leaf.states))
        if leaf.plies + 1 >= rules.max_plies:
            outcomes = [outcome or "draw" for outcome in outcomes]
        leaf.are_proved = list(map(bool, outcomes))
        leaf.values = [
            result_for(leaf.turn, outcome) * (2 - PLY_VALUE) if outcome else 0.0
            for outcome in outcomes
        ]
        return [at for at, outcome in enumerate(outcomes) if not outcome]

    def _evaluate_successors(self, leaves: Sequence[Node], waiting: list[list[int]]) -> None:
        """A value network is asked about the position after each move."""
        pairs = [(leaf, at) for leaf, places in zip(leaves, waiting, strict=True) for at in places]
        states = [leaf.states[at] for leaf, at in pairs]
        values = self._evaluator(states)[:, 0].clip(-MAX_ESTIMATE, MAX_ESTIMATE).tolist()
        for (leaf, at), value, turn in zip(
            pairs, values, map(self._rules.turn, states), strict=True
        ):
            leaf.values[at] = value if turn == leaf.turn else -value

    def _evaluate_leaves(self, leaves: Sequence[Node], waiting: list[list[int]]) -> None:
        """A network with a number for each move is asked once, about the leaf itself."""
        goes_on = np.zeros((len(leaves), self._game.move_count), bool)
        for row, leaf, places in zip(goes_on, leaves, waiting, strict=True):
            row[[leaf.moves[at] for at in places]] = True
        outputs = self._evaluator([leaf.state for leaf in leaves])
        values = move_values(self._evaluator.output, outputs, goes_on).clip(
            -MAX_ESTIMATE, MAX_ESTIMATE
        )
        for row, leaf, places in zip(values.tolist(), leaves, waiting, strict=True):
            for at in places:
                leaf.values[at] = row[leaf.moves[at]]
