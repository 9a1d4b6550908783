"""A playtest finds what is so, and says no more than it has found."""

from functools import cache, partial

import numpy as np
import pytest

import tictac
from tests.support.common import PIG
from tests.support.designs import Coins, Nim, guessing, knowing, measured, notes_of, playtested
from tests.support.games import Tree, loop
from tictac.arena.ratings import estimate_mean
from tictac.playtests.findings import Findings, fairest
from tictac.playtests.samples import Sample
from tictac.playtests.sessions import VS_RANDOM

untrained = partial(guessing, seed=0)


def said(measures, count=1):
    return " ".join(Findings(measures, count).sentences())


@pytest.mark.parametrize(
    ("trials", "risk", "factor"), [(2, 0.05, 12.706), (4, 0.01, 5.841), (10**6, 0.05, 1.960)]
)
def test_students_factor_is_that_of_the_tables(trials, risk, factor):
    assert estimate_mean(0, trials - 1, trials, risk).high == pytest.approx(factor, abs=1e-3)


@pytest.mark.parametrize(("share", "quirks"), [(0.5, 0), (0.5, 0.02), (0.5, 0.15), (0.97, 0)])
def test_an_interval_covers_the_share_whatever_the_players_quirks(share, quirks):
    rng, players = np.random.default_rng(0), np.repeat(range(4), [50, 100, 150, 200])
    estimates = [
        Sample(1.0 * (rng.random(500) < rng.normal(share, quirks, 4)[players]), players).estimate()
        for _ in range(400)
    ]
    assert np.mean([low <= share <= high for _, low, high in estimates]) > 0.93
    assert np.mean([high - low for _, low, high in estimates]) < 0.16 + 3 * quirks


def test_players_that_favour_a_seat_do_not_make_a_fair_game_unfair():
    game, rng = tictac.game(Coins(tuple(np.linspace(0.1, 0.9, 9)))), np.random.default_rng(0)
    notes = [notes_of(game, guessing(game, seed), seed=seed) for seed in range(24)]
    tests = [measured(game, [notes[at] for at in rng.permutation(24)[:4]]) for _ in range(100)]
    assert sum(Findings(each, 1).verdict == "unfair" for each in tests) <= 8
    by_games_alone = [each.share(0).of_these_players() for each in tests]
    assert sum(not low <= 0.5 <= high for _, low, high in by_games_alone) > 25


