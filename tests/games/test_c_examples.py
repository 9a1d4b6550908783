"""The games in examples/*.c, held to referees that others wrote."""

import random
import re
from collections import Counter

import gnubg_nn
import numpy as np
import pyspiel
import pytest

import tictac
from tests.support.common import ROOT, random_game

OFF, BAR = 0, 25


@pytest.fixture(scope="module")
def othello():
    return tictac.game(f"c:{ROOT}/examples/othello.c")


@pytest.fixture(scope="module")
def backgammon():
    return tictac.game(f"c:{ROOT}/examples/backgammon.c")


def test_othello_is_a_port_of_openspiels(othello):
    original, ends, passes = tictac.game("openspiel:othello"), set(), 0
    assert (othello.players, othello.notation.names) == (original.players, original.notation.names)
    for seed in range(60):
        ours, theirs = random_game(othello, seed), random_game(original, seed)
        for one, other in zip(ours, theirs, strict=True):
            for part in ("turn", "outcome", "cells"):
                assert getattr(one, part) == getattr(other, part)
            assert one.legal_moves() == other.legal_moves()
        assert np.array_equal(othello.planes(ours[:-1]), original.planes(theirs[:-1]))
        ends.add(ours[-1].outcome)
        passes += "pass" in str(ours[-1])
    assert ends == {"x", "o", "draw"} and passes


def test_the_examples_keep_their_promises(othello, backgammon):
    assert tictac.check_game(othello, games=3).symmetries == 8
    assert tictac.check_game(backgammon, games=3).rolls == 0.5


def checkers(position):
    """X's and O's, each by their own points. A `Side` is half of a state, and begins with them."""
    half = (len(position.state) - 4) // 2
    return position.state[: BAR + 1], position.state[half : half + BAR + 1]


def spiel_checkers(state):
    x, o = ([state.board(player, point) for point in range(24)] for player in (0, 1))
    bar = re.search("Bar:(.*)", str(state))[1]
    sides = [*x[::-1], bar.count("x")], [*o, bar.count("o")]
    return tuple(bytes([15 - sum(side), *side]) for side in sides)


def spiel_plays(state):
    """The states that a whole turn leads to, by their checkers. Doubles take two actions."""
    afters = {spiel_checkers(each): each for each in map(state.child, state.legal_actions())}
    plays = {}
    for key, after in afters.items():
        goes_on = after.current_player() == state.current_player()
        plays |= spiel_plays(after) if goes_on else {key: after}
    return plays


def situations(position, plays):
    """The rules that decide what may be played here."""
    high, low = map(int, position.game.move_name(position.last_move).split("-"))
    name = position.move_name(next(iter(plays.values())))
    steps = sum(int(times or 1) for times in re.findall(r"/\w+(?:\((\d)\))?", name))
    holds = {
        "doubles": high == low and steps == 4,
        "doubles cut short": high == low and 0 < steps < 4,
        "one die only": high != low and steps == 1,
        "two on the bar": checkers(position)[position.seat][BAR] > 1 and steps,
        "bearing off": "off" in name,
        "bearing off under fire": "off" in name and checkers(position)[1 - position.seat][BAR],
        "blocked": name == "pass",
    }
    return [rule for rule, does_hold in holds.items() if does_hold]


@pytest.mark.parametrize("games", [25, pytest.param(2000, marks=pytest.mark.slow)])
def test_backgammon_has_openspiels_plays(backgammon, games):
    rng, met = random.Random(0), Counter()
    for _ in range(games):
        position, state = backgammon.start(), pyspiel.load_game("backgammon").new_initial_state()
        while not state.is_terminal():
            rolls, chances = {}, Counter()
            for action, chance in state.chance_outcomes():
                dice = sorted(state.action_to_string(action)[-3:-1], reverse=True)
                roll = backgammon.move_index("-".join(dice))
                rolls.setdefault(roll, action)  # at the opening, the one with which X begins
                chances[roll] += chance
            assert position.chances() == pytest.approx(dict(chances))
            position = position.play(position.random_move(rng))
            theirs = spiel_plays(state.child(rolls[position.last_move]))
            ours = {checkers(position.after(move)): move for move in position.legal_moves()}
            assert ours.keys() == theirs.keys(), str(position)
            assert len(ours) == len(position.legal_moves()), str(position)
            met.update(situations(position, ours))
            choice = rng.choice(list(ours))
            position, state = position.play(ours[choice]), theirs[choice]
        assert list(position.returns) == state.returns()
    assert len(met) == 7, met


@pytest.mark.parametrize("games", [25, pytest.param(2000, marks=pytest.mark.slow)])
def test_backgammon_has_gnu_backgammons_plays(backgammon, games):
    def board(position, seat):
        """With the mover's side last, and without the checkers that are off."""
        return tuple(tuple(checkers(position)[each][1:]) for each in (1 - seat, seat))

    for seed in range(games):
        for position in random_game(backgammon, seed)[1:-1:2]:
            before = board(position, position.seat)
            dice = map(int, backgammon.move_name(position.last_move).split("-"))
            keys = gnubg_nn.moves(list(map(list, before)), *dice)
            ours = {board(position.after(move), position.seat) for move in position.legal_moves()}
            assert ours == (set(map(gnubg_nn.board_from_position_key, keys)) or {before})


def test_backgammon_reads_as_players_write_it(backgammon):
    text = "6-2, 24/18 13/11, 6-6, 24/18(2) 13/7(2), 5-1, bar/20 11/10"
    position = backgammon.parse(text)
    assert str(position) == text and position.turn == "o"
    assert checkers(position)[0][20] == 1 and checkers(position)[1][7] == 2
