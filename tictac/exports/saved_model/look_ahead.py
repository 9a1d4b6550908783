"""Looking ahead inside the graph, with the pattern network, at a bounded cost.

This is a best-first minimax search that expands a batch of leaves in each round. A line's *regret*
is the sum of how far its moves score below their best siblings. Each round expands the leaves
with the least regret, wherever they are in the tree, and minimax brings their scores back. So a
line that is refuted is dropped, and the search returns to the alternatives. A move also costs more
the more siblings look as good, so that forced lines are followed further.

Games between variants tuned the constants. They hold where the game's `trust` is 1.
"""

from typing import Any, NamedTuple

import tensorflow as tf

from tictac.core.scoring import NOT_LEGAL
from tictac.exports.saved_model.rules import Boards, Successors, TensorRules

_STATIC_SHARE, _MOST_STATIC_SHARE = 0.07, 0.16
"""An expanded move keeps this much of its static evaluation, which also favours nearer wins."""
_PRIOR_WEIGHT = 0.15
"""How much a move's static regret adds to its regret, however the search has scored it since."""
_TEMPERATURE, _COST_PER_LOG_RIVALS, _FORCED_BONUS = 0.1, 0.045, 0.028
"""A move whose static regret is the temperature counts as 1/e of a rival to the best."""
_BACKUPS_PER_ROUND = 4
"""How many plies a new score climbs in one round. It goes on climbing in the next."""
_NEVER = 1e9


class _Nodes(NamedTuple):
    """The expanded positions. The root comes first, and is its own parent."""

    positions: Any
    parent: tf.Tensor
    line: tf.Tensor
    """`[nodes, rounds]`: the node and its ancestors, padded with the root."""
    place: tf.Tensor
    """This and the next two are those of the leaf that the node was."""
    static: tf.Tensor
    """The share of its static evaluation that the move keeps."""
    prior_cost: tf.Tensor
    value: tf.Tensor
    """The minimax value, for the player to move."""


class _Leaves(NamedTuple):
    """The moves of all nodes."""

    node: tf.Tensor
    place: tf.Tensor
    score: tf.Tensor
    """The static evaluation, or `-_NEVER` once the move leads to a node."""
    prior_cost: tf.Tensor
    """What the move adds to the regret of a line; `_NEVER` if it ends the game."""


