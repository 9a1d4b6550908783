"""The layers of tictac's networks, and the functions that build the default ones.

Importing this loads TensorFlow, and lets plain Keras open any of those networks.

>>> import keras, tictac.layers
>>> tictac.layers.conv_network("connect4", width=8, depth=2).save("mine.keras")
>>> keras.models.load_model("mine.keras").output_shape
(None, 1)
"""

from tictac.networks.default import conv_network, mlp_network, nnue_network, pattern_network
from tictac.networks.files import register_layers
from tictac.networks.layers import ActionValues, ByTurn, PopArt, Thermometer

__all__ = ["ActionValues", "ByTurn", "PopArt", "Thermometer"]
__all__ += ["conv_network", "mlp_network", "nnue_network", "pattern_network"]

for _module in register_layers():  # each game brings its own
    __all__ += _module.__all__
    globals().update({name: getattr(_module, name) for name in _module.__all__})
