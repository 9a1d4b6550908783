"""The running totals of a match. Of each game it keeps only a digest, to count distinct games."""

import bisect
import hashlib
from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tictac.arena import ratings
from tictac.arena.referee import CUT_OFF, Played, return_for, round_size, seating
from tictac.core.game import Game


def digest_of(moves: Sequence[int]) -> int:
    """Eight bytes that tell one game from another."""
    return int.from_bytes(hashlib.blake2b(array("Q", moves), digest_size=8).digest())


class MoveLists:
    """A set of move lists, which holds only a digest of each."""

    def __init__(self) -> None:
        self._digests = array("Q")

    def add(self, moves: Sequence[int]) -> bool:
        """Adds a list, and says whether it is new."""
        digest = digest_of(moves)
        place = bisect.bisect_left(self._digests, digest)
        if is_new := digest not in self._digests[place : place + 1]:
            self._digests.insert(place, digest)
        return is_new

    def __len__(self) -> int:
        return len(self._digests)


class Tally:
    """The sums of a match. Where there are two figures, they are A's and B's.

    In a game for one, A's and B's play of a deal count as one game, which the higher return wins.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._size = game, round_size(game)
        self.results: Counter[float] = Counter()
        """How many games gave A each share of the win."""
        self.seats = [Counter[float]() for _ in game.players]
        """The same for each seat."""
        self.distinct, self.cut_off = MoveLists(), 0
        self.forfeits, self.seconds, self.moves, self._returns = np.zeros((4, 2))
        self._rounds = ratings.round_counts([], self._size)
        self._sums, self._squares = np.zeros((2, 2))  # of the mean returns of whole rounds
        self._points: list[float] = []  # of the round that is under way

    def add(self, *plays: Played) -> None:
        """Counts the next game."""
        returns = np.zeros(2)
        for number, played in enumerate(plays, start=len(plays) * self.games):
            agents = seating(self._game, number)
            self.cut_off += played.record.termination == CUT_OFF
            for seat, agent in enumerate(agents):
                self.seats[seat][played.shares[seat]] += 1
                self.forfeits[agent] += played.forfeiter == seat
                self.seconds[agent] += played.seconds[seat]
                self.moves[agent] += played.moves[seat]
                returns[agent] += played.returns[seat] / agents.count(agent)
        if len(plays) == 1:
            points = [played.shares[agents.index(0)]]
        else:
            a, b = (-np.inf if each.complaint else each.returns[0] for each in plays)
            points = [0.5 if a == b else float(a > b)] * 2
        self.distinct.add([move for played in plays for move in played.record.moves])
        self.results[points[0]] += 1
        self._returns += returns
        self._points += points
        if len(self._points) == self._size:
            self._rounds += ratings.round_counts(self._points, self._size)
            self._squares += ((self._returns - self._sums) / len(self.seats)) ** 2
            self._sums = self._returns.copy()
            self._points.clear()

    @property
    def games(self) -> int:
        """How many games have been counted."""
        return self.results.total()

    @property
    def is_round_over(self) -> bool:
        """Whether A has had every seat equally often."""
        return not self._points

    @property
    def score(self) -> float:
        """A's share of the wins."""
        return mean_share(self.results)

    def evidence(self) -> np.ndarray:
        """The `round_counts`, scaled down by the share of the games that were repeats."""
        return (self._rounds + ratings.round_counts(self._points, self._size)) * self._novelty

    def mean_returns(self) -> list[ratings.Estimate]:
        """A's and B's mean return in one seat. Without `returns`, both follow from the score."""
        game, means = self._game, (self._returns / (self.games or np.nan)).tolist()
        if len(game.players) > 1 and not game.has_returns:
            _, *ends = ratings.estimate(self.evidence(), self._size)
            (low, high), loss = (return_for(end, game) for end in ends), game.dynamics.loss
            b = ratings.Estimate(means[1], high * loss, low * loss)
            return [ratings.Estimate(means[0], low, high), b]
        rounds = max(self._rounds.sum(), 1)
        centres = self._sums / (rounds * len(game.players))
        variances = np.maximum(self._squares / rounds - centres**2, 0).tolist()
        trials = float(rounds * self._novelty)
        return [ratings.estimate_mean(*each, trials) for each in zip(means, variances, strict=True)]

    @property
    def _novelty(self) -> float:
        """The share of the games that are evidence. Without luck, a repeated game is none."""
        return 1 if self._game.has_chance else len(self.distinct) / max(self.games, 1)

    def __str__(self) -> str:
        return f"{self.games} games, {self.score:.1%}"


def mean_share(results: Counter[float]) -> float:
    """The mean of some shares of the win."""
    return sum(share * games for share, games in results.items()) / (results.total() or np.nan)


def wins_draws_losses(results: Counter[float]) -> tuple[int, int, int]:
    """Counts games by their share of the win. A win that is shared is a draw."""
    return results[1], results.total() - results[1] - results[0], results[0]
