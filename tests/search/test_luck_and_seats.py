"""Every search, in games with dice, more seats and scores. The networks here know nothing."""

import tracemalloc

import numpy as np
import pytest

import tictac
from tests.support.common import PIG
from tests.support.games import ScoredTree, Tree, Wide
from tictac.core import solver
from tictac.core.scoring import Output
from tictac.core.searcher import Limits
from tictac.search.scores import Evaluator
from tictac.search.searcher import TreeSearcher

SEARCHES = ["nodes", "depth", "policy", "minimax", "mcts"]


def searcher(game, calls=None, output=Output.VALUE):
    width = game.value_count * output.has_value + game.move_count * output.is_per_move

    def predict(planes):
        (calls if calls is not None else []).append(len(planes))
        return np.zeros((len(planes), width))

    return TreeSearcher(Evaluator.of(game, predict, output))


def analyze(rules, search):
    game = tictac.game(rules)
    if search in ("minimax", "mcts"):
        return tictac.load(search, game, seed=0).analyze(game.start())
    limits = Limits(depth=5) if search == "depth" else Limits(nodes=200)
    output = Output.VALUE_AND_LOGITS if search == "policy" else Output.VALUE
    return searcher(game, output=output).analyze([game.start()], limits, None)[0]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_takes_the_mean_roll_and_not_the_best(search):
    rules = Tree("ab", start=("a", ["gamble", "draw"]), gamble=("a", {"a": 0.25, "b": 0.75}))
    found = analyze(rules, search)
    assert found.move == 1
    assert found.scores[0] == pytest.approx(-0.5, abs=0.35 if search == "mcts" else 1e-6)


@pytest.mark.parametrize("search", SEARCHES[:2])
def test_a_position_is_proved_only_if_every_roll_is(search):
    ways = {"start": ("a", ["roll"]), "last": ("a", ["a"]), "round": ("b", ["round"])}
    sure = analyze(Tree("ab", roll=("a", {"a": 0.5, "last": 0.5}), **ways), search)
    assert (sure.proved, sure.value) == (True, pytest.approx(1, abs=1e-4))
    likely = analyze(Tree("ab", roll=("a", {"a": 0.99, "round": 0.01}), **ways), search)
    assert (likely.proved, likely.value) == (False, pytest.approx(0.99))


def test_a_sample_of_the_rolls_proves_nothing():
    rules = type("Sure", (Wide,), {"outcome": lambda _, state: "x" if state[0] > 1 else None})
    assert analyze(rules(36), "depth").proved
    found = analyze(rules(100), "depth")
    assert (found.proved, found.value) == (False, 0.999)


@pytest.mark.parametrize("search", SEARCHES)
def test_each_of_three_players_maximises_their_own_return(search):
    """B cannot win, and makes the king. A search that took B for A's enemy would go left."""
    rules = ScoredTree(
        "abc",
        start=("a", ["left", "right"]),
        left=("b", [(4, 1, 5)]),
        right=("b", [(0, 1, 9), (7, 2, 1)]),
    )
    found = analyze(rules, search)
    assert (found.move, found.proved) == (1, search != "mcts")
    assert found.values == pytest.approx((7, 2, 1), abs=2 if search == "mcts" else 1e-6)


@pytest.mark.parametrize("search", SEARCHES[:4])
def test_a_kingmaker_with_nothing_to_gain_may_go_either_way(search):
    found = analyze(Tree("abc", start=("a", ["king", "draw"]), king=("b", ["a", "c"])), search)
    assert (found.move, found.values) == (0, pytest.approx((0.25, -0.5, 0.25)))
    assert found.proved == (search == "minimax")


@pytest.mark.parametrize("search", SEARCHES)
def test_scores_are_in_the_games_own_units(search):
    rules = ScoredTree("a", start=("a", [(30,), "roll"]), roll=("a", {(0,): 0.5, (100,): 0.5}))
    assert analyze(rules, search).scores == pytest.approx(
        {0: 30, 1: 50}, abs=6 * (search == "mcts")
    )


def test_one_move_ahead_costs_a_node_for_each_move_and_not_for_each_roll():
    game, calls = tictac.game(Wide()), []
    for limits in (Limits(depth=1), Limits(nodes=100)):
        searcher(game, calls).search(game.start(), limits, None)
    assert calls == [20, 20]
    searcher(game, calls).search(game.start(), Limits(nodes=500), None)
    assert calls[2:] == [20, 420]


def test_a_deep_search_nears_the_solver():
    game = tictac.game(f"{PIG}(goal=6)")
    position = game.parse("roll 3")
    [found] = searcher(game).analyze([position], Limits(nodes=20_000), None)
    exact = {move: each.score for move, each in solver.solve_moves(position).items()}
    assert found.scores[found.move] == pytest.approx(max(exact.values()), abs=0.02)


def test_memory_grows_no_faster_than_the_nodes_with_36_rolls():
    game = tictac.game(Wide(36))

    def peak(nodes):
        tracemalloc.start()
        try:
            searcher(game).search(game.start(), Limits(nodes=nodes), None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(40_000) < min(1.5 * 8 * peak(5000), 40_000 * 1000)
