"""Small games whose balance is known, and playtests of them that need no training."""

import numpy as np

import tictac
from tictac.core import enumeration, solver
from tictac.core.scoring import Output
from tictac.playtests import exact
from tictac.playtests.measures import Measures
from tictac.playtests.sessions import Terms, play
from tictac.playtests.variants import Variant
from tictac.search.forest import forest_for
from tictac.search.scores import Evaluator


class Nim(tictac.Rules):
    """Take one to three stones, and whoever takes the last one wins. A fourth move gives up.

    The second player wins if the heap is a multiple of four. The fifth move is never legal.
    """

    name, move_count = "nim", 5

    def __init__(self, heap=10):
        self.heap = heap

    def start(self):
        return self.heap, 0

    def turn(self, state):
        return self.players[state[1]]

    def legal_moves(self, state):
        return [*range(min(3, state[0])), 3]

    def play(self, state, move):
        return (0, state[1]) if move == 3 else (state[0] - move - 1, 1 - state[1])

    def outcome(self, state):
        return None if state[0] else self.players[1 - state[1]]

    def planes(self, state):
        return np.arange(self.heap + 1) == state[0]

    def move_name(self, move):
        return ("1", "2", "3", "resign", "pass")[move]


class Coins(tictac.Rules):
    """Each player picks one of their own coins, and then all are tossed. Heads beats tails.

    It is fair, but a network has to learn each seat's coins apart. With one kind it is all luck.
    """

    name = "coins"

    def __init__(self, odds=(0.5, 0.5), seats=2):
        self.odds, self.players, self.move_count = odds, ("a", "b", "c")[:seats], len(odds) + 2

    def start(self):
        return ()

    def turn(self, state):
        return self.players[len(state) % len(self.players)]

    def chances(self, state):
        if len(state) >= len(self.players):
            heads = self.odds[state[-len(self.players)] - 2]
            return {0: 1 - heads, 1: heads}
        return None

    def legal_moves(self, state):
        return range(2, self.move_count)

    def play(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return "over" if len(state) == 2 * len(self.players) else None

    def returns(self, state):
        seats = len(self.players)
        return (*state[seats:], *[0] * seats)[:seats]

    def planes(self, state):
        moves = (*state, *[-1] * (2 * len(self.players) - len(state)))
        picks = (np.array(moves)[:, None] == np.arange(self.move_count)).ravel()
        return np.r_[picks, np.arange(len(self.players)) == len(state) % len(self.players)]


def forest(game, predict):
    return forest_for(Evaluator.of(game, predict, Output.VALUE))


def guessing(game, seed, size=0.1):
    """A network that has learned nothing, and has quirks of its own."""
    shape = np.prod(game.plane_shape), game.value_count
    weights = np.random.default_rng(seed).normal(0, size, shape)
    return forest(game, lambda planes: planes.reshape(len(planes), -1) @ weights)


def knowing(game):
    """A network that has the exact values, in a game whose planes tell the positions apart."""
    enumeration.enumerate_from.cache_clear()  # to compare two games takes longer than to solve one
    enumeration._is_plainly_larger.cache_clear()
    graph, values = enumeration.enumerate_from(game.start()), {}
    for position, planes in zip(graph.positions, game.planes(graph.positions), strict=True):
        moves, chances = solver.solve_moves(position), position.chances()
        chances = chances or {max(moves, key=lambda move: moves[move].score): 1}
        final = sum(odds * np.array(moves[move].returns) for move, odds in chances.items())
        rest = np.roll(final - position.returns, -position.seat)
        values[planes.tobytes()] = rest[: game.value_count]
    return forest(game, lambda planes: np.array([values[each.tobytes()] for each in planes]))


def notes_of(game, trained, halfway=None, games=60, nodes=10, seed=0):
    return play(game, trained, halfway or trained, Terms(nodes, games, 0, seed))


def measured(game, notes, is_solved=False):
    return Measures(Variant({}, game), notes, exact.solve(game) if is_solved else None)


def playtested(rules, network=knowing, halfway=None, is_solved=False, **terms):
    """The measures of four players with one network."""
    game = tictac.game(rules)
    networks = network(game), halfway and halfway(game)
    notes = [notes_of(game, *networks, seed=seed, **terms) for seed in range(4)]
    return measured(game, notes, is_solved)
