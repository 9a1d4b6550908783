"""Playing one game of a match, here or in a worker process."""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from tictac.agents.base import Agent
from tictac.agents.loading import AgentLike, load_all
from tictac.agents.secrets import Complaint
from tictac.core.dynamics import DRAW, Ending, Returns, shares_of_the_win
from tictac.core.game import Game, Position
from tictac.store.records import GameRecord, Place, Terms
from tictac.support.errors import AgentError, DataError, RulesError, TictacError, quoted, summary

CUT_OFF, _FORFEIT = "max_plies", "forfeit: "
TIME_MARGIN_MS = 200
"""How far past its `ms` a program may answer, which allows for pipes and a busy machine."""


def round_size(game: Game) -> int:
    """How many games share an opening and rolls: one for each seat, or two in a game for one."""
    return max(len(game.players), 2)


def seating(game: Game, number: int) -> list[int]:
    """Who has each seat in a game of a match: 0 is A, and 1 is B."""
    return [int(seat != number % round_size(game)) for seat in range(len(game.players))]


class Played(NamedTuple):
    """A finished game. `shares`, `returns`, `seconds` and `moves` have a figure for each seat."""

    record: GameRecord
    shares: Returns
    """Each seat's share of the win."""
    returns: Returns
    seconds: list[float]
    moves: list[int]
    """How many moves each seat made in its `seconds`."""
    forfeiter: int | None
    """The seat that failed to move, if one did."""
    complaint: str
    """Why it forfeited. This may say more than the record does."""

    @classmethod
    def recorded(cls, record: GameRecord) -> "Played":
        """A game that was played earlier, whose times are not known."""
        last = record.positions()[-1]
        (outcome, returns, _), shares = _result(last, record.place.number)
        if record.outcome != outcome or not (last.ending or _FORFEIT in record.termination):
            raise DataError(f"the moves of a recorded game do not end in {quoted(record.outcome)}.")
        forfeit = (None, "") if last.ending else (last.seat, record.termination)
        return cls(record, shares, returns, [0] * len(shares), [0] * len(shares), *forfeit)


class Referee:
    """Plays the games between A and B. A game depends only on its number, opening and the seed."""

    def __init__(
        self, agents: Sequence[AgentLike], labels: Sequence[str], game: Game, terms: Terms
    ) -> None:
        self._agents, self._labels, self._terms = load_all(agents, game), labels, terms

    def play(self, number: int, opening: Sequence[int]) -> Played:
        """Plays one game. Each seat has its own stream of rolls, the same throughout a round."""
        game, seed = self._agents[0].game, self._terms.seed
        position, seats = game.replay(opening), seating(game, number)
        agent_seeds, unseeded = random.Random(f"{seed} game {number}"), {0, 1}
        deal = number // round_size(game)
        dice = [random.Random(f"{seed} rolls {deal} {seat}") for seat in range(len(seats))]
        seconds, moves = [0.0] * len(seats), [0] * len(seats)
        termination, forfeiter, complaint = "normal", None, ""
        while not position.ending:
            seat = position.seat
            if position.chances():
                position = position.after(position.random_move(dice[seat]))
                continue
            agent = self._agents[seats[seat]]
            try:
                if seats[seat] in unseeded:
                    unseeded.remove(seats[seat])
                    agent.new_game(agent_seeds.getrandbits(63))
                    agent.prepare()
                move, spent = _timed_move(agent, position)
                position = position.play(move)
            except RulesError:
                raise
            except Exception as error:  # whatever an agent does wrong costs it only this game
                forfeiter, complaint = seat, _FORFEIT + _reason(agent, error)
                termination = _FORFEIT + error.gist if isinstance(error, Complaint) else complaint
                break
            seconds[seat] += spent
            moves[seat] += 1
        (outcome, returns, is_cut_off), shares = _result(position, number)
        record = GameRecord(
            game.start(),
            position.history or (),
            tuple(self._labels[agent] for agent in seats),
            outcome,
            CUT_OFF if is_cut_off else termination,
            returns,
            Place(self._terms, number, tuple(self._labels)),
        )
        return Played(record, shares, returns, seconds, moves, forfeiter, complaint)

    def close(self) -> None:
        """Ends the agents' programs."""
        for agent in self._agents:
            agent.close()


def _result(last: Position, number: int) -> tuple[Ending, Returns]:
    """The ending and each seat's share of the win. An unfinished game is its mover's forfeit.

    The other agent's seats then share the win. Scores stay as they stand, but a forfeit is no
    escape: the forfeiter also loses whatever random play would go on to lose.
    """
    game = last.game
    if last.ending:
        return last.ending, shares_of_the_win(last.ending, game.players)
    seats = seating(game, number)
    wins = [agent != seats[last.seat] for agent in seats]
    shares = tuple(each / max(sum(wins), 1) for each in wins)
    if game.has_returns:
        end, rng = last, random.Random(0)
        while not end.ending:
            end = end.after(end.random_move(rng))
        scores = zip(wins, last.returns, end.returns, strict=True)
        returns = tuple(now if has_won else min(now, then) for has_won, now, then in scores)
    else:
        returns = tuple(return_for(share, game) for share in shares)
    return Ending(game.players[wins.index(True)] if sum(wins) == 1 else DRAW, returns), shares


def return_for(share: float, game: Game) -> float:
    """What a share of the win is worth, in a game that has no `returns`."""
    others = len(game.players) - 1
    return share - (1 - share) / others if others else share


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
