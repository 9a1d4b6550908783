"""The five levels inside the graph, as `tictac.agents.levels` has them in the library."""

import numpy as np
import tensorflow as tf

from tictac.core.scoring import (
    LEVELS,
    NOT_LEGAL,
    OPENING_MARGIN,
    OPENING_PLIES,
    TIE,
    TOP_LEVEL,
)
from tictac.core.survey import temperatures_of
from tictac.exports.saved_model.look_ahead import LookAhead
from tictac.exports.saved_model.rules import Boards, Successors, TensorRules
from tictac.exports.saved_model.scores import Scorer

_HASH_FACTORS = (0x7FEB352D, 0x21F0AAAD)  # below 2**31, so that no product overflows an int64


def choose(
    rules: TensorRules,
    scorer: Scorer,
    scores: tf.Tensor,
    boards: Boards,
    level: tf.Tensor,
    seed: tf.Tensor,
) -> tf.Tensor:
    """Each row's move, from that row alone. Levels must be in range."""
    if scorer.output.is_policy:  # a chance of 1 need not be a win
        places, after = scorer.successors(boards)
        wins = scorer.spread(-after.result, places, boards) > 0
    else:
        wins = scores == 1
    can_win = tf.reduce_any(wins, axis=1, keepdims=True)

    plies = rules.plies(boards)[:, None]
    margin = tf.where(plies < OPENING_PLIES, OPENING_MARGIN, TIE)
    near_best = scores >= tf.reduce_max(scores, axis=1, keepdims=True) - margin
    is_top = level[:, None] == TOP_LEVEL
    allowed = tf.where(can_win, wins, (scores > NOT_LEGAL) & (near_best | ~is_top))

    # The largest of log-weight plus Gumbel noise is a draw in proportion to the weights.
    sharpness = [*(1 / temperature for temperature in temperatures_of(rules.game)), 0.0]
    log_weights = scores * tf.gather(sharpness, level - 1)[:, None]
    noise = -tf.math.log(-tf.math.log(_uniform(boards, seed, rules.game.move_count)))
    return tf.argmax(tf.where(allowed, log_weights + noise, -1e9), axis=1, output_type=tf.int32)


def scores_at(
    rules: TensorRules,
    scorer: Scorer,
    successors: Successors | None,
    boards: Boards,
    level: tf.Tensor,
) -> tf.Tensor:
    """Each row's scores at its level. Rows look ahead one at a time, which bounds the memory."""
    if successors is None:
        return scorer.score(boards)
    sizes = [successors.sizes.get(each, (0, 0)) for each in LEVELS]
    rounds, width = tf.unstack(tf.gather(sizes, level - 1), axis=1)
    scores = scorer.score(boards._replace(playable=boards.playable & (rounds == 0)[:, None]))
    rows = tf.cast(tf.where((rounds > 0) & ~boards.over), tf.int32)

    def look_ahead(row: tf.Tensor) -> tf.Tensor:
        return LookAhead(rules, successors, boards.take(row)).scores(rounds[row[0]], width[row[0]])

    deeper = tf.map_fn(
        look_ahead,
        rows,
        fn_output_signature=tf.TensorSpec(scores.shape[1:]),
        parallel_iterations=4,
    )
    return tf.tensor_scatter_nd_update(scores, rows, deeper)


def _uniform(boards: Boards, seed: tf.Tensor, cells: int) -> tf.Tensor:
    """Numbers in (0, 1), `[batch, cells]`: a hash of the seed, the position and the cell."""
    sets = tf.cast(tf.concat([boards.mine, boards.theirs], axis=1), tf.int64)
    position = tf.reduce_sum(_hash(sets + 512 * np.arange(sets.shape[1])), axis=1)
    row = _hash(position + _hash(tf.cast(seed, tf.int64)))
    return (tf.cast(_hash(row[:, None] + np.arange(cells)) // 2**9, tf.float32) + 0.5) / 2**23


def _hash(numbers: tf.Tensor) -> tf.Tensor:
    """Scrambles the low 32 bits of int64 numbers."""
    numbers %= 2**32
    for factor in _HASH_FACTORS:
        numbers = tf.bitwise.bitwise_xor(numbers, numbers // 2**16) * factor % 2**32
    return tf.bitwise.bitwise_xor(numbers, numbers // 2**15)
