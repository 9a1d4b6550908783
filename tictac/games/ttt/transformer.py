"""The networks that are taught labelled moves: a transformer, and an MLP to compare it with."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from tictac.games.ttt.tree import TTT
from tictac.networks.layers import dense, glorot

WIDTH, HEADS, BLOCKS, FEED_FORWARD = 32, 2, 2, 128


@keras.saving.register_keras_serializable("tictac")
class Tokens(layers.Layer):
    """A token for each cell: 0 if it is empty, 1 if it is mine, 2 if it is theirs."""

    def call(self, planes: Any) -> Any:
        return ops.reshape(planes[..., 0] + 2 * planes[..., 1], (-1, 9))


@keras.saving.register_keras_serializable("tictac")
class CellEmbedding(layers.Layer):
    """The sum of a learned vector for the token and one for its cell."""

    def __init__(self, deviation: float, seed: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.deviation, self.seed = deviation, seed

    def build(self, input_shape: Any) -> None:
        initializer = keras.initializers.RandomNormal(stddev=self.deviation, seed=self.seed)
        self.vectors = self.add_weight(
            shape=(3 + 9, WIDTH), initializer=initializer, name="vectors"
        )

    def call(self, tokens: Any) -> Any:
        return ops.one_hot(ops.cast(tokens, "int32"), 3) @ self.vectors[:3] + self.vectors[3:]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "deviation": self.deviation, "seed": self.seed}


@keras.saving.register_keras_serializable("tictac")
class OnlyLegal(layers.Layer):
    """Rules out the illegal moves. The mask is added: multiplied in, it could make one the best."""

    def call(self, logits: Any, planes: Any) -> Any:
        return logits - 1e4 * (1 - ops.reshape(planes[..., 2], (-1, 9)))


def transformer_network(dropout: float, deviation: float, rng: np.random.Generator) -> keras.Model:
    """Nine tokens through pre-norm blocks of causal attention; the logits come from the last."""

    def seed() -> int:
        return int(rng.integers(2**31))

    planes = keras.Input(TTT.plane_shape)
    stream = CellEmbedding(deviation, seed())(Tokens()(planes))
    for _ in range(BLOCKS):
        attention = layers.MultiHeadAttention(
            HEADS,
            WIDTH // HEADS,
            dropout=dropout,
            use_bias=False,
            kernel_initializer=glorot(rng),
            seed=seed(),
        )
        normed = layers.LayerNormalization(epsilon=1e-5)(stream)
        stream += layers.Dropout(dropout, seed=seed())(
            attention(normed, normed, use_causal_mask=True)
        )
        hidden = dense(FEED_FORWARD, "relu", rng)(layers.LayerNormalization(epsilon=1e-5)(stream))
        stream += layers.Dropout(dropout, seed=seed())(dense(WIDTH, None, rng)(hidden))
    last = layers.Flatten()(layers.Cropping1D((8, 0))(stream))
    logits = dense(9, None, rng)(layers.LayerNormalization(epsilon=1e-5)(last))
    return keras.Model(planes, OnlyLegal()(logits, planes), name="transformer")


def mlp_network(rng: np.random.Generator) -> keras.Model:
    """9-16-32-16-9, on the tokens as numbers."""
    planes = keras.Input(TTT.plane_shape)
    hidden = Tokens()(planes)
    for width in (16, 32, 16):
        hidden = dense(width, "relu", rng)(hidden)
    return keras.Model(planes, OnlyLegal()(dense(9, None, rng)(hidden), planes), name="mlp")
