"""What random games show of a game: how wide it is, how long, and how slow."""

import inspect
import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from tictac.core.game import Game, per_game
from tictac.core.position import Position

_PLIES = 2000
_MOST_GAMES = 100
_SECONDS, _FEWEST_PLIES = 1.0, 20
_TEMPERATURES, _FEW_CHOICES = (0.35, 0.2, 0.1, 0.05), 4  # for a player with so few in a game
_SAMPLED_CHOICES = 200


def random_play(game: Game, rng: random.Random) -> Iterator[Position]:
    """The positions of one random game, with the finished one last."""
    position = game.start()
    while not position.outcome:
        yield position
        position = position.after(position.random_move(rng))
    yield position


def random_games(game: Game, seed: int = 0) -> Iterator[list[Position]]:
    """One seeded random game after another, each as its positions."""
    rng = random.Random(seed)
    return (list(random_play(game, rng)) for _ in count())


@dataclass(frozen=True)
class Survey:
    """Some random games. The last one may be unfinished."""

    game: Game
    games: list[list[Position]]
    seconds_per_ply: float

    @cached_property
    def positions(self) -> list[Position]:
        """All the positions in which a move or a roll was made."""
        return [position for game in self.games for position in game[:-1]]

    @cached_property
    def decisions(self) -> list[Position]:
        """The positions in which a player chose a move."""
        return [position for position in self.positions if not position.chances()]

    @cached_property
    def planes(self) -> np.ndarray:
        """The planes of all the `positions`."""
        return self.game.planes(self.positions)

    @property
    def length(self) -> float:
        """The mean number of plies."""
        return len(self.positions) / len(self.games)

    @cached_property
    def branching(self) -> float:
        """The mean number of moves that a player may choose from."""
        return float(np.mean([len(each.legal_moves()) for each in self.decisions] or [1]))

    def affordable(self, plies: float) -> int:
        """How often some work can be done in a second, if it costs as much as this many plies."""
        return max(1, int(1 / (plies * self.seconds_per_ply)))


@per_game
def survey(game: Game) -> Survey:
    """A few thousand plies of seeded random play, or fewer if the rules are slow."""
    return _survey(game, math.inf if game.is_built_in else _SECONDS)


def survey_fully(game: Game) -> None:
    """Replaces a game's cached `survey` by one that no clock has cut short."""
    game.findings[inspect.unwrap(survey)] = _survey(game, math.inf)


def _survey(game: Game, seconds: float) -> Survey:
    games: list[list[Position]] = []
    rng, began, plies = random.Random(0), time.monotonic(), 0
    has_time = True
    while has_time and plies < _PLIES and len(games) < _MOST_GAMES:
        games.append([])
        for position in random_play(game, rng):
            games[-1].append(position)
            plies += 1
            has_time = time.monotonic() - began < seconds
            if len(games[-1]) > _FEWEST_PLIES and (not has_time or plies > 2 * _PLIES):
                break
    return Survey(game, games, max((time.monotonic() - began) / plies, 1e-6))


@per_game
def scale_of(game: Game) -> float:
    """How large a game's returns tend to be. It is the unit of temperatures and of margins."""
    if not game.has_returns:
        return 1.0
    returns = [positions[-1].returns for positions in survey(game).games]
    return float(np.sqrt(np.mean(np.square(returns)))) or 1.0


@per_game
def temperatures_of(game: Game) -> tuple[float, ...]:
    """How carelessly levels 1 to 4 choose, in units of the game's scale.

    The more choices a game has, the less each one moves its value: by their root, as in a random
    walk. The temperatures fall alike, or the slips of a long game would add up to random play.
    """
    if game.parts.temperatures:
        return game.parts.temperatures
    games = random_games(game)  # a survey has a clock, and a seed must repeat a level's game
    choices: list[int] = []
    while len(choices) < _MOST_GAMES and sum(choices) < _SAMPLED_CHOICES:
        turns = (each for each in next(games) if not each.chances())
        choices.append(sum(len(each.legal_moves()) > 1 for each in turns))
    cooling = math.sqrt(max(np.mean(choices) / len(game.players) / _FEW_CHOICES, 1))
    return tuple(each / cooling for each in _TEMPERATURES)
