"""The user's own Python code as an agent."""

from typing import Any

from tictac.agents.base import Agent
from tictac.core.game import Game, Position
from tictac.core.imports import Copied, Imported
from tictac.core.searcher import Limits, Stop
from tictac.support.errors import AgentError, MoveError, quoted, summary


class FunctionAgent(Agent):
    """Wraps a function from position to move, or an object with such a method `move`."""

    def __init__(self, name: str, game: Game, player: Copied | Imported) -> None:
        super().__init__(name, game)
        self._player = player
        if isinstance(player.value, type):
            raise AgentError(f"{self.name} is a class. Give an instance of it, or a function.")
        if not callable(self._function):
            raise AgentError(
                f"{self.name} is neither a function nor an object with a method `move`."
            )

    @property
    def _function(self) -> Any:
        return getattr(self._player.value, "move", self._player.value)

    def makeup(self) -> object:
        return self.game, self._player.value

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        try:
            answer = self._function(position)
        except (Exception, SystemExit) as error:
            raise AgentError(
                f"{self.name} raised {summary(error)} in {quoted(str(position), 300)}."
            ) from error
        try:
            return position.legal_move(answer)
        except MoveError as error:
            raise AgentError(f"{self.name} moved illegally in {position}: {error}") from None
