"""Other programs as agents, over UGI or CodinGame's protocol."""

import shlex
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tictac.agents.base import Agent
from tictac.agents.per_process import PerProcess, nothing
from tictac.agents.program import Program, split_command
from tictac.agents.secrets import hide_echoes
from tictac.errors import AgentError, MoveError, SettingError, quoted
from tictac.core.game import Game, Position
from tictac.games.shared.retrace import retrace

_DEFAULT_MS = 100


class _ProgramAgent(Agent):
    """Starts its program when it needs one, and kills it after any failure."""

    def __init__(self, name: str, game: Game, command: str, timeout: float) -> None:
        super().__init__(name, game)
        self._command, self._timeout = split_command(command), timeout
        self._running: PerProcess[Program | None] = PerProcess(nothing)

    def _close(self) -> None:
        if program := self._running.get():
            self._running.set(None)
            program.close()

    @contextmanager
    def _killing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            if program := self._running.get():
                self._running.set(None)
                program.kill()
            raise

    @abstractmethod
    def _ask(self, position: Position) -> int | str:
        """The program's answer, unchecked."""

    def _move(self, position: Position) -> int:
        with self._killing_on_failure():
            try:
                answer = self._ask(position)
                position.play(answer)
            except MoveError as error:
                reason = hide_echoes(str(error), shlex.join(self._command))
                raise AgentError(f"{self.name} moved illegally: {reason}") from None
        return self.game.move_index(answer)


class UgiAgent(_ProgramAgent):
    """An engine that speaks the Universal Game Interface, with our move names.

    A `go` carries one limit. So where `ms` comes with `nodes` or `depth`, a `stop` keeps the time.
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
            self._promised_ms = self._stop_ms = ms
        else:
            self._promised_ms, self._stop_ms = max(1, round(ms or _DEFAULT_MS)), None
            self._go = f"go movetime {self._promised_ms}"

    def _new_game(self) -> None:
        if program := self._running.get():
            # If it has failed between games, a fresh process gets the next one.
            with suppress(AgentError), self._killing_on_failure():
                self._begin_game(program)

    def _prepare(self) -> Program:
        if program := self._running.get():
            return program
        program = Program(self.name, self._command, farewell="quit")
        self._running.set(program)
        with self._killing_on_failure():
            program.send("ugi")
            program.receive(self._timeout, "ugiok")
            self._begin_game(program)
        return program

    def _begin_game(self, program: Program) -> None:
        for lines in (["isready"], ["uginewgame", "isready"]):
            program.send(*lines)
            program.receive(self._timeout, "readyok")

    def _ask(self, position: Position) -> str:
        program, history = self._prepare(), position.history
        if history is None or position.turn != "xo"[len(history) % 2]:
            setup = f"fen {position}"
        else:
            setup = " ".join(
                ["startpos", *(["moves"] if history else []), *map(self.game.move_name, history)]
            )
        program.send(f"position {setup}", self._go)
        return " ".join(self._await_move(program)[1:2])

    def _await_move(self, program: Program) -> list[str]:
        if self._stop_ms is None:
            return program.receive(self._timeout + (self._promised_ms or 0) / 1000, "bestmove")
        if words := program.listen(self._stop_ms / 1000, "bestmove"):
            return words
        program.send("stop")
        return program.receive(self._timeout, "bestmove")


class CodinGameAgent(_ProgramAgent):
    """A CodinGame bot. It gets a process for each game, and is told only its opponent's moves."""

    _needs_empty_board = True

    def __init__(self, name: str, game: Game, command: str, timeout: float = 10) -> None:
        super().__init__(name, game, command, timeout)
        self._seen: tuple[int, ...] = ()

    def _new_game(self) -> None:
        self._close()

    def _ask(self, position: Position) -> int:
        history = retrace(position)
        if len(history) <= 1:
            self._close()
            self._running.set(Program(self.name, self._command))
        program = self._running.get()
        if program is None or (len(history) > 1 and history[:-1] != self._seen):
            raise AgentError(f"{self.name} cannot be given a position: it plays whole games only.")
        legal = position.legal_moves()
        last = _row_and_column(history[-1]) if history else "-1 -1"
        program.send(last, str(len(legal)), *map(_row_and_column, legal))
        words = program.receive(self._timeout)[:2]
        if len(words) < 2 or not set(words) <= set("012345678"):
            raise MoveError(f"{quoted(' '.join(words))} is not a row and a column from 0 to 8.")
        move = 9 * int(words[0]) + int(words[1])
        self._seen = (*history, move)
        return move


def _row_and_column(move: int) -> str:
    return f"{move // 9} {move % 9}"
