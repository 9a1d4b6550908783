"""Tic-tac-toe in OpenSpiel, whose actions are our moves."""

from tictac.agents.openspiel import Bridge


class TicTacToeBridge(Bridge):
    """For the `openspiel` agent."""

    @property
    def name(self) -> str:
        return "tic_tac_toe"
