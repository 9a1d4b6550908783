"""Rules and a network that run wholly in C do what the same ones do through Python."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import tictac
from tictac.core.scoring import Output
from tictac.core.searcher import Limits
from tictac.core.survey import survey
from tictac.engine.simulator import CSimulator, RulesSimulator
from tictac.networks.default import new_network
from tictac.networks.lowering import lowered
from tictac.search import forest
from tictac.search.scores import Evaluator
from tictac.search.searcher import TreeSearcher
from tictac.support.errors import RulesError

PIG = "c:tests/data/pig.c"
GAMES = [f"{PIG}(goal=20,max_plies=30)", f"{PIG}(goal=20,seats=3)", f"{PIG}(goal=20,scores=True)"]
GAMES += ["c:examples/othello.c"]


@cache
def evaluator(name):
    game = tictac.game(name)
    network = new_network(game, "nnue", 0, width=24)
    return Evaluator.of(game, lowered(network).with_weights(network.get_weights()), Output.VALUE)


@pytest.mark.parametrize("name", GAMES)
def test_the_simulator_in_c_agrees_with_the_one_in_python(name):
    game, found = tictac.game(name), []
    for simulator in CSimulator(game), RulesSimulator(game):
        before = simulator.batch(survey(game).positions)
        after, *lists, _ = simulator.successors(before, 36, np.random.default_rng(0))
        found.append([*before[1:], *after[1:], *lists, simulator.planes(after.states)])
    for in_c, in_python in zip(*found, strict=True):
        np.testing.assert_allclose(in_c, in_python)


def test_a_sample_of_rolls_is_fair():
    game = tictac.game(PIG)
    simulator = CSimulator(game)
    before = simulator.batch([game.start().after(0)] * 3000)
    rolled = simulator.successors(before, 2, np.random.default_rng(0))
    assert set(rolled.chances) == {0.5}
    assert np.bincount(rolled.moves)[2:] == pytest.approx([1000] * 6, abs=100)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("nodes", [1, 40, 3000])
def test_the_tree_is_the_one_that_python_grows_a_leaf_at_a_time(name, nodes, monkeypatch):
    monkeypatch.setattr(forest, "_MOST_LEAVES", 1)
    in_c = evaluator(name)
    positions = survey(in_c.game).decisions[:: 1 if nodes < 100 else 50][:12]
    hosts = [forest.forest_for(in_c), forest.NetworkForest(in_c)]
    assert isinstance(hosts[0], forest.CForest)
    for host in hosts:
        host.plant(host.simulator.batch(positions))
        host.grow(nodes)
    roots = np.arange(len(positions))
    assert len(hosts[0].nodes) == pytest.approx(len(hosts[1].nodes), rel=0.01)
    np.testing.assert_allclose(*(host.values(roots) for host in hosts), atol=2e-3)


def test_a_search_in_c_stops_soon_after_it_is_told_to():
    in_c = evaluator("c:examples/othello.c")
    host = forest.forest_for(in_c)
    host.plant(host.simulator.batch([in_c.game.start()]))
    host.grow(np.inf, lambda: len(host.nodes) < 20_000)
    assert 20_000 <= len(host.nodes) < 25_000


def test_a_slow_search_in_c_looks_at_the_clock_often(monkeypatch):
    monkeypatch.setattr(forest, "_BRIEF_SECONDS", 0)
    in_c, sizes = evaluator("c:examples/othello.c"), []
    host = forest.forest_for(in_c)
    host.plant(host.simulator.batch([in_c.game.start()]))
    host.grow(1000, lambda: not sizes.append(len(host.nodes)))
    assert np.diff(sizes, prepend=0).max() < 64


@pytest.mark.parametrize(
    ("fault", "words"),
    [(1, "the seats are 0 to 1"), (2, "8 is out of range"), (3, "no legal move")],
)
def test_a_promise_that_is_broken_deep_in_a_search_is_named(fault, words):
    game = tictac.game(f"{PIG}(fault={fault})")
    faulty = replace(evaluator(PIG), simulator=CSimulator(game))
    position = game.replay([0, 7] * 7)
    with pytest.raises(RulesError, match=words):
        TreeSearcher(faulty).search(position, Limits(nodes=500), None)
