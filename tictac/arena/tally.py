"""What a match keeps of its games: sums, and eight bytes for each game that is new."""

import bisect
import hashlib
from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tictac.arena import ratings
from tictac.arena.referee import CUT_OFF, Played


class MoveLists:
    """A set of move lists, which holds only a digest of each."""

    def __init__(self) -> None:
        self._digests = array("Q")

    def add(self, moves: Sequence[int]) -> bool:
        """Adds a list, and says whether it is new."""
        digest = int.from_bytes(hashlib.blake2b(array("Q", moves), digest_size=8).digest())
        place = bisect.bisect_left(self._digests, digest)
        if is_new := digest not in self._digests[place : place + 1]:
            self._digests.insert(place, digest)
        return is_new

    def __len__(self) -> int:
        return len(self._digests)


class Tally:
    """The sums of a match. Where there are two figures, they are A's and B's."""

    def __init__(self) -> None:
        self.results: Counter[float] = Counter()
        """How many games gave A 1, 0.5 and 0 points."""
        self.outcomes: Counter[str] = Counter()
        self.distinct, self.cut_off = MoveLists(), 0
        self.forfeits, self.seconds, self.moves = np.zeros((3, 2))
        self._pairs = ratings.pair_counts([])
        self._unpaired: list[float] = []

    def add(self, played: Played) -> None:
        """Counts the next game."""
        self.results[played.points] += 1
        self.outcomes[played.record.outcome] += 1
        self.distinct.add(played.record.moves)
        self.cut_off += played.record.termination == CUT_OFF
        self.forfeits += played.forfeits
        self.seconds += played.seconds
        self.moves += played.moves
        self._unpaired.append(played.points)
        if len(self._unpaired) == 2:
            self._pairs += ratings.pair_counts(self._unpaired)
            self._unpaired.clear()

    @property
    def games(self) -> int:
        """How many games have been counted."""
        return self.results.total()

    @property
    def score(self) -> float:
        """A's share of the points."""
        return (self.results[1] + self.results[0.5] / 2) / self.games if self.games else np.nan

    def evidence(self) -> np.ndarray:
        """The `pair_counts`, scaled down to the distinct games: a repeat shows nothing new."""
        pairs = self._pairs + ratings.pair_counts(self._unpaired)
        return pairs * len(self.distinct) / max(self.games, 1)

    def __str__(self) -> str:
        return f"{self.games} games, {self.score:.1%}"
