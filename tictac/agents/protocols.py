"""Other programs as agents, and the Universal Game Interface."""

import shlex
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tictac.agents.base import Agent
from tictac.agents.per_process import PerProcess, nothing
from tictac.agents.program import Program, split_command
from tictac.agents.secrets import hide_echoes
from tictac.core.game import Game, Position
from tictac.core.searcher import Limits, Stop
from tictac.support.errors import AgentError, MoveError, SettingError

_DEFAULT_MS = 100


class ProgramAgent(Agent):
    """Starts its program when it needs one, and kills it after any failure."""

    def __init__(self, name: str, game: Game, command: str, timeout: float) -> None:
        super().__init__(name, game)
        self.command, self.timeout = split_command(command), timeout
        self.running: PerProcess[Program | None] = PerProcess(nothing)

    def close(self) -> None:
        if program := self.running.get():
            self.running.set(None)
            program.close()

    @contextmanager
    def _killing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            if program := self.running.get():
                self.running.set(None)
                program.kill()
            raise

    @abstractmethod
    def ask(self, position: Position) -> int | str:
        """The program's answer, unchecked."""

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        with self._killing_on_failure():
            try:
                return position.legal_move(self.ask(position))
            except MoveError as error:
                reason = hide_echoes(str(error), shlex.join(self.command))
                raise AgentError(f"{self.name} moved illegally: {reason}") from None


class UgiAgent(ProgramAgent):
    """An engine that speaks the Universal Game Interface, with our move names.

    A `go` command carries only one limit. So if `ms` is given with `nodes` or `depth`, we send
    `stop` when the time is up.
    """

    def __init__(
        self,
        name: str,
        game: Game,
        command: str,
        timeout: float = 10,
        ms: float | None = None,
        nodes: int | None = None,
        depth: int | None = None,
    ) -> None:
        super().__init__(name, game, command, timeout)
        if nodes and depth:
            raise SettingError(
                f"{self.name} takes nodes or depth, but not both: a UGI `go` carries one limit."
            )
        if nodes or depth:
            self._go = f"go nodes {nodes}" if nodes else f"go depth {depth}"
            self.promised_ms = self._stop_ms = ms
        else:
            self.promised_ms, self._stop_ms = max(1, round(ms or _DEFAULT_MS)), None
            self._go = f"go movetime {self.promised_ms}"

    def new_game(self, seed: int | None = None) -> None:
        super().new_game(seed)
        if program := self.running.get():
            # If it has failed between games, a fresh process gets the next one.
            with suppress(AgentError), self._killing_on_failure():
                self._begin_game(program)

    def prepare(self) -> Program:
        if program := self.running.get():
            return program
        program = Program(self.name, self.command, farewell="quit")
        self.running.set(program)
        with self._killing_on_failure():
            program.send("ugi")
            program.receive(self.timeout, "ugiok")
            self._begin_game(program)
        return program

    def _begin_game(self, program: Program) -> None:
        for lines in (["isready"], ["uginewgame", "isready"]):
            program.send(*lines)
            program.receive(self.timeout, "readyok")

    def ask(self, position: Position) -> str:
        program, history = self.prepare(), position.history
        if history is None or not _began_as_usual(position):
            setup = f"fen {position}"
        else:
            setup = f"startpos moves {self.game.notation.join(history)}" if history else "startpos"
        program.send(f"position {setup}", self._go)
        return " ".join(self._await_move(program)[1:]).partition(" ponder ")[0]

    def _await_move(self, program: Program) -> list[str]:
        if self._stop_ms is None:
            return program.receive(self.timeout + (self.promised_ms or 0) / 1000, "bestmove")
        if words := program.listen(self._stop_ms / 1000, "bestmove"):
            return words
        program.send("stop")
        return program.receive(self.timeout, "bestmove")


def _began_as_usual(position: Position) -> bool:
    """Whether a position's moves began at the usual start, and not, say, with O to move."""
    game = position.game
    return not game.parts.other_starts or game.replay(position.retrace()) == position
