"""A game with a die, for any number of players.

tictac train td --game py:examples/pig.py:Pig --minutes 2 --out runs/pig
tictac play runs/pig,nodes=300 --game py:examples/pig.py:Pig
tictac match minimax greedy --game "py:examples/pig.py:Pig(goal=10,seats=3)"
"""

from typing import NamedTuple

import tictac

ROLL, HOLD = 0, 1
DIE = dict.fromkeys(range(2, 8), 1 / 6)  # the moves 2 to 7 are the faces 1 to 6


class State(NamedTuple):
    banked: tuple[int, ...]
    pot: int
    seat: int
    is_rolling: bool


class Pig(tictac.Rules):
    """Roll as often as you dare, and hold to bank the pot. A 1 loses the pot.
    Whoever reaches the goal first wins.
    """

    name, move_count = "pig", 8

    def __init__(self, goal: int = 100, seats: int = 2, head_start: int = 0) -> None:
        self.goal, self.players = goal, ("red", "blue", "green", "gold")[:seats]
        self.head_start = head_start  # over the player who goes just before

    def start(self) -> State:
        return State(
            tuple(self.head_start * seat for seat in range(len(self.players))), 0, 0, False
        )

    def turn(self, state: State) -> str:
        return self.players[state.seat]

    def chances(self, state: State) -> dict[int, float] | None:
        return DIE if state.is_rolling else None

    def legal_moves(self, state: State) -> list[int]:
        return [ROLL, HOLD] if state.pot else [ROLL]

    def play(self, state: State, move: int) -> State:
        banked, pot, seat, _ = state
        if move == ROLL:
            return State(banked, pot, seat, True)
        if move == HOLD:
            banked = (*banked[:seat], banked[seat] + pot, *banked[seat + 1 :])
        elif (face := move - 1) > 1:
            return State(banked, pot + face, seat, False)
        return State(banked, 0, (seat + 1) % len(banked), False)

    def outcome(self, state: State) -> str | None:
        has_won = state.banked[state.seat] + state.pot >= self.goal
        return self.players[state.seat] if has_won else None

    def planes(self, state: State) -> list[int]:
        """What each player has banked, from the mover on; the pot; and whether the die is cast."""
        banked, pot, seat, is_rolling = state
        return [*banked[seat:], *banked[:seat], pot, is_rolling]

    def move_name(self, move: int) -> str:
        return ("roll", "hold")[move] if move < 2 else str(move - 1)

    def caption(self, state: State) -> str:
        banked = zip(self.players, state.banked, strict=True)
        scores = ", ".join(f"{player.title()} {points}" for player, points in banked)
        return f"{scores}. The pot is {state.pot}, and the goal {self.goal}."
