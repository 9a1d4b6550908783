"""What a served model answers: `serving_default`, `analyze`, `play`, `step` and `about`."""

from functools import partial

import keras
import tensorflow as tf

from tictac.core.game import Game
from tictac.core.scoring import NOT_LEGAL, TIE, TOP_LEVEL
from tictac.networks.pattern import is_pattern_network
from tictac.exports.saved_model import levels, text
from tictac.exports.saved_model.look_ahead import LookAhead
from tictac.exports.saved_model.rules import Boards, Rules
from tictac.exports.saved_model.scores import Scorer
from tictac.games.shared.tensors import GAME_OVER, OK, Parsed

INPUTS = {
    "serving_default": {"position": tf.string},
    "analyze": {"position": tf.string},
    "play": {"position": tf.string, "level": tf.int32, "seed": tf.int32},
    "step": {"position": tf.string, "move": tf.int32},
    "about": {"row": tf.string},
}
INSPECT = -1

Tensors = dict[str, tf.Tensor]


class Signatures:
    """The signatures of one network, as methods to trace."""

    def __init__(self, game: Game, network: keras.Model) -> None:
        self._rules = rules = Rules(game)
        self._scorer = Scorer(rules, network)
        self.look_ahead = LookAhead(rules, network) if is_pattern_network(network) else None
        self._squares = ["", *map(game.move_name, range(game.cell_count))]
        # As functions these stand once in the saved graph, however many signatures call them.
        function = partial(tf.function, autograph=False)
        self._parse = function(lambda rows: text.parse(rules, rows))
        self._advance = function(self._advance_rows)
        self._best = function(self._best_moves)
        self._scores_at = function(
            lambda boards, level: levels.scores_at(self._scorer, self.look_ahead, boards, level),
            input_signature=[*self._scorer.score.input_signature, tf.TensorSpec([None], tf.int32)],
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
        fault = text.first_fault((level != in_range, "level out of range"), earlier=parsed.fault)
        parsed = _idle_if_invalid(parsed._replace(fault=fault))
        scores = self._scores_at(parsed.boards, in_range)
        move = levels.choose(self._rules, self._scorer, scores, parsed.boards, in_range, seed)
        return self._answer(parsed, move)

    def step(self, position: tf.Tensor, move: tf.Tensor) -> Tensors:
        """The referee: the position after a move, or as it stands for move -1."""
        position, move = _rows(position, move)
        parsed, cells = self._parse(position), self._rules.game.cell_count
        chosen = tf.one_hot(move, cells, True, False)
        is_legal = tf.reduce_any(chosen & self._rules.legal(parsed.boards), axis=1)
        fault = text.first_fault(
            ((move < INSPECT) | (move >= cells), "move out of range"),
            ((move != INSPECT) & ~is_legal & ~parsed.boards.over, "illegal move"),
            earlier=parsed.fault,
        )
        return self._advance(parsed._replace(fault=fault), tf.where(is_legal, move, INSPECT))

    def about(self, row: tf.Tensor) -> Tensors:
        """What the model plays and what its network returns, for each of any rows."""
        facts = {"game": self._rules.game.name, "fingerprint": "", "output": self._scorer.output}
        return {key: tf.fill([tf.size(row)], str(fact)) for key, fact in facts.items()}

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
        after = Boards(
            *(
                tf.tensor_scatter_nd_update(old, rows, new)
                for old, new in zip(before, moved, strict=True)
            )
        )
        x_to_move, valid = x_to_move == (move == INSPECT), fault == ""
        return {
            "status": tf.where(valid, tf.where(before.over, GAME_OVER, OK), fault),
            "next_position": tf.where(valid, text.write(rules, after, x_to_move), ""),
            "outcome": tf.where(valid, text.outcome(after, x_to_move), ""),
            "legal": rules.legal(after) & valid[:, None],
        }


def _rows(position: tf.Tensor, *numbers: tf.Tensor) -> list[tf.Tensor]:
    """The inputs as vectors of one length: over REST, the server does not enforce shapes."""
    position = tf.reshape(position, [-1])
    return [
        position,
        *(tf.broadcast_to(tf.reshape(each, [-1]), tf.shape(position)) for each in numbers),
    ]


def _idle_if_invalid(parsed: Parsed) -> Parsed:
    """Leaves the invalid rows without moves, so that they cost nothing."""
    boards, valid = parsed.boards, parsed.fault == ""
    playable, result = boards.playable & valid[:, None], tf.where(valid, boards.result, 0.0)
    return parsed._replace(boards=boards._replace(playable=playable, result=result))