class LookAhead:
    """A search of one position that is not over."""

    def __init__(self, rules: TensorRules, successors: Successors, boards: Boards) -> None:
        self._successors, self._move_count = successors, rules.game.move_count
        self._root = successors.convert(boards)
        self._trust = successors.trust(tf.cast(rules.plies(boards)[0], tf.float32))
        self._static_share = tf.minimum(_STATIC_SHARE * self._trust, _MOST_STATIC_SHARE)

    def scores(self, rounds: tf.Tensor, width: tf.Tensor) -> tf.Tensor:
        """A score for every legal move, `[moves]`, after `rounds` batches of `width` leaves."""
        root = self._root
        first, value = self._leaves_of(root, 0)
        zero, line = tf.zeros([1], tf.int32), tf.zeros([1, rounds + 1], tf.int32)
        tree = _Nodes(root, zero, line, zero, tf.fill([1], -_NEVER), tf.zeros([1]), value), first
        shapes = tf.nest.map_structure(lambda each: tf.TensorShape([None, *each.shape[1:]]), tree)
        # The first round expands every move of the root, so that each is scored by its replies.
        _, (nodes, leaves) = tf.while_loop(
            lambda done, _: done < rounds,
            lambda done, tree: (
                done + 1,
                self._grow(tree, tf.where(done > 0, width, self._move_count)),
            ),
            (0, tree),
            shape_invariants=(tf.TensorShape([]), shapes),
            parallel_iterations=1,
        )
        best_leaf = tf.math.segment_max(leaves.score, leaves.node)
        _, value = tf.while_loop(
            lambda done, _: done < rounds,
            lambda done, value: (done + 1, self._back_up(nodes._replace(value=value), best_leaf)),
            (0, nodes.value),
        )
        return self._root_scores(first, nodes._replace(value=value))

    def _leaves_of(self, positions: Any, first_node: tf.Tensor) -> tuple[_Leaves, tf.Tensor]:
        """The moves of some new nodes, and the nodes' values."""
        moves = self._successors.moves(positions)
        best = tf.math.segment_max(moves.score, moves.origin)
        static_regret = tf.gather(best, moves.origin) - moves.score
        rivals = tf.exp(static_regret * (-self._trust / _TEMPERATURE))
        branching = _COST_PER_LOG_RIVALS * tf.math.log(tf.math.segment_sum(rivals, moves.origin))
        cost = tf.gather((branching - _FORCED_BONUS) / self._trust, moves.origin)
        cost = tf.where(moves.ends_game, _NEVER, cost + _PRIOR_WEIGHT * static_regret)
        return _Leaves(moves.origin + first_node, moves.place, moves.score, cost), best

    def _grow(self, tree: tuple[_Nodes, _Leaves], width: tf.Tensor) -> tuple[_Nodes, _Leaves]:
        """One round of the search."""
        nodes, leaves = tree

        # 1. Backup.
        best_leaf = tf.math.segment_max(leaves.score, leaves.node)
        for _ in range(_BACKUPS_PER_ROUND):
            nodes = nodes._replace(value=self._back_up(nodes, best_leaf))

        # 2. Selection.
        chosen = self._least_regret(nodes, leaves, width)
        parent, place, static, prior_cost = (tf.gather(each, chosen) for each in leaves)
        taken = tf.fill(tf.shape(chosen), -_NEVER)
        score = tf.tensor_scatter_nd_update(leaves.score, chosen[:, None], taken)

        # 3. Expansion.
        before = tf.nest.map_structure(lambda each: tf.gather(each, parent), nodes.positions)
        after, count = self._successors.play(before, place), tf.size(nodes.parent)
        new_leaves, value = self._leaves_of(after, count)
        numbers = tf.range(count, count + tf.size(chosen))
        line = tf.concat([numbers[:, None], tf.gather(nodes.line, parent)[:, :-1]], axis=1)
        kept = self._static_share * static
        return tf.nest.map_structure(
            lambda old, new: tf.concat([old, new], axis=0),
            (nodes, leaves._replace(score=score)),
            (_Nodes(after, parent, line, place, kept, prior_cost, value), new_leaves),
        )

    def _root_scores(self, first: _Leaves, nodes: _Nodes) -> tf.Tensor:
        """By move: the result of each that ends the game, and the score of each other."""
        scores = tf.fill([self._move_count], NOT_LEGAL)
        moves = self._successors.move_at(first.place)
        scores = tf.tensor_scatter_nd_update(scores, moves[:, None], first.score)
        children = tf.where(nodes.parent == 0)[1:, 0]
        moves = self._successors.move_at(tf.gather(nodes.place, children))
        return tf.tensor_scatter_nd_update(
            scores, moves[:, None], tf.gather(self._move_scores(nodes), children)
        )

    def _move_scores(self, nodes: _Nodes) -> tf.Tensor:
        """The score of the move that leads to each node, for the player who makes it."""
        return nodes.static - (1 - self._static_share) * nodes.value

    def _back_up(self, nodes: _Nodes, best_leaf: tf.Tensor) -> tf.Tensor:
        """Every node's value, after one ply of negamax."""
        return tf.tensor_scatter_nd_max(best_leaf, nodes.parent[:, None], self._move_scores(nodes))

    def _least_regret(self, nodes: _Nodes, leaves: _Leaves, width: tf.Tensor) -> tf.Tensor:
        """The indices of at most `width` leaves to expand."""
        own = tf.gather(nodes.value, nodes.parent) - self._move_scores(nodes) + nodes.prior_cost
        own = tf.tensor_scatter_nd_update(own, [[0]], [0.0])
        to_node = tf.reduce_sum(tf.gather(own, nodes.line), axis=1)
        merit = leaves.score - leaves.prior_cost - tf.gather(to_node + nodes.value, leaves.node)
        available = tf.reduce_sum(tf.cast(merit > -_NEVER / 2, tf.int32))
        return tf.math.top_k(merit, tf.minimum(width, available)).indices
