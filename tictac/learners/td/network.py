"""The network that a run trains: the user's, a new one, or the one that it began with."""

import keras
import numpy as np

from tictac.core.scoring import Output
from tictac.core.survey import survey_fully
from tictac.learners.td.ladder import best_weights
from tictac.learners.td.settings import TD
from tictac.networks import files, pattern
from tictac.networks.default import in_units_of, new_network
from tictac.networks.interface import output_of
from tictac.runs.checkpoint import Arrays
from tictac.runs.parent import adapted
from tictac.runs.session import Session
from tictac.support.errors import ModelError

_DESIGN = "default_network"


def network_for(settings: TD, session: Session) -> tuple[keras.Model, Output, Arrays]:
    """The network with its weights, what it returns, and what checkpoints must keep of it."""
    game, network, state = session.game, session.user_network, {}
    if network is None:
        network = _default(settings, session)
        if not game.is_built_in:  # its design rests on random games, of which a clock may cut some
            design = session.saved.get(_DESIGN)
            state[_DESIGN] = (
                np.frombuffer(files.to_bytes(network), "u1") if design is None else design
            )
    output = output_of(
        network, game, settings.output or (None if session.user_network else "value")
    )
    if output != Output.VALUE and not output.policy_head:
        raise ModelError(
            f"td trains a network that returns a value, [batch, {game.value_count}], with or "
            f"without a policy, not {output}."
        )
    return session.adopt(in_units_of(game, network)), output, state


def _default(settings: TD, session: Session) -> keras.Model:
    if _DESIGN in session.saved:
        return files.from_bytes(session.saved[_DESIGN].tobytes())
    if session.saved:
        survey_fully(session.game)
    size = {name: each for name in ("width", "depth") if (each := getattr(settings, name))}
    network = new_network(session.game, settings.net, session.rng, **size)
    is_pattern = pattern.is_pattern_network(network)
    if is_pattern and session.saved:
        return pattern.sized_for(network, best_weights(session.saved))
    if not settings.init or session.saved:
        return network
    if is_pattern and not size:
        parent = files.keras_model(settings.init)
        if pattern.is_pattern_network(parent):
            return pattern.sized_for(network, pattern.plain_weights(parent))
    elif not session.game.is_built_in:
        parent = files.keras_model(settings.init)  # its weights go with its own scaling of inputs
        if _outline(parent) == _outline(network):
            return adapted(parent, session.game)
    return network


def _outline(network: keras.Model) -> list[object]:
    """All that the options decide. The size of the first kernel depends on a sample of the game."""
    return [network.name, network.input_shape, *(tuple(each.shape) for each in network.weights[1:])]
