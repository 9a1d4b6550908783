"""A line game in OpenSpiel: `connect_four` with gravity, whose actions are columns, or `mnk`."""

from collections.abc import Callable
from typing import Any

from tictac.agents.openspiel import Bridge
from tictac.core.game import Position


class LinesBridge(Bridge):
    """Lets the `openspiel` agent play a line game."""

    @property
    def _rules(self) -> Any:
        return self.game.rules

    @property
    def name(self) -> str:
        rules = self._rules
        if rules.has_gravity:
            return f"connect_four(rows={rules.rows},columns={rules.columns},x_in_row={rules.k})"
        return f"mnk(m={rules.columns},n={rules.rows},k={rules.k})"

    def apply(self, state: Any, move: int) -> None:
        state.apply_action(move % self._rules.columns if self._rules.has_gravity else move)

    def choose(self, position: Position, state: Any, search: Callable[[Any], int]) -> int:
        action = search(state)
        return self._rules.landing(position.state, action) if self._rules.has_gravity else action
