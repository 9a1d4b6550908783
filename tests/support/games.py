"""Tiny games, each of which shows one thing that can go wrong."""

import numpy as np

import tictac
from tictac.games.shared.marks import opponent


class Table(tictac.Rules):
    """A game written out: each state has its player and where its moves lead, or its outcome."""

    name, move_count = "table", 2

    def __init__(self, **states):
        self.states = states

    def start(self):
        return "start"

    def turn(self, state):
        return self.states[state][0] if state in self.states else "x"

    def legal_moves(self, state):
        return range(len(self.states[state]) - 1)

    def play(self, state, move):
        return self.states[state][1 + move]

    def outcome(self, state):
        return None if state in self.states else state

    def planes(self, state):
        return [state == each for each in self.states]


def extra_turn():
    """X wins only by moving twice."""
    return Table(
        start=("x", "theirs", "again"),
        theirs=("o", "o", "x"),
        again=("x", "last", "o"),
        last=("o", "x"),
    )


def loop():
    """Whoever leaves the loop loses."""
    return Table(start=("x", "back", "o"), back=("o", "start", "x"))


class Drop(tictac.Rules):
    """Connect Four in small: three in a row or column on four by four, where marks fall."""

    name, move_count = "drop", 4

    def start(self):
        return ("",) * 4

    def turn(self, state):
        return "xo"[len("".join(state)) % 2]

    def legal_moves(self, state):
        return [move for move in range(4) if len(state[move]) < 4]

    def play(self, state, move):
        return (*state[:move], state[move] + self.turn(state), *state[move + 1 :])

    def outcome(self, state):
        lines = " ".join([*state, *self.board(state)])
        return next((mark for mark in "xo" if mark * 3 in lines), None if "." in lines else "draw")

    def board(self, state):
        return ["".join(row) for row in zip(*(each.ljust(4, ".") for each in state), strict=True)][
            ::-1
        ]

    def planes(self, state):
        cells, me = np.array(list(map(list, self.board(state)))), self.turn(state)
        return np.stack([cells == me, cells == opponent(me)], axis=-1)

    def symmetries(self, planes):
        return [(planes[:, ::-1], [3, 2, 1, 0])]


def variant(base=Drop, **methods):
    """A game with some of its methods replaced."""
    return type("Variant", (base,), methods)()


class Race(tictac.Rules):
    """Three players roll a coin of 1 or 2, and go that far or wait. No move is a cell."""

    name, move_count, players = "race", 5, ("red", "blue", "green")

    def start(self):
        return (0, 0, 0), 0, None  # places, seat, and the roll, which is 0 while it is made

    def turn(self, state):
        return self.players[state[1]]

    def chances(self, state):
        return {3: 0.5, 4: 0.5} if state[2] == 0 else None

    def legal_moves(self, state):
        return [0] if state[2] is None else [1, 2]

    def play(self, state, move):
        places, seat, roll = state
        if move not in (1, 2):
            return places, seat, max(move - 2, 0)
        moved = (*places[:seat], places[seat] + roll * (move == 1), *places[seat + 1 :])
        return moved, (seat + 1) % 3, None

    def outcome(self, state):
        return self.players[state[1] - 1] if max(state[0]) > 5 else None

    def planes(self, state):
        return [*state[0], state[1], -1 if state[2] is None else state[2]]

    def move_name(self, move):
        return ("roll", "go", "wait", "1", "2")[move]

    def board(self, state):
        here = ("".join("rbg"[s] for s in range(3) if state[0][s] == at) for at in range(8))
        return [[each or "." for each in here]]


class Tree(tictac.Rules):
    """Like `Table`, for any players. A state has its player, and then its moves as a list or its
    rolls as a dict of chances. Any other state is an outcome, or a tuple of returns.
    """

    name, move_count = "tree", 4

    def __init__(self, players, **states):
        self.players, self.states = tuple(players), states

    def start(self):
        return "start"

    def turn(self, state):
        return self.states[state][0] if state in self.states else self.players[0]

    def chances(self, state):
        ways = self.states[state][1]
        return dict(enumerate(ways.values())) if isinstance(ways, dict) else None

    def legal_moves(self, state):
        return range(len(self.states[state][1]))

    def play(self, state, move):
        return list(self.states[state][1])[move]

    def outcome(self, state):
        return None if state in self.states else state if isinstance(state, str) else "over"

    def planes(self, state):
        return [state == each for each in self.states]


class ScoredTree(Tree):
    def returns(self, state):
        return state if isinstance(state, tuple) else (0,) * len(self.players)


class Wide(tictac.Rules):
    """Each turn is one of `rolls` rolls, and then one of 20 moves. Nobody ever wins."""

    name, move_count = "wide", 20 + 100

    def __init__(self, rolls=21):
        self.dice = dict.fromkeys(range(20, 20 + rolls), 1 / rolls)

    def start(self):
        return 0, 0

    def turn(self, state):
        return "xo"[(state[0] + 1) // 2 % 2]

    def chances(self, state):
        return self.dice if state[0] % 2 else None

    def legal_moves(self, state):
        return range(20)

    def play(self, state, move):
        return state[0] + 1, (state[1] * 7 + move) % 1009

    def outcome(self, state):
        return None

    def planes(self, state):
        return [state[0] % 2, state[1] / 1009]
