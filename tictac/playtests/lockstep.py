"""Many games in step between networks, with the luck of each roll and the course of each game.

A referee asks an agent for one move at a time. Here a network judges the positions of all the games
in one batch, and each position only once, which is several times as quick.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from tictac.core.game import Game, Position, per_game
from tictac.core.scoring import TIE
from tictac.core.survey import survey
from tictac.engine.tree import Forest
from tictac.search.forest import MOST_ROLLS

ALLOWANCE = 0.1
"""How much value a player may give up in one game so that games differ, in units of `stakes`.

With two seats, that is five percentage points of its chance to win.
"""

_ROLLS_THAT_VARY = 4  # with this many rolls in a game, the dice make the games differ by themselves
_NODES_AT_ONCE, _MOST_REMEMBERED, _MOST_GAMES = 500_000, 100_000, 512
_HORIZON = 30  # a `max_plies` that is more plies away than this does not affect a search


class Choice(NamedTuple):
    """What a search makes of a position's moves."""

    moves: list[int]
    values: np.ndarray
    """The final return that each seat can expect after each: `[moves, players]`."""
    costs: list[float]
    """How much worse each is than the best. To give up a proof, or lose sooner, is infinite."""
    best: int
    """The index of the best move in `moves`."""


class Player:
    """A network with a budget of nodes. It remembers its searches, so it always judges alike."""

    def __init__(self, forest: Forest, nodes: int) -> None:
        self._forest, self._nodes, self._game = forest, nodes, forest.simulator.game
        self._known: dict[object, Choice] = {}

    def choices(self, positions: Sequence[Position]) -> list[Choice]:
        """Searches some positions in which a player chooses."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        end = self._game.rules.max_plies
        keys = [(each.state, min(end - each.plies, _HORIZON)) for each in positions]
        new = {key: at for key, at in zip(keys, positions, strict=True) if key not in self._known}
        size = max(1, _NODES_AT_ONCE // (self._nodes + int(survey(self._game).branching)))
        while batch := list(islice(new, size)):
            self._known.update(zip(batch, self._search(list(map(new.pop, batch))), strict=True))
        return [self._known[key] for key in keys]

    def values(self, positions: Sequence[Position]) -> np.ndarray:
        """The final return that each seat can expect in any positions: `[positions, players]`."""
        values = np.zeros((len(positions), len(self._game.players)))
        rolls, turns = [], []
        for at, position in enumerate(positions):
            if position.ending:
                values[at] = position.returns
            elif position.chances():
                rolls.append(at)
            else:
                turns.append(at)
        if rolls:
            batch = self._forest.simulator.batch([positions[at] for at in rolls])
            values[rolls] = self._forest.estimates(batch)
        for at, choice in zip(turns, self.choices([positions[at] for at in turns]), strict=True):
            values[at] = choice.values[choice.best]
        return values

    def _search(self, positions: list[Position]) -> Iterator[Choice]:
        forest, roots = self._forest, np.arange(len(positions))
        forest.plant(forest.simulator.batch(positions))
        forest.grow(self._nodes)
        (children, origins), moves = forest.children(roots), forest.first_moves().tolist()
        nodes, values = forest.nodes[children], forest.values(children)
        own = values[np.arange(len(children)), forest.roots.seats[origins]]
        # A proved win or loss is the equal only of another that takes as long.
        is_decided = nodes["is_proved"] & (own != 0) & (not self._game.has_returns)
        rank = np.where(is_decided, np.sign(own) * (1 + nodes["plies"].astype(int)), 0)
        best = np.searchsorted(children, forest.choose(roots))
        costs = np.where(rank == rank[best][origins], np.abs(own[best][origins] - own), np.inf)
        ends = np.searchsorted(origins, np.arange(len(roots) + 1)).tolist()
        for first, last, top in zip(ends, ends[1:], best.tolist(), strict=False):
            part = slice(first, last)
            yield Choice(moves[part], values[part], costs[part].tolist(), top - first)


Seating: TypeAlias = Sequence[Player | None]
"""Who has each seat. None plays at random."""


class Playout:
    """One game, with what has been noted of it."""

    def __init__(self, number: int, start: Position, seating: Seating, allowance: float) -> None:
        self.number, self.position, self.seating = number, start, seating
        self.allowances = [allowance] * len(seating)
        self.luck = np.zeros(len(seating))
        """How much more each seat has had from the rolls than it could expect."""
        self.prospects: list[np.ndarray] = []
        """After each ply, the final return that each seat could expect."""
        self.offers: list[list[int]] = []
        """The legal moves of each turn."""
        self.chosen: set[int] = set()
        """The moves that were made."""
        self.rolls: set[int] = set()
        """The rolls that were on offer."""

    def play(self, move: int, values: np.ndarray | None = None) -> None:
        """Makes a move or a roll. If nobody has valued it, the prospects stay as they were."""
        self.position = self.position.after(move)
        if values is None:
            values = self.prospects[-1] if self.prospects else np.zeros(len(self.seating))
        self.prospects.append(values)


@per_game
def stakes(game: Game) -> float:
    """How far a seat's return tends to be from the table's mean. A plain win or loss has 1."""
    returns = np.array([positions[-1].returns for positions in survey(game).games])
    return (game.has_returns and float(np.sqrt(returns.var(axis=1).mean()))) or 1.0


def play_out(
    game: Game, seatings: Iterable[Seating], judge: Player, width: int, rng: random.Random
) -> Iterator[Playout]:
    """Plays a game for each seating, and yields it when it ends. The `judge` values the rolls.

    At first `width` games go on at once, and more as they end.
    """
    sample, start = survey(game), game.start()
    rolls = (len(sample.positions) - len(sample.decisions)) / len(sample.games)
    varies = rolls < _ROLLS_THAT_VARY and len(game.players) > 1
    allowance = ALLOWANCE * stakes(game) * varies
    waiting = (Playout(at, start, seating, allowance) for at, seating in enumerate(seatings))
    going: list[Playout] = []
    ended = 0
    while going := [*going, *islice(waiting, min(width + ended // 2, _MOST_GAMES) - len(going))]:
        _roll([each for each in going if each.position.chances()], judge, rng)
        _move([e for e in going if not (e.position.ending or e.position.chances())], rng)
        over = [each for each in going if each.position.ending]
        going, ended = [each for each in going if not each.position.ending], ended + len(over)
        yield from over


def _roll(playouts: list[Playout], judge: Player, rng: random.Random) -> None:
    """A roll's luck is its value less the mean of all that could have come, as in GNU Backgammon.

    So its expectation is 0, however wrong the judge may be.
    """
    offers = []
    for playout in playouts:
        chances = playout.position.chances() or {}
        playout.rolls.update(chances)
        rolls, odds = list(chances), list(chances.values())
        if len(rolls) > MOST_ROLLS:
            rolls, odds = rng.choices(rolls, odds, k=MOST_ROLLS), [1 / MOST_ROLLS] * MOST_ROLLS
        offers.append((playout, rolls, odds))
    values = judge.values([each.position.after(r) for each, rolls, _ in offers for r in rolls])
    for playout, rolls, odds in offers:
        own, values = values[: len(rolls)], values[len(rolls) :]
        [at] = rng.choices(range(len(rolls)), odds)
        playout.luck += own[at] - odds @ own
        playout.play(rolls[at], own[at])


def _move(playouts: list[Playout], rng: random.Random) -> None:
    """Moves in each game. A player picks at random among the moves that its allowance covers."""
    thinking = defaultdict(list)
    for playout in playouts:
        playout.offers.append(legal := playout.position.legal_moves())
        if len(legal) > 1 and (player := playout.seating[playout.position.seat]):
            thinking[player].append(playout)
        else:
            playout.chosen.add(move := rng.choice(legal))
            playout.play(move)
    for player, games in thinking.items():
        choices = player.choices([each.position for each in games])
        for playout, (moves, values, costs, _) in zip(games, choices, strict=True):
            seat, left = playout.position.seat, playout.allowances
            at = rng.choice([at for at, cost in enumerate(costs) if cost <= left[seat] + TIE])
            left[seat] = max(left[seat] - costs[at], 0)
            playout.chosen.add(moves[at])
            playout.play(moves[at], values[at])
