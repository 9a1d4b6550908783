"""The batched tree search, around networks that know nothing, and around trained ones."""

import random
import threading
import tracemalloc

import numpy as np
import pytest

import tictac
from tests.support.common import NIM, TTT, UT3, random_game
from tests.support.games import Drop, Table, extra_turn, loop
from tests.support.networks import constant_network
from tictac.core import solver
from tictac.core.scoring import Output, proved_score
from tictac.core.searcher import Limits
from tictac.games.ttt.tree import tree
from tictac.search.scores import Evaluator
from tictac.search.searcher import TreeSearcher


def searcher(game, value=lambda planes: np.zeros(len(planes))):
    return TreeSearcher(Evaluator.of(game, lambda planes: value(planes)[:, None], Output.VALUE))


def analyze(rules, limits, moves=()):
    game = tictac.game(rules)
    return searcher(game).analyze([game.replay(moves)], limits, None)[0]


@pytest.mark.parametrize("limits", [Limits(nodes=100), Limits(depth=5), Limits(ms=1000)], ids=str)
def test_a_sign_changes_only_with_the_turn(limits):
    found = analyze(extra_turn(), limits)
    assert (found.move, found.value, found.proved) == (1, proved_score(1, 3), True)
    assert found.line == [1, 0, 0]


def test_one_move_ahead_the_sign_follows_the_turn_too():
    game = tictac.game(extra_turn())
    scores = tictac.load(constant_network(game, value=0.5), game).analyze(game.start()).scores
    assert scores == {0: -0.5, 1: 0.5}


@pytest.mark.parametrize("mover", "xo")
@pytest.mark.parametrize("outcome", ["x", "o", "draw"])
def test_the_last_mover_does_not_always_win(mover, outcome):
    rules = Table(start=("x", "last"), last=(mover, outcome))
    for_x = {"x": 1, "o": -1, "draw": 0}[outcome]
    assert round(analyze(rules, Limits(nodes=10)).value) == for_x
    assert analyze(rules, Limits(nodes=10), [0]).value == (for_x if mover == "x" else -for_x)


@pytest.mark.parametrize("limits", [Limits(nodes=10**6), Limits(depth=1000)], ids=str)
def test_a_loop_ends_in_a_draw(limits):
    game = tictac.game(loop())
    game.rules.max_plies = 300
    found = searcher(game).analyze([game.start()], limits, None)[0]
    assert (found.move, found.value, found.proved) == (0, 0, True)
    assert solver.value(game.start()) == 0


@pytest.mark.parametrize("limits", [{}, {"nodes": 30}, {"depth": 2}], ids=str)
@pytest.mark.parametrize(("value", "activation"), [(None, None), (0.0, None), (0.0, "softmax")])
def test_a_policy_that_loves_an_illegal_move_plays_the_best_legal_one(limits, value, activation):
    network = constant_network(UT3, value, [60.0, *[0.0] * 48, 12.0, *[0.0] * 31], activation)
    agent, position = tictac.load(network, UT3, **limits), UT3.parse("e5")
    assert agent.move(position) == agent.analyze(position).move == 49


def test_proofs_agree_with_the_solver():
    positions = random.Random(0).sample(tree().positions[500:], 150)
    for found in searcher(TTT).analyze(positions, Limits(nodes=20_000), None):
        assert (found.proved, round(found.value)) == (True, solver.value(found.position))
        assert found.move in solver.optimal_moves(found.position)


def test_a_depth_is_plain_minimax():
    game, weights = tictac.game(Drop()), np.random.default_rng(0).normal(0, 0.2, (4, 4, 2))

    def value(planes):
        return np.tanh((planes * weights).sum(axis=(1, 2, 3)))

    def minimax(position, depth):
        if not depth:
            return value(game.planes([position]))[0]
        return max(-minimax(position.play(move), depth - 1) for move in position.legal_moves())

    [found] = searcher(game, value).analyze([game.parse("1")], Limits(depth=3), None)
    assert found.scores == pytest.approx({m: -minimax(game.replay([1, m]), 2) for m in range(4)})


def test_many_positions_share_each_call_of_the_network():
    calls = []
    search = searcher(UT3, lambda planes: calls.append(len(planes)) or np.zeros(len(planes)))
    search.analyze(random_game(UT3, 0)[1:21], Limits(nodes=100), None)
    assert sum(calls) >= 2000
    assert len(calls) < 30


def test_a_proved_score_tells_the_shortest_way():
    game, rng = tictac.game("lines,rows=4,columns=4,k=3,gravity=1"), np.random.default_rng(0)
    weights = rng.normal(0, 0.2, game.plane_shape)
    search = searcher(game, lambda planes: np.tanh((planes * weights).sum(axis=(1, 2, 3))))
    positions = [game.parse("..../..../..../..X. o")]
    positions += [each for seed in range(25) for each in random_game(game, seed)[1:-1]]
    analyses = search.analyze(positions, Limits(nodes=5000), None)
    assert analyses[0].value == pytest.approx(-0.99993)
    for found in analyses:
        exact = {move: each.score for move, each in solver.solve_moves(found.position).items()}
        proofs = {move: score for move, score in found.scores.items() if abs(score) > 0.999}
        assert proofs == pytest.approx({move: exact[move] for move in proofs}, abs=1e-9)
        if found.proved and found.value:
            assert found.value == pytest.approx(max(exact.values()), abs=1e-9)
            assert found.value == proved_score(round(found.value), len(found.line))


def test_search_makes_a_weak_network_strong():
    game, network = tictac.game(NIM), constant_network(tictac.game(NIM), value=0.0)
    assert tictac.load(network, game, nodes=5000).analyze(game.parse("3 3 3 3")).line[0] == 1


def test_memory_grows_no_faster_than_the_nodes():
    def peak(nodes):
        tracemalloc.start()
        try:
            searcher(UT3).search(UT3.parse("e5"), Limits(nodes=nodes), None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(8000) < 1.2 * 8 * peak(1000)


def test_stop_ends_a_search_that_has_no_limit():
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    assert searcher(UT3).search(UT3.start(), Limits(), stop) in range(81)
