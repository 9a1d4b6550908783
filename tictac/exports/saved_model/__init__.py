"""Exporting a network, with the rules beside it, as a SavedModel for TF Serving."""

import tictac.networks  # noqa: F401 (it explains a Keras that is set to another back end)
