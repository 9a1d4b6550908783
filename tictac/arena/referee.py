"""Playing one game of a match, here or in a worker process."""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from tictac.agents.base import Agent
from tictac.agents.loading import AgentLike, load_all
from tictac.agents.secrets import Complaint
from tictac.core.game import Game, Position
from tictac.core.rules import opponent
from tictac.store.records import GameRecord, Terms
from tictac.support.errors import AgentError, DataError, RulesError, TictacError, quoted, summary

CUT_OFF, _FORFEIT = "max_plies", "forfeit: "
TIME_MARGIN_MS = 200
"""How far past its `ms` a program may answer, which allows for pipes and a busy machine."""


class Played(NamedTuple):
    """A finished game. The lists hold A's figure, then B's."""

    record: GameRecord
    points: float
    """For A."""
    forfeits: list[int]
    seconds: list[float]
    moves: list[int]
    """Those that `seconds` were spent on."""
    complaint: str
    """Why the game was forfeited, if it was. It may say more than the record does."""

    @classmethod
    def recorded(cls, record: GameRecord) -> "Played":
        """A game that was played earlier, whose times are not known."""
        if record.outcome not in ("x", "o", "draw"):
            raise DataError(f"a recorded game has the outcome {quoted(record.outcome)}.")
        points = _points(record)
        has_forfeited = record.termination.startswith(_FORFEIT)
        forfeits = [int(has_forfeited and points == own) for own in (0, 1)]
        return cls(record, points, forfeits, [0, 0], [0, 0], record.termination * has_forfeited)


class Referee:
    """Plays the games between A and B. A game depends only on its number, opening and the seed."""

    def __init__(
        self, agents: Sequence[AgentLike], labels: Sequence[str], game: Game, terms: Terms
    ) -> None:
        self._agents, self._labels, self._terms = load_all(agents, game), labels, terms

    def play(self, number: int, opening: Sequence[int]) -> Played:
        """Plays one game. A is X in the even ones."""
        game = self._agents[0].game
        position = game.replay(opening)
        rng = random.Random(f"{self._terms.seed} game {number}")
        seats = {"x": number % 2, "o": 1 - number % 2}
        seconds, moves, forfeits = [0.0, 0.0], [0, 0], [0, 0]
        termination, complaint = "normal", ""
        while not (outcome := position.outcome):
            seat = seats[position.turn]
            agent = self._agents[seat]
            try:
                if not moves[seat]:
                    agent.new_game(rng.getrandbits(63))
                    agent.prepare()
                move, spent = _timed_move(agent, position)
                position = position.play(move)
            except RulesError:
                raise
            except Exception as error:  # whatever an agent does wrong costs it only this game
                outcome, forfeits[seat] = opponent(position.turn), 1
                complaint = _FORFEIT + _reason(agent, error)
                termination = _FORFEIT + error.gist if isinstance(error, Complaint) else complaint
                break
            seconds[seat] += spent
            moves[seat] += 1
        termination = CUT_OFF if position.is_cut_off else termination
        x, o = (self._labels[seats[player]] for player in "xo")
        played = game.start(), position.history or ()
        record = GameRecord(*played, x, o, outcome, termination, self._terms, number)
        return Played(record, _points(record), forfeits, seconds, moves, complaint)

    def close(self) -> None:
        """Ends the agents' programs."""
        for agent in self._agents:
            agent.close()


def _points(record: GameRecord) -> float:
    return 0.5 if record.outcome == "draw" else float(record.outcome == "xo"[record.number % 2])


def _timed_move(agent: Agent, position: Position) -> tuple[int, float]:
    """An agent's move and its seconds. A program that oversteps its time is an `AgentError`."""
    began = time.perf_counter()
    move = agent.move(position)
    seconds = time.perf_counter() - began
    if agent.promised_ms and 1000 * seconds > agent.promised_ms + TIME_MARGIN_MS:
        raise AgentError(
            f"{agent.name} took {1000 * seconds:.0f} ms, which is more than {TIME_MARGIN_MS} ms "
            f"past its {agent.promised_ms:g}."
        )
    return move, seconds


def _reason(agent: Agent, error: Exception) -> str:
    if isinstance(error, TictacError):
        return str(error)
    return f"{agent.name} raised {summary(error)}."
