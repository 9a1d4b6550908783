"""Tic-tac-toe inside a SavedModel."""

from tictac.games.shared.tensors import KInARowTensors


class TicTacToeTensors(KInARowTensors):
    """Either player may start."""

    x_starts = False
