"""Rules with dice, more seats and scores, and what `check` says when they go wrong."""

import random
from typing import NamedTuple

import pytest

import tictac
from tests.support.common import GAME_2048, PIG, random_game
from tests.support.games import ScoredTree, Tree, variant
from tictac.core.hidden_luck import check_for_hidden_luck

Pig = type(tictac.game(PIG).rules)


def test_a_roll_is_a_move_with_a_chance():
    game = tictac.game(PIG)
    position = game.parse("roll 6 roll")
    assert position.chances() == pytest.approx(dict.fromkeys(range(2, 8), 1 / 6))
    assert (position.turn, position.legal_moves()) == ("red", [2, 3, 4, 5, 6, 7])
    after = position.play("1")
    assert (after.turn, after.chances(), str(after)) == ("blue", None, "roll 6 roll 1")
    assert after.history == (0, 7, 0, 2)


@pytest.mark.parametrize(
    ("text", "cause"), [("roll hold", "the rolls on offer are 1 2 3"), ("6", "the legal moves are")]
)
def test_a_roll_that_is_not_on_offer_is_refused(text, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.game(PIG).parse(text)


def test_no_agent_is_asked_to_roll():
    game = tictac.game(PIG)
    with pytest.raises(tictac.TictacError, match="a roll comes next"):
        tictac.load("random", game).move(game.parse("roll"))


def test_the_losers_share_the_loss():
    game = tictac.game(f"{PIG}(goal=5,seats=3)")
    assert game.parse("roll").returns == (0, 0, 0)
    end = game.parse("roll 1 roll 6")
    assert (end.outcome, end.returns) == ("blue", (-0.5, 1, -0.5))


@pytest.mark.parametrize(("returns", "outcome"), [((1, 7, 2), "b"), ((7, 7, 2), "draw")])
def test_the_highest_return_wins_a_game_that_is_over(returns, outcome):
    end = tictac.game(ScoredTree("abc", start=("a", [returns]))).parse("0")
    assert (end.outcome, end.returns) == (outcome, returns)


def test_a_long_game_replays_from_its_text():
    game = tictac.game(GAME_2048)
    end = random_game(game, 0)[-1]
    assert (game.parse(str(end)), end.outcome) == (end, "player")
    assert end.returns == (end.state.score,) > (0,)


@pytest.mark.parametrize(
    "parameters",
    [
        "(goal=__import__('os').getpid())",
        "(goal=fifty)",
        "(50)",
        "(goal=1,goal=2)",
        "(**{})",
        "(a=1)(b=2)",
    ],
)
def test_parameters_are_literals(parameters):
    with pytest.raises(tictac.TictacError, match="as name=value, where the value is a literal"):
        tictac.game(PIG + parameters)


def test_parameters_make_another_game():
    assert tictac.game(f"{PIG}( goal = 100 )") == tictac.game(PIG) != tictac.game(f"{PIG}(goal=99)")
    with pytest.raises(tictac.TictacError, match="unexpected keyword argument 'gaol'"):
        tictac.game(f"{PIG}(gaol=5)")


class Seeded(tictac.Rules):
    """Pig, with the die in the state."""

    name, move_count = "seeded", 2

    def start(self):
        return 0, 0, 0, "x", 12345

    def turn(self, state):
        return state[3]

    def legal_moves(self, state):
        return [0, 1]

    def roll(self, luck):
        return 1 + random.Random(luck).randrange(6), luck + 1

    def play(self, state, move):
        mine, theirs, pot, turn, luck = state
        face, luck = self.roll(luck)
        if move == 0 and face > 1:
            return mine, theirs, pot + face, turn, luck
        return theirs, mine + pot * move, 0, "xo"[turn == "x"], luck

    def outcome(self, state):
        return state[3] if state[0] + state[2] >= 40 else None

    def planes(self, state):
        return state[:3]


class Dealt(Seeded):
    def start(self):
        return 0, 0, 0, "x", tuple(random.Random(7).choices(range(1, 7), k=30))

    def roll(self, luck):
        return luck[0], (*luck[1:], luck[0])


class Named(NamedTuple):
    mine: int
    theirs: int
    pot: int
    turn: str
    seed: int


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (Seeded(), "item 4 of the state, which starts as 12345, .* give the luck with `chances`"),
        (Dealt(), "item 4 of the state, .* a shuffled deck"),
        (
            variant(
                Seeded,
                start=lambda self: Named(*Seeded.start(self)),
                play=lambda self, *both: Named(*Seeded.play(self, *both)),
            ),
            "`seed` of the state",
        ),
        (
            variant(Seeded, roll=lambda _, n: (1 + n // 9 % 6, n * 75 % 65537)),
            "item 4 of the state",
        ),
        (variant(Seeded, roll=lambda *_: (random.randint(1, 6), 0)), "must not call `random`"),
        (variant(Pig, chances=lambda *_: {2: 0.5, 3: 0.4}), "sum to 0.9, not to 1"),
        (variant(Pig, chances=lambda *_: {2: 1.5, 3: -0.5}), "no probabilities"),
        (variant(Pig, chances=lambda *_: {8: 1}), "the roll 8 is out of range"),
        (variant(Pig, chances=lambda *_: [2, 3]), "must be a mapping"),
        (variant(Pig, returns=lambda *_: 3), "a finite number for each of red, blue"),
        (variant(Pig, returns=lambda *_: (0, float("nan"))), "a finite number for each"),
        (variant(Pig, returns=lambda *_: (1, 0)), "blue has won, but `returns` gives another"),
        (variant(Pig, turn=lambda *_: "x"), 'not "red" or "blue"'),
        (Tree("ab", start=("a", [(1, 2)])), '"over" needs `returns`'),
        (Tree("abcdefghi"), "1 to 8 different names"),
        (Tree(["a", "A"]), "1 to 8 different names"),
        (Tree(["draw"]), 'none of them "draw"'),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_broken_promise_is_named(rules, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.check_game(rules, 20)


def test_a_counter_that_the_planes_leave_out_is_no_luck():
    counts = {"start": lambda _: (0, 0, 0, "x", 0), "roll": lambda _, n: (2 + n, (n + 1) % 3)}
    check_for_hidden_luck(tictac.game(variant(Seeded, **counts)))
    with pytest.raises(tictac.TictacError, match="`chances`"):
        check_for_hidden_luck(tictac.game(Seeded()))


class Columns(tictac.Rules):
    """Discs fall into six columns. The state keeps their heights, which the planes only imply."""

    name, move_count = "columns", 6

    def start(self):
        return 0, (0,) * 6, 0

    def turn(self, state):
        return "xo"[state[0].bit_count() % 2]

    def legal_moves(self, state):
        return range(6)

    def play(self, state, move):
        discs, heights, copy = state
        discs |= copy | 1 << 6 * heights[move] + move
        return discs, tuple(height + (at == move) for at, height in enumerate(heights)), discs

    def outcome(self, state):
        return "draw" if state[0] >> 30 else None

    def planes(self, state):
        return [state[0] >> bit & 1 for bit in range(36)]


def test_a_cache_of_what_the_planes_show_is_no_luck(monkeypatch):
    check_for_hidden_luck(game := tictac.game(Columns()))
    monkeypatch.setattr("tictac.core.hidden_luck._follows_the_move", lambda *_: False)
    with pytest.raises(tictac.TictacError, match="item 2"):  # which looks like a seed otherwise
        check_for_hidden_luck(game)


def test_training_refuses_a_seed_in_the_state(tmp_path):
    with pytest.raises(tictac.TictacError, match="give the luck with `chances`"):
        tictac.train("td", tmp_path, game=Seeded())


@pytest.mark.parametrize("game", [f"{PIG}(goal=20,seats=4)", GAME_2048])
def test_the_examples_conform(game):
    found = tictac.check_game(game, 3)
    assert (sum(found.wins), found.rolls > 0.3) == (found.games, True)
