"""The networks that are taught labelled moves: a transformer, and an MLP to compare it with."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from tictac.games.ttt.tree import TTT
from tictac.networks.layers import Seed, dense, glorot

__all__ = ["CellEmbedding", "OnlyLegal", "Tokens", "transformer_network"]

_HEADS = 2


@keras.saving.register_keras_serializable("tictac")
class Tokens(layers.Layer):
    """A token for each cell: 0 if it is empty, 1 if it is mine, 2 if it is theirs."""

    def call(self, planes: Any) -> Any:
        return ops.reshape(planes[..., 0] + 2 * planes[..., 1], (-1, 9))


@keras.saving.register_keras_serializable("tictac")
class CellEmbedding(layers.Layer):
    """The sum of a learned vector for the token and one for its cell."""

    def __init__(self, deviation: float, seed: int, width: int = 32, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.deviation, self.seed, self.width = deviation, seed, width

    def build(self, input_shape: Any) -> None:
        initializer = keras.initializers.RandomNormal(stddev=self.deviation, seed=self.seed)
        self.vectors = self.add_weight(
            shape=(3 + 9, self.width), initializer=initializer, name="vectors"
        )

    def call(self, tokens: Any) -> Any:
        return ops.one_hot(ops.cast(tokens, "int32"), 3) @ self.vectors[:3] + self.vectors[3:]

    def get_config(self) -> dict[str, Any]:
        own = {"deviation": self.deviation, "seed": self.seed, "width": self.width}
        return super().get_config() | own


@keras.saving.register_keras_serializable("tictac")
class OnlyLegal(layers.Layer):
    """Rules out the illegal moves. The mask is added: multiplied in, it could make one the best."""

    def call(self, logits: Any, planes: Any) -> Any:
        return logits - 1e4 * (1 - ops.reshape(planes[..., 2], (-1, 9)))


def transformer_network(
    width: int = 32, depth: int = 2, *, dropout: float = 0.0, deviation: float = 0.3, seed: Seed = 0
) -> keras.Model:
    """Nine tokens of `ttt` through pre-norm blocks of causal attention; the last gives the logits.

    `deviation` is that of the embeddings at the start.

    >>> tictac.layers.transformer_network(depth=3).output_shape
    (None, 9)
    """
    rng = np.random.default_rng(seed)

    def next_seed() -> int:
        return int(rng.integers(2**31))

    planes = keras.Input(TTT.plane_shape)
    stream = CellEmbedding(deviation, next_seed(), width)(Tokens()(planes))
    for block in range(depth):
        attention = layers.MultiHeadAttention(
            _HEADS,
            -(-width // _HEADS),
            dropout=dropout,
            use_bias=False,
            kernel_initializer=glorot(rng),
            seed=next_seed(),
        )
        normed = layers.LayerNormalization(epsilon=1e-5)(stream)
        if block == depth - 1 and not dropout:  # only the last token matters, and it sees them all
            stream = layers.Cropping1D((8, 0))(stream)
            attended = attention(layers.Cropping1D((8, 0))(normed), normed)
        else:
            attended = attention(normed, normed, use_causal_mask=True)
        stream += layers.Dropout(dropout, seed=next_seed())(attended)
        hidden = dense(4 * width, "relu", rng)(layers.LayerNormalization(epsilon=1e-5)(stream))
        stream += layers.Dropout(dropout, seed=next_seed())(dense(width, None, rng)(hidden))
    last = layers.Flatten()(layers.Cropping1D((stream.shape[1] - 1, 0))(stream))
    logits = dense(9, None, rng)(layers.LayerNormalization(epsilon=1e-5)(last))
    return keras.Model(planes, OnlyLegal()(logits, planes), name="transformer")


def mlp_network(width: int, depth: int, rng: np.random.Generator) -> keras.Model:
    """Dense layers on the tokens as numbers. At the default size they are 9-16-32-16-9."""
    planes = keras.Input(TTT.plane_shape)
    hidden = Tokens()(planes)
    for units in (-(-width // 2), *[width] * (depth - 1), -(-width // 2)):
        hidden = dense(units, "relu", rng)(hidden)
    return keras.Model(planes, OnlyLegal()(dense(9, None, rng)(hidden), planes), name="mlp")
