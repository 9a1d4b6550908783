"""Quick games between snapshots of a run, many at a time."""

import time
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from tictac.core.survey import survey
from tictac.engine.simulator import GOES_ON, Batch, Simulator
from tictac.engine.tree import Forest

Mover: TypeAlias = Callable[[Batch], Batch]
"""From unfinished positions to those after a move in each."""

_OPENING_PLIES = 4


def searching(forest: Forest, nodes: int) -> Mover:
    """A network as a mover. At one node it looks one move ahead."""

    def move(positions: Batch) -> Batch:
        forest.plant(positions)
        forest.grow(nodes)
        return forest.after(forest.choose(np.arange(len(positions.plies))))

    return move


def at_random(simulator: Simulator, rng: np.random.Generator, is_greedy: bool = False) -> Mover:
    """The agents `random` and `greedy`. Either also rolls the dice."""

    def move(positions: Batch) -> Batch:
        successors = simulator.successors(positions, 1, rng)
        after, origins = successors.after, successors.origins
        scores = rng.random(len(origins))
        if is_greedy:
            gains = after.returns[np.arange(len(origins)), positions.seats[origins]]
            gains = gains if simulator.game.has_returns else gains > 0
            scores += (
                np.greater(successors.captures, 0) + 2 * np.unique(gains, return_inverse=True)[1]
            )
        return successors.best(scores)

    return move


def duel(
    simulator: Simulator,
    movers: Sequence[Mover],
    rounds: int,
    rng: np.random.Generator,
    deadline: float,
) -> np.ndarray:
    """The first mover takes each seat in turn, and the second has the others.

    The games of a round share an opening. Returns the first one's share of each win, or alone its
    return: `[rounds, players]`, without the rounds that the `deadline` has left unfinished.
    """
    game, chance = simulator.game, at_random(simulator, rng)
    players = len(game.players)
    positions = _openings(simulator, rounds, rng).take(np.arange(rounds).repeat(players))
    own_seats = np.arange(rounds * players) % players
    while (positions.ends == GOES_ON).any() and time.monotonic() < deadline:
        for turn, move in enumerate([*movers, chance]):
            whose = np.where(positions.rolls > 0, len(movers), positions.seats != own_seats)
            if len(rows := np.flatnonzero((whose == turn) & (positions.ends == GOES_ON))):
                positions.put(rows, move(positions.take(rows)))
    leads = positions.returns == positions.returns.max(axis=1, keepdims=True)
    points = leads / leads.sum(axis=1, keepdims=True) if players > 1 else positions.returns
    is_finished = (positions.ends != GOES_ON).reshape(rounds, players).all(axis=1)
    if players == 1 and not is_finished.all():  # the short games alone would say too little
        return np.zeros((0, 1))
    return points[np.arange(len(points)), own_seats].reshape(rounds, players)[is_finished]


def _openings(simulator: Simulator, count: int, rng: np.random.Generator) -> Batch:
    """A few random moves that end no game, unless luck makes the games differ by itself."""
    game = simulator.game
    positions = simulator.batch([game.start()]).take(np.zeros(count, int))
    varies = game.has_chance or len(game.players) == 1
    for _ in range(0 if varies else min(_OPENING_PLIES, int(survey(game).length / 3))):
        successors = simulator.successors(positions, 1, rng)
        goes_on = successors.after.ends == GOES_ON
        after = successors.best(rng.random(len(goes_on)) + goes_on)
        rows = np.flatnonzero(after.ends == GOES_ON)
        positions.put(rows, after.take(rows))
    return positions
