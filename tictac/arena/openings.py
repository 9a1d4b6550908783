"""Random openings, which make the games of a match differ in a game without luck."""

import math
import operator
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice
from statistics import median_high

from tictac.agents.base import Agent
from tictac.arena.referee import round_size
from tictac.arena.tally import MoveLists
from tictac.core import solver
from tictac.core.game import Game, Position
from tictac.core.survey import survey
from tictac.support import checks
from tictac.support.errors import SettingError

_ATTEMPTS = 1000
_ATTEMPTS_AT_A_NEW_ONE = 20
_SHARE_OF_FAIR = 0.3  # roughly, of the random openings of a solved game


def random_opening(game: Game, moves: int, rng: random.Random) -> Position:
    """An unfinished game, after players have chosen this many random moves. Rolls do not count."""
    for _ in range(_ATTEMPTS):
        position, chosen = game.start(), 0
        while chosen < moves and not position.outcome:
            chosen += not position.chances()
            position = position.after(position.random_move(rng))
        if not position.outcome:
            return position
    raise SettingError(f"openings of {moves} random moves leave no game of {game} to play.")


def varied_openings(game: Game, plies: int, seed: int, fair: bool) -> Iterator[tuple[int, ...]]:
    """Yields the moves of one opening after another, and repeats one only if new ones are scarce.

    A `fair` one keeps the game's value, so that a perfect player loses nothing by it. In a game
    with luck they may repeat freely, since preferring new ones would bias the rolls.
    """
    seen, attempts = MoveLists(), _ATTEMPTS_AT_A_NEW_ONE
    for number in count():
        rng = random.Random(f"{seed} {number}")
        drawn = (random_opening(game, plies, rng) for _ in count())
        for opening in islice((each for each in drawn if not fair or _is_fair(each)), attempts):
            if game.has_chance or seen.add(opening.retrace()):
                break
        else:
            attempts = max(1, attempts - 1)
        yield opening.retrace()


def opening_plies(agents: Sequence[Agent], asked: int | None, games: int) -> int:
    """The length of these agents' openings: as asked, or else enough for every round.

    They are needless where there is luck, and would only spoil the score of a game for one.
    """
    game = agents[0].game
    if asked is not None:
        asked = checks.whole_number("openings", asked, 0, game.rules.max_plies - 1)
    for agent in agents:
        if agent.needs_whole_games:
            if asked:
                raise SettingError(f"openings must be 0: {agent.name} cannot be given a position.")
            return 0
    if asked is None and not game.has_chance and len(game.players) > 1:
        return _plies_for(game, games / round_size(game))
    return asked or 0


def _is_fair(opening: Position) -> bool:
    start = opening.game.start()
    best = max(solver.solve_moves(opening).values(), key=operator.attrgetter("score"))
    return best.returns[start.seat] == solver.value(start)


def _plies_for(game: Game, rounds: float) -> int:
    """The fewest plies that give each round an opening of its own, but at most half a game.

    The number of openings is Knuth's estimate: the product of the choices along a random game.
    """
    wanted = 1.2 * rounds / (_SHARE_OF_FAIR if game.parts.is_solved else 1)
    needs = []
    for positions in survey(game).games:
        openings = accumulate((len(each.legal_moves()) for each in positions[:-1]), operator.mul)
        needs.append(1 + sum(number < wanted for number in openings))
    enough, length = median_high(needs), survey(game).length
    return min(max(enough, game.parts.opening_plies), round(length / 2), math.ceil(length) - 1)