def test_a_claim_needs_more_among_many_variants():
    ways = {"x": 0.62, "o": 0.38}
    measures = playtested(Tree("xo", start=("x", ["toss"]), toss=("x", ways)), games=4)
    measures.share = lambda *_: Sample(np.repeat([0.55, 0.6, 0.6, 0.65], 99), np.arange(396) // 99)
    assert [Findings(measures, count).verdict for count in (1, 10)] == ["unfair", None]
    assert "Among so many figures, that may be chance." in said(measures, 10)


@pytest.mark.parametrize(("heap", "winner", "best"), [(8, "second", None), (10, "first", "2")])
def test_varied_games_of_nim_keep_its_winner(heap, winner, best):
    measures = playtested(Nim(heap), halfway=untrained, is_solved=True)
    row, text = measures.row(), said(measures)
    assert row["seats"][0]["share"] == row["exact"]["shares"][0] == (winner == "first")
    assert row["distinct_games"] > 2
    assert (
        f"With perfect play the {winner} player always wins. The {winner} player wins 100%" in text
    )
    assert (f"The best first move is {best}." in text) == bool(best) == ("best first" in text)
    assert (row["never_legal"], row["never_chosen"]) == (["pass"], ["resign"])
    assert row["decided"] == row["lead_changes"] == 0
    assert "Skill matters" in text and "short of perfect" not in text


def test_tic_tac_toe_is_drawn_in_games_that_differ():
    measures = playtested("ttt", halfway=untrained, games=30)
    row = measures.row()
    assert (row["draws"], row["mean_plies"], row["mean_moves"]) == (120, 9, pytest.approx(5))
    assert row["distinct_games"] > 100 and row["decided"] is row["luck"] is None
    assert "The seats are even" in said(measures) and "still improving" in said(measures)


def test_a_game_that_repeats_counts_once():
    row = playtested(Nim(3), games=200).row()
    assert (row["games"], row["distinct_games"], row["seats"][0]["share"]) == (800, 1, 1)
    assert row["seats"][0]["low"] < 0.6


def test_with_luck_taken_out_a_few_games_of_pig_give_the_exact_share():
    measures = playtested(f"{PIG}(goal=10)", is_solved=True)
    row = measures.row()
    assert row["seats"][0]["share"] == pytest.approx(row["exact"]["shares"][0], abs=0.002)
    assert row["seats"][0]["high"] - row["seats"][0]["low"] < 0.02
    assert measures.leader_wins()[0].score == 0.5  # the first move is forced, and has no value
    assert row["luck"] > 0.99 and "still improving" not in said(measures)


def test_a_poor_judge_of_luck_brings_no_bias():
    ways = {"x": 0.9, "again": 0.1}
    rules = Tree("xo", start=("x", ways), again=("o", {"o": 0.5, "draw": 0.5}))
    measures = playtested(rules, partial(guessing, seed=1, size=1), games=500)
    assert measures.share(0).estimate().score == pytest.approx(0.925, abs=0.02)


@pytest.mark.parametrize("seats", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_pure_luck_shows_no_skill(seats):
    measures = playtested(Coins(seats=seats), games=600)
    _, low, high = measures.skill(VS_RANDOM)
    assert low < 1 / seats < high and "No skill shows" in said(measures)
    assert Findings(measures, 1).verdict == "fair"
    solved = playtested(Coins(seats=seats), is_solved=True, games=4)
    assert "There is no skill in it" in said(solved)
    assert solved.row()["luck"] is None  # too few games to tell


def test_a_game_for_one_has_a_return_and_no_verdict():
    measures = playtested(Coins((0.2, 0.7), seats=1), is_solved=True)
    assert Findings(measures, 1).verdict is None
    assert said(measures).startswith("The trained players get a mean return of 0.")
    assert measures.mean_return(0).estimate().score == pytest.approx(0.7, abs=0.01)
    assert measures.row()["first_moves"][1]["value"] == pytest.approx(0.7)


def test_players_that_miss_the_exact_result_are_named_and_not_believed():
    measures = playtested(Nim(40), partial(guessing, seed=2), is_solved=True)
    assert measures.share(0).estimate().low > 0.5
    assert "second player always wins" in said(measures) and "short of perfect" in said(measures)
    assert "first player wins" not in said(measures)


def test_an_edge_that_fades_as_play_improves_is_not_called_unfair():
    measures = playtested(Nim(10))
    noise, players = np.linspace(-0.01, 0.01, 400), np.arange(400) % 4
    for weaker, verdict in ((0.8, None), (0.64, "unfair")):
        measures.share = lambda seat, kind=0, weaker=weaker: Sample(
            abs(seat - (weaker if kind else 0.6) - noise), players
        )
        assert Findings(measures, 1).verdict == verdict
        assert "moves with the level of play" in said(measures)


def test_endless_games_are_cut_off():
    rules = loop()
    rules.max_plies = 40
    measures = playtested(rules, is_solved=True, games=6)
    assert (measures.row()["cut_off"], measures.exact.shares) == (24, [0.5, 0.5])
    assert "until max_plies cuts them off" in said(measures)


def test_the_fairest_variant_is_named_only_when_it_stands_out():
    @cache
    def found(share):
        rules = Tree("xo", start=("x", {"x": share, "o": 1 - share}))
        return Findings(playtested(rules, knowing, games=60), 3)

    assert fairest({"a": found(0.9), "b": found(0.52)}) == ["The fairest variant is b."]
    assert fairest({"a": found(0.502), "b": found(0.5)}) == []
    wide = Findings(playtested(Tree("xo", start=("x", {"x": 0.5, "o": 0.5})), games=4), 3)
    wide._edges = [np.array([0, -0.04, 0.04])] * 2
    assert fairest({"a": found(0.52), "b": wide}) == ["Only b can be called fair."]


def test_a_kernels_moves_are_the_games():
    game, engine = tictac.game("connect4"), tictac.load("connect4-td").forest()
    measures = measured(game, [notes_of(game, engine, games=3, nodes=500, seed=s) for s in (0, 1)])
    moves = measures.row()["first_moves"]
    assert max(moves, key=lambda move: move["value"])["move"][0] == "d"
    assert measures.skill(VS_RANDOM).score == 1
