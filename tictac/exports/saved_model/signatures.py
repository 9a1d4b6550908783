"""What the model of a game with tensor rules answers: positions go in and come out as text."""

from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tictac.core.game import Position
from tictac.core.scoring import LEVELS, NOT_LEGAL, TIE, TOP_LEVEL
from tictac.exports.saved_model import levels
from tictac.exports.saved_model.endpoints import Endpoints, Tensors
from tictac.exports.saved_model.rules import GAME_OVER, OK, Boards, Parsed, TensorRules, first_fault
from tictac.exports.saved_model.scores import Scorer
from tictac.networks.pattern import is_pattern_network

INSPECT = -1


class TextSignatures(Endpoints):
    """`serving_default`, `analyze`, `play` and `step`."""

    def __init__(self, rules: TensorRules, network: keras.Model) -> None:
        super().__init__(rules.game, network)
        self._rules, self._scorer, game = rules, Scorer(rules, network), rules.game
        successors = None
        if is_pattern_network(network):
            successors = rules.quick_successors(network) or self._scorer
            self.resources = successors.resources
        self._squares = ["", *map(game.move_name, range(game.move_count))]
        # As functions these stand once in the saved graph, however many signatures call them.
        function = partial(tf.function, autograph=False)
        self._parse = function(rules.parse)
        self._advance = function(self._advance_rows)
        self._best = function(self._best_moves)
        self._scores_at = function(
            lambda boards, level: levels.scores_at(rules, self._scorer, successors, boards, level),
            input_signature=[*self._scorer.score.input_signature, tf.TensorSpec([None], tf.int32)],
        )

    def requests(self, positions: list[Position]) -> dict[str, dict[str, Any]]:
        """The requests to `play` go through all the levels, so that each one is tried."""
        texts = {"position": np.array([str(position) for position in positions], object)}
        numbers = np.resize(np.array(list(LEVELS), np.int32), len(positions))
        moves = np.array([position.legal_moves()[0] for position in positions], np.int32)
        return super().requests(positions) | {
            "serving_default": texts,
            "analyze": texts,
            "play": texts | {"level": numbers, "seed": numbers},
            "step": texts | {"move": moves},
        }

    def gap(self, positions: list[Position], answers: dict[str, Tensors]) -> float:
        if not all(np.all(answer.get("status", OK) == OK) for answer in answers.values()):
            return np.inf
        served = answers["serving_default"]["scores"].numpy()
        pairs = zip(served, self.evaluator.scores(positions), strict=True)
        return max(
            abs(row[move] - score) for row, scores in pairs for move, score in scores.items()
        )

    def serving_default(self, position: tf.Tensor) -> Tensors:
        """The network's own best move, and a score for every move."""
        parsed = _idle_if_invalid(self._parse(tf.reshape(position, [-1])))
        return self._best(parsed, self._scorer.score(parsed.boards))

    def analyze(self, position: tf.Tensor) -> Tensors:
        """The same outputs, from the look-ahead of the top level."""
        parsed = _idle_if_invalid(self._parse(tf.reshape(position, [-1])))
        level = tf.fill(tf.shape(parsed.fault), TOP_LEVEL)
        return self._best(parsed, self._scores_at(parsed.boards, level))

    def play(self, position: tf.Tensor, level: tf.Tensor, seed: tf.Tensor) -> Tensors:
        """An opponent's move."""
        position, level, seed = _rows(position, level, seed)
        parsed = self._parse(position)
        in_range = tf.clip_by_value(level, 1, TOP_LEVEL)
        fault = first_fault((level != in_range, "level out of range"), earlier=parsed.fault)
        parsed = _idle_if_invalid(parsed._replace(fault=fault))
        scores = self._scores_at(parsed.boards, in_range)
        move = levels.choose(self._rules, self._scorer, scores, parsed.boards, in_range, seed)
        return self._answer(parsed, move)

    def step(self, position: tf.Tensor, move: tf.Tensor) -> Tensors:
        """The referee: the position after a move, or as it stands for move -1."""
        position, move = _rows(position, move)
        parsed, cells = self._parse(position), self._rules.game.move_count
        chosen = tf.one_hot(move, cells, True, False)
        is_legal = tf.reduce_any(chosen & self._rules.legal(parsed.boards), axis=1)
        fault = first_fault(
            ((move < INSPECT) | (move >= cells), "move out of range"),
            ((move != INSPECT) & ~is_legal & ~parsed.boards.over, "illegal move"),
            earlier=parsed.fault,
        )
        return self._advance(parsed._replace(fault=fault), tf.where(is_legal, move, INSPECT))

    def _best_moves(self, parsed: Parsed, scores: tf.Tensor) -> Tensors:
        best = tf.reduce_max(scores, axis=1)
        is_best = tf.cast(scores >= best[:, None] - TIE, tf.int32)
        # The first of the best, so that rounding in a larger batch cannot change the choice.
        move = tf.argmax(is_best * tf.range(scores.shape[1], 0, -1), axis=1, output_type=tf.int32)
        outputs = self._answer(parsed, move) | {"scores": scores}
        if self._scorer.output.has_value:
            outputs["value"] = tf.where(best > NOT_LEGAL, best, parsed.boards.result)
        return outputs

    def _answer(self, parsed: Parsed, move: tf.Tensor) -> Tensors:
        move = tf.where(parsed.boards.over, INSPECT, move)
        outputs = dict(self._advance(parsed, move))
        del outputs["legal"]
        return outputs | {"move": move, "square": tf.gather(self._squares, move + 1)}

    def _advance_rows(self, parsed: Parsed, move: tf.Tensor) -> Tensors:
        """The outputs of `step`, for moves that are legal or `INSPECT`."""
        rules, (before, x_to_move, fault) = self._rules, parsed
        rows = tf.cast(tf.where(move != INSPECT), tf.int32)
        moved = rules.play(before.take(rows[:, 0]), tf.gather(move, rows[:, 0]))
        after = tf.nest.map_structure(
            lambda old, new: tf.tensor_scatter_nd_update(old, rows, new), before, moved
        )
        x_to_move, valid = x_to_move == (move == INSPECT), fault == ""
        return {
            "status": tf.where(valid, tf.where(before.over, GAME_OVER, OK), fault),
            "next_position": tf.where(valid, rules.write(after, x_to_move), ""),
            "outcome": tf.where(valid, _outcome(after, x_to_move), ""),
            "legal": rules.legal(after) & valid[:, None],
        }


def _rows(position: tf.Tensor, *numbers: tf.Tensor) -> list[tf.Tensor]:
    """The inputs as vectors of one length: over REST, the server does not enforce shapes."""
    position = tf.reshape(position, [-1])
    return [
        position,
        *(tf.broadcast_to(tf.reshape(each, [-1]), tf.shape(position)) for each in numbers),
    ]


def _outcome(boards: Boards, x_to_move: tf.Tensor) -> tf.Tensor:
    """`x`, `o`, `draw`, or empty."""
    winner = tf.where((boards.result > 0) == x_to_move, "x", "o")
    return tf.where(boards.over, tf.where(boards.result == 0, "draw", winner), "")


def _idle_if_invalid(parsed: Parsed) -> Parsed:
    """Leaves the invalid rows without moves, so that they cost nothing."""
    boards, valid = parsed.boards, parsed.fault == ""
    playable, result = boards.playable & valid[:, None], tf.where(valid, boards.result, 0.0)
    return parsed._replace(boards=boards._replace(playable=playable, result=result))
