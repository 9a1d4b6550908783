"""The signatures of a SavedModel. A game with no tensor rules is served on planes."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, TypeAlias

import keras
import numpy as np
import tensorflow as tf

from tictac.core.game import Game, Position
from tictac.core.scoring import Output
from tictac.core.survey import scale_of
from tictac.networks.interface import joined_outputs, output_of, predictor
from tictac.search.scores import Evaluator

Tensors: TypeAlias = dict[str, tf.Tensor]


class Endpoints(ABC):
    """Each signature is a method of its name, which is traced with the inputs of its request."""

    resources: tuple[Any, ...] = ()

    def __init__(self, game: Game, network: keras.Model) -> None:
        self.game, self.network, self.output = game, network, output_of(network, game)

    @cached_property
    def evaluator(self) -> Evaluator:
        """The network as the library runs it."""
        predict = predictor(self.network, self.game)
        return Evaluator.of(self.game, predict, self.output, self.network.name)

    def requests(self, positions: list[Position]) -> dict[str, dict[str, Any]]:
        """The inputs of a request to each signature, about some positions."""
        return {"about": {"row": np.array([""], object)}}

    @abstractmethod
    def gap(self, positions: list[Position], answers: dict[str, Tensors]) -> float:
        """How far the answers to those requests are from the library's."""

    def about(self, row: tf.Tensor) -> Tensors:
        """What the model plays and what its network returns, repeated for each row."""
        facts = {
            "game": self.game.name,
            "fingerprint": self.game.fingerprint,
            "output": self.output,
        }
        return {key: tf.fill([tf.size(row)], str(fact)) for key, fact in facts.items()}


class PlaneSignatures(Endpoints):
    """The client keeps the rules, and sends planes."""

    def requests(self, positions: list[Position]) -> dict[str, dict[str, Any]]:
        own = {"serving_default": {"planes": self.game.planes(positions)}}
        return super().requests(positions) | own

    def gap(self, positions: list[Position], answers: dict[str, Tensors]) -> float:
        answer = answers["serving_default"]
        keys = "values" if "values" in answer else "value", "scores"
        served = np.column_stack([answer[key] for key in keys if key in answer])
        expected = self.evaluator(self.game.planes(positions))
        return float(
            (np.abs(served - expected) / np.maximum(np.abs(expected), scale_of(self.game))).max()
        )

    def serving_default(self, planes: tf.Tensor) -> Tensors:
        """The network's own outputs."""
        return named_outputs(joined_outputs(self.network, planes), self.output, self.game)


def named_outputs(joined: tf.Tensor, output: Output, game: Game) -> Tensors:
    """A network's `value`, any `values` for all the players, and any `scores` for the moves."""
    count = joined.shape[1] - game.move_count * output.is_per_move
    outputs = {"value": joined[:, 0]} if count else {}
    outputs |= {"values": joined[:, :count]} if count > 1 else {}
    return outputs | ({"scores": joined[:, count:]} if output.is_per_move else {})
