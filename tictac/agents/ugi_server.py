"""The engine's side of the Universal Game Interface."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import chain, pairwise

import tictac
from tictac.agents.base import Agent
from tictac.core.game import Position
from tictac.core.searcher import Limits
from tictac.support.errors import (
    MoveError,
    PositionError,
    SettingError,
    TictacError,
    first_line,
    quoted,
)

_MOVES_LEFT = 20  # the clock is divided as if this many moves were still to come


def serve(load: Callable[[], Agent], lines: Iterable[str], say: Callable[[str], None]) -> None:
    """Answers commands until `quit` or the end of the input.

    The protocol allows nothing slow before the first `isready`, so the agent is loaded only then.
    """
    lines = iter(lines)
    for first in lines:
        if first.split()[:1] == ["ugi"]:
            _introduce(say)
        elif first.split()[:1] not in ([], ["setoption"]):
            break
    else:
        first = "quit"
    with load() as agent, closing(_Engine(agent, say)) as engine:
        for line in chain([first], lines):
            command, *words = line.split() or [""]
            if command == "quit":
                return
            try:
                engine.obey(command, words)
            except Exception as error:  # a referee would wait for ever on an engine that had died
                engine.complain(error)
        engine.finish()


def _introduce(say: Callable[[str], None]) -> None:
    say(f"id name tictac {tictac.__version__}")
    say("id author the tictac authors")
    say("ugiok")


class _Engine:
    """Thinks on a thread, so that `stop` and `isready` are heard meanwhile."""

    def __init__(self, agent: Agent, say: Callable[[str], None]) -> None:
        self._agent, self._say = agent, say
        self._position: Position | None = agent.game.start()
        self._thinker: threading.Thread | None = None
        self._stop = threading.Event()
        self._is_endless = False

    def obey(self, command: str, words: list[str]) -> None:
        match command:
            case "ugi":
                _introduce(self._say)
            case "isready":
                self._say("readyok")
            case "uginewgame":
                self.finish()
                self._agent.new_game()
                self._position = self._agent.game.start()
            case "position":
                self._position = None  # if it is refused, `go` must not use the old one
                self._position = self._read_position(words)
            case "go":
                self._go(words)
            case "stop":
                self.close()
            case "query":
                self._query(" ".join(words))
            case "setoption" | "":
                pass
            case _:
                raise SettingError(f"unknown command {quoted(command)}.")

    def complain(self, error: BaseException) -> None:
        """Tells the referee what went wrong."""
        reason = error if isinstance(error, TictacError) else first_line(error)
        self._say(f"info string error: {reason}")

    def close(self) -> None:
        """Ends the search now, if there is one."""
        self._stop.set()
        if self._thinker:
            self._thinker.join()

    def finish(self) -> None:
        """Waits for the search to end, or stops it if it has no limit."""
        if self._thinker and not self._is_endless:
            self._thinker.join()
        self.close()

    def _read_position(self, words: list[str]) -> Position:
        if words[:1] not in (["startpos"], ["fen"]):
            raise PositionError("position takes startpos or fen.")
        return self._agent.game.parse(" ".join(["start"] * (words[0] == "startpos") + words[1:]))

    def _go(self, words: list[str]) -> None:
        self.finish()
        self._stop.clear()
        self._is_endless = "infinite" in words
        self._thinker = threading.Thread(target=self._think, args=(self._position, words))
        self._thinker.start()

    def _think(self, position: Position | None, words: list[str]) -> None:
        answer = "none"
        try:
            if position is None or position.outcome:
                raise MoveError("there is no move to make.")
            limits = Limits() if self._is_endless else _read_limits(words, position.seat)
            answer = position.move_name(self._agent.move(position, limits, self._stop))
        except (Exception, SystemExit) as error:
            self.complain(error)
        if self._is_endless:
            self._stop.wait()
        self._say(f"bestmove {answer}")

    def _query(self, question: str) -> None:
        """Every query gets a response, even one that has no answer."""
        answers = {}
        if position := self._position:
            seats = {player: f"p{n}" for n, player in enumerate(position.game.players, start=1)}
            truths = {f"{seat}turn": player == position.turn for player, seat in seats.items()}
            truths["gameover"] = bool(outcome := position.outcome)
            answers = {key: str(truth).lower() for key, truth in truths.items()}
            answers["result"] = f"{seats[outcome]}win" if outcome in seats else outcome or "none"
        if question not in answers:
            reason = f"unknown query {quoted(question)}" if answers else "the position was refused"
            self.complain(SettingError(f"{reason}."))
        self._say(f"response {answers.get(question, 'none' if question == 'result' else 'false')}")


def _read_limits(words: list[str], seat: int) -> Limits | None:
    """The limits that follow `go`; None for the agent's own."""
    given, player = dict(pairwise(words)), f"p{seat + 1}"

    def number(key: str) -> int | None:
        try:
            return min(max(1, int(given[key])), 2**60) if key in given else None
        except ValueError:
            raise SettingError(f"{key} must be a whole number, not {quoted(given[key])}.") from None

    ms: float | None = number("movetime")
    if ms is None and (clock := number(f"{player}time")):
        share = clock / min(number("movestogo") or _MOVES_LEFT, _MOVES_LEFT)
        ms = min(share + (number(f"{player}inc") or 0) / 2, clock / 2)
    limits = Limits(ms, number("nodes"), number("depth"))
    return limits if any(limits) else None
