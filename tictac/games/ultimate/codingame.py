"""A bot for CodinGame's ultimate tic-tac-toe, as an agent."""

from tictac.agents.program import Program
from tictac.agents.protocols import ProgramAgent
from tictac.core.game import Game, Position
from tictac.support.errors import AgentError, MoveError, quoted


class CodinGameAgent(ProgramAgent):
    """It gets a process for each game, and is told only its opponent's moves."""

    needs_whole_games = True

    def __init__(self, name: str, game: Game, command: str, timeout: float = 10) -> None:
        super().__init__(name, game, command, timeout)
        self._seen: tuple[int, ...] = ()

    def new_game(self, seed: int | None = None) -> None:
        super().new_game(seed)
        self.close()

    def ask(self, position: Position) -> int:
        history = position.retrace()
        if len(history) <= 1:
            self.close()
            self.running.set(Program(self.name, self.command))
        program = self.running.get()
        if program is None or (len(history) > 1 and history[:-1] != self._seen):
            raise AgentError(f"{self.name} cannot be given a position: it plays whole games only.")
        legal = position.legal_moves()
        last = _row_and_column(history[-1]) if history else "-1 -1"
        program.send(last, str(len(legal)), *map(_row_and_column, legal))
        words = program.receive(self.timeout)[:2]
        if len(words) < 2 or not set(words) <= set("012345678"):
            raise MoveError(f"{quoted(' '.join(words))} is not a row and a column from 0 to 8.")
        move = 9 * int(words[0]) + int(words[1])
        self._seen = (*history, move)
        return move


def _row_and_column(move: int) -> str:
    return f"{move // 9} {move % 9}"
