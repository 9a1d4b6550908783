"""Random openings, which make the games of a match differ."""

import random
from collections.abc import Iterator, Sequence
from itertools import count

from tictac import checks
from tictac.agents.base import Agent
from tictac.arena.tally import MoveLists
from tictac.errors import SettingError
from tictac.core.game import Game, Position

_ATTEMPTS = 1000
_ATTEMPTS_AT_A_NEW_ONE = 20
_PROBES = 20


def random_opening(game: Game, plies: int, dice: random.Random) -> Position:
    """A position after random moves, in which the game is not yet over."""
    for _ in range(_ATTEMPTS):
        position = game.start()
        while position.plies < plies and not position.outcome:
            position = position.play(dice.choice(position.legal_moves()))
        if not position.outcome:
            return position
    raise SettingError(f"openings of {plies} random moves leave no game of {game} to play.")


def varied_openings(game: Game, plies: int, seed: int) -> Iterator[tuple[int, ...]]:
    """The moves of one opening after another. One recurs only when new ones have grown scarce."""
    seen, attempts = MoveLists(), _ATTEMPTS_AT_A_NEW_ONE
    for number in count():
        dice = random.Random(f"{seed} {number}")
        for _ in range(attempts):
            moves = random_opening(game, plies, dice).history or ()
            if seen.add(moves):
                break
        else:
            attempts = max(1, attempts - 1)
        yield moves


def opening_plies(agents: Sequence[Agent], asked: int | None, games: int) -> int:
    """The length of these agents' openings: as asked, or else enough for every pair of games."""
    game = agents[0].game
    if asked is not None:
        asked = checks.whole_number("openings", asked, 0, game.cell_count - 1)
    for agent in agents:
        if agent._needs_empty_board:
            if asked:
                raise SettingError(f"openings must be 0: {agent.name} cannot be given a position.")
            return 0
    return _plies_for(game, games) if asked is None else asked


def _plies_for(game: Game, games: int) -> int:
    """The fewest plies that give each pair an opening of its own, but at most half a game.

    The number of openings is Knuth's estimate: the product of the choices along a random game.
    """
    dice, needs, lengths = random.Random(0), [], []
    for _ in range(_PROBES):
        position, openings, plies = game.start(), 1, 0
        while not position.outcome:
            if openings < 0.6 * games:
                openings, plies = openings * len(position.legal_moves()), plies + 1
            position = position.play(dice.choice(position.legal_moves()))
        needs.append(plies)
        lengths.append(position.plies)
    enough, half_a_game = sorted(needs)[_PROBES // 2], sum(lengths) // (2 * _PROBES)
    return min(max(enough, game.opening_plies), half_a_game)
