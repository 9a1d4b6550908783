"""What `--init` does: a new run starts from the weights of another model, its parent.

The parent may have learned other rules, since weights are only a place to start. Everything that
the run saves is measured by its own rules, and bears their fingerprint.
"""

import logging

import keras
import numpy as np

from tictac.core.game import Game
from tictac.core.survey import survey
from tictac.networks import files, pattern
from tictac.networks.interface import is_labelled, label
from tictac.networks.layers import Thermometer
from tictac.support.errors import ModelError

_log = logging.getLogger(__name__)


def copy_weights(source: str, network: keras.Model, game: Game) -> None:
    """Gives a run's `network` the weights of the model that `source` names."""
    parent = files.keras_model(source)
    if [each.shape for each in parent.weights] == [each.shape for each in network.weights]:
        network.set_weights(parent.get_weights())
    elif pattern.differ_only_in_size(parent, network):
        pattern.body(network).take_after(pattern.body(parent))
    elif is_labelled(parent) and parent.tictac_game != game.name:
        raise ModelError(
            f"cannot start from {source}: it plays {parent.tictac_game}, and its network does not "
            f"fit {game}, which this run would learn. Name the game with game= or --game."
        )
    else:
        raise ModelError(
            f"cannot start from {source}: its network has another shape. Give the options that it "
            "was trained with, or leave init out if the game's planes or players have changed."
        )
    if is_labelled(parent) and not _has_learned(parent, game):
        _log.info("%s learned other rules, so its weights are only a place to start.", source)


def adapted(parent: keras.Model, game: Game) -> keras.Model:
    """Makes a parent that is one of the default networks ready to learn `game`.

    Its thermometer cannot tell apart counts that lie far outside its range. So under other rules,
    such as a higher goal, the range is widened to the counts that their random games reach.
    """
    for layer in parent.layers:
        if isinstance(layer, Thermometer) and not _has_learned(parent, game):
            _widen(layer, survey(game).planes)
    return label(parent, (game.name, game.fingerprint), None)


def _widen(layer: Thermometer, planes: np.ndarray) -> None:
    counts = planes.reshape(len(planes), -1)
    counts = counts if layer.places is None else counts[:, list(layer.places)]
    layer.low = np.minimum(list(layer.low), counts.min(axis=0)).tolist()
    layer.high = np.maximum(list(layer.high), counts.max(axis=0)).tolist()


def _has_learned(network: keras.Model, game: Game) -> bool:
    return is_labelled(network) and game.is_saved_as(
        network.tictac_game, network.tictac_fingerprint
    )
