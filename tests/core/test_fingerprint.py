"""Which edits to a game's rules make it another game."""

import pickle

import pytest

import tictac
from tests.support.common import NIM

RULES = '''
import functools

import numpy as np

import tictac

LIMIT = 60
ENDINGS = {"stuck": "draw"}
SEEN = {}


@functools.cache
def other(player):
    return "o" if player == "x" else "x"


class Walk(tictac.Rules):
    """Step by 1 to 3, and reach 20. Random games never get stuck, or last to the limit."""

    name, move_count, calls = "walk", 3, 0

    def __init__(self, trap=-7):
        self.trap = trap

    def start(self):
        return 0, 0, "x"

    def turn(self, state):
        return state[2]

    def legal_moves(self, state):
        self.calls += 1
        if state[0] not in SEEN:
            SEEN[state[0]] = [0, 1, 2]
        return SEEN[state[0]]

    def play(self, state, move):
        return state[0] + move + 1, state[1] + 1, other(state[2])

    def outcome(self, state):
        place, plies, turn = state
        if place == self.trap:
            return ENDINGS["stuck"]
        if self.is_too_long(plies):
            return "draw"
        return other(turn) if place >= 20 else None

    def is_too_long(self, plies):
        return plies >= LIMIT

    def planes(self, state):
        return np.arange(23) == state[0]
'''
LOOKS = """
    def move_name(self, move):
        return "abc"[move]

    def board(self, state):
        return ["." * 3]
"""


@pytest.fixture
def edited(tmp_path):
    def game(old="", new=""):
        assert old in RULES
        (tmp_path / "walk.py").write_text(RULES.replace(old, new, 1))
        return tictac.game(f"py:{tmp_path}/walk.py:Walk")

    return game


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('return "draw"', "return turn"),
        ('"stuck": "draw"', '"stuck": "x"'),
        ("LIMIT = 60", "LIMIT = 70"),
        ("plies >= LIMIT", "plies > LIMIT"),
        ("trap=-7", "trap=-8"),
        ("state[0] + move + 1,", "state[0] + move + 1 if state[1] < 50 else 0,"),
        ("place >= 20", "place >= 20 or plies == 55"),
    ],
)
def test_an_edit_to_a_rare_rule_makes_another_game(edited, old, new):
    saved = edited().fingerprint
    assert "random games do not test" in edited(old, new).difference_from(saved)
    assert edited(old, new) != edited()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("import tictac\n", "import tictac  # A comment.\n\nplace = trap = 3\n"),
        (
            "        place, plies, turn = state\n",
            '        "Text."\n\n        place, plies, turn = state\n',
        ),
        ("plies):\n        return plies >=", "length: int) -> bool:\n        return length >="),
        ("    def planes", f"{LOOKS}\n    def planes"),
        ("np.arange(23) == state[0]", "[at == state[0] for at in range(23)]"),
        ("state[0] + move + 1,", "1 + move + state[0],"),
    ],
)
def test_an_edit_that_changes_no_rule_is_the_same_game(edited, old, new):
    saved = edited().fingerprint
    assert edited(old, new).fits(saved)


def test_caches_and_counters_are_no_part_of_the_rules(edited):
    game = edited()
    saved = game.fingerprint
    assert tictac.game(game.rules).fits(saved)
    assert edited().fits(tictac.game(game.rules).fingerprint)
    assert pickle.loads(pickle.dumps(game)).fits(saved)


def test_an_edit_that_shows_in_play_is_named_so(edited):
    saved = edited().fingerprint
    assert edited("place >= 20", "place >= 19").difference_from(saved) == "behave differently"


def test_a_bare_digest_of_behaviour_still_fits():
    assert tictac.game(NIM).fits("a6453c03e12d6432")
    assert not tictac.game(NIM).fits("a6453c03e12d6433")
