"""A game whose board is no grid, and whose pieces move.

tictac web --game py:examples/nine_mens_morris.py:Morris
tictac train td --game py:examples/nine_mens_morris.py:Morris --minutes 5 --out runs/morris
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

import tictac

NAMES = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1".split()  # noqa: SIM905
BY_FILE = sorted(range(24), key=NAMES.__getitem__)
MILLS = [list(points[at : at + 3]) for points in (range(24), BY_FILE) for at in range(0, 24, 3)]
EDGES = [edge for mill in MILLS for edge in pairwise(mill)]
BESIDE = [[a + b - point for a, b in EDGES if point in (a, b)] for point in range(24)]
TAKE, STEP = 24, 48  # the moves below 24 place a man, the next 24 take one, and the rest move one


class State(NamedTuple):
    men: str
    in_hand: tuple[int, ...]
    seat: int
    is_taking: bool


def in_a_mill(men: str, point: int) -> bool:
    return any(len({men[each] for each in mill}) == 1 for mill in MILLS if point in mill)


class Morris(tictac.Rules):
    """Take turns to place your nine men, and then to move one along a line. With only three men
    left, you may move to any free point.

    Three men on a line are a mill. When you make one, take a man from your opponent, and from a
    mill only if there is no other. Whoever has two men left, or cannot move, loses.
    """

    name, players = "nine men's morris", ("white", "black")
    move_count, max_plies = STEP + 24 * 24, 200
    points = tuple((ord(name[0]), -int(name[1])) for name in NAMES)
    edges = EDGES

    def start(self) -> State:
        return State("." * 24, (9, 9), 0, False)

    def turn(self, state: State) -> str:
        return self.players[state.seat]

    def legal_moves(self, state: State) -> list[int]:
        free, mine, theirs = (
            [point for point, man in enumerate(state.men) if man == wanted]
            for wanted in (".wb", ".bw")[state.seat]
        )
        if state.is_taking:
            loose = [point for point in theirs if not in_a_mill(state.men, point)]
            return [TAKE + point for point in loose or theirs]
        if state.in_hand[state.seat]:
            return free
        flies = len(mine) == 3
        return [STEP + 24 * a + b for a in mine for b in free if flies or b in BESIDE[a]]

    def play(self, state: State, move: int) -> State:
        men, in_hand, point = list(state.men), list(state.in_hand), move % 24
        men[point] = "." if state.is_taking else "wb"[state.seat]
        if move < TAKE:
            in_hand[state.seat] -= 1
        elif move >= STEP:
            men[(move - STEP) // 24] = "."
        takes = not state.is_taking and in_a_mill("".join(men), point) and "bw"[state.seat] in men
        return State("".join(men), tuple(in_hand), state.seat ^ (not takes), takes)

    def outcome(self, state: State) -> str | None:
        left = state.men.count("wb"[state.seat]) + state.in_hand[state.seat]
        return None if left > 2 and self.legal_moves(state) else self.players[1 - state.seat]

    def planes(self, state: State) -> np.ndarray:
        """My men, theirs, those that each of us has in hand, and whether I am to take one."""
        men = [[man == wanted for man in state.men] for wanted in ("wb", "bw")[state.seat]]
        in_hand = state.in_hand[state.seat] / 9, state.in_hand[1 - state.seat] / 9
        return np.array([*men[0], *men[1], *in_hand, state.is_taking])

    def move_name(self, move: int) -> str:
        if move < STEP:
            return "x" * (move >= TAKE) + NAMES[move % 24]
        return f"{NAMES[(move - STEP) // 24]}-{NAMES[move % 24]}"

    def board(self, state: State) -> list[str]:
        return [state.men]

    def move_cells(self, state: State, move: int) -> tuple[int, ...]:
        return (move % 24,) if move < STEP else divmod(move - STEP, 24)

    def caption(self, state: State) -> str | None:
        if state.is_taking:
            return "A mill! Take one of the other side's men."
        return "In hand: White {}, Black {}".format(*state.in_hand) if any(state.in_hand) else None
