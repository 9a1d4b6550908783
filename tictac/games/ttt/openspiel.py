"""Tic-tac-toe in OpenSpiel, whose actions are our moves."""

from tictac.agents.openspiel import Bridge


class TicTacToeBridge(Bridge):
    """Lets the `openspiel` agent play tic-tac-toe."""

    @property
    def name(self) -> str:
        return "tic_tac_toe"
