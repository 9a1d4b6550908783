"""Each kernel restates its game's rules and network, and is held to both."""

import pickle
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tictac
from tests.support.common import ENGINE_ROUNDING, KERNEL_GAMES, UT3, random_game, seeds
from tests.support.networks import pattern_network_of
from tictac.core.scoring import Output
from tictac.core.searcher import Limits
from tictac.core.survey import random_games
from tictac.engine.kernel import ONGOING, kernel_of
from tictac.engine.searcher import EngineSearcher
from tictac.engine.simulator import KernelSimulator
from tictac.engine.tree import KernelForest
from tictac.networks.interface import predictor
from tictac.networks.pattern import plain_weights
from tictac.search.forest import NetworkForest
from tictac.search.scores import Evaluator


@pytest.fixture(scope="module", params=KERNEL_GAMES)
def game(request):
    return tictac.game(request.param)


def some_positions(game, games=6):
    return [position for seed in range(games) for position in random_game(game, seed)[:-1]][:400]


def test_move_counts():
    counts = [81, 720, 6336, 55080, 473256, 4020960, 33782544]
    assert [kernel_of(UT3).perft(UT3.start(), depth) for depth in range(1, 8)] == counts


@given(seed=seeds)
@settings(max_examples=6)
def test_successors_agree_with_the_plain_rules(game, seed):
    kernel = kernel_of(game)
    for position in random_game(game, seed)[:-1][-40:]:
        found = kernel.successors(kernel.pack([position]))
        assert sorted(found.moves) == position.legal_moves()
        expected = list(map(position.after, found.moves.tolist()))
        assert found.boards.tobytes() == kernel.pack(expected).tobytes()
        assert found.boards["result"].tolist() == [
            each.returns[position.seat] if each.outcome else ONGOING for each in expected
        ]


def test_inputs_and_symmetries_agree_with_the_planes(game):
    kernel, positions = kernel_of(game), some_positions(game)
    boards, planes = kernel.pack(positions), game.planes(positions)
    np.testing.assert_array_equal(kernel.planes(boards), planes)
    np.testing.assert_array_equal(kernel.inputs(boards), pattern_network_of(game).layers[0](planes))
    images = [kernel.planes(kernel.transformed(boards, number)) for number in range(8)]
    for row in range(0, len(planes), 7):
        views = {view.tobytes() for view, _ in game.rules.symmetries(planes[row])}
        assert {image[row].tobytes() for image in images} == views


def test_the_engine_gives_the_values_of_keras(game):
    network, positions = pattern_network_of(game), some_positions(game, 40)
    positions = positions[:: max(1, game.move_count // 30)]  # fewer where each has many moves
    agent = tictac.load(network, game, depth=1)
    expected = Evaluator.of(game, predictor(network, game), Output.VALUE).scores(positions)
    assert np.std([score for scores in expected for score in scores.values()]) > 0.03
    gaps = [
        abs(score - scores[move])
        for position, scores in zip(positions, expected, strict=True)
        for move, score in agent.analyze(position).scores.items()
    ]
    assert len(gaps) == sum(map(len, expected))
    assert np.mean(gaps) < 0.003 and max(gaps) < ENGINE_ROUNDING


@given(seed=seeds, edits=st.lists(st.tuples(seeds, st.integers(0, 255)), min_size=1, max_size=3))
@settings(max_examples=100)
def test_a_damaged_board_is_refused_or_is_sound(game, seed, edits):
    """A checkpoint's boards come from a file. Run under a sanitizer, this finds any overrun."""
    kernel, positions = kernel_of(game), random_game(game, seed % 5)
    boards = kernel.pack([positions[seed % (len(positions) - 1)]])
    for at, byte in edits:
        boards.view(np.uint8)[at % boards.itemsize] = byte
    try:
        planes, after = kernel.planes(kernel.transformed(boards, seed)), kernel.successors(boards)
    except tictac.TictacError as error:
        assert "cannot arise" in str(error)
    else:
        assert planes[0, ..., 2].sum() == len(after.moves) > 0
        assert kernel.inputs(after.boards).min() >= 0


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e30, 9000])
def test_wild_weights_are_refused(game, number):
    weights = plain_weights(pattern_network_of(game))
    wild = {name: np.full_like(array, number) for name, array in weights.items()}
    with pytest.raises(tictac.TictacError, match="too large for the engine"):
        kernel_of(game).fold(wild)


def test_the_kernel_and_python_grow_the_same_tree():
    """They are two hosts of one search. Here no mate is near, which only the kernel foresees."""
    network, simulator = pattern_network_of(UT3), KernelSimulator(UT3)
    in_engine = KernelForest(simulator)
    in_engine.use(plain_weights(network))
    evaluator = Evaluator(simulator, None, Output.VALUE)
    object.__setattr__(evaluator, "estimates", in_engine.estimates)
    in_python = NetworkForest(evaluator)
    positions = simulator.batch([each[3] for each in islice(random_games(UT3), 300)])
    for forest in (in_engine, in_python):
        forest.plant(positions)
        forest.grow(100)
    roots = np.arange(300)
    agree = np.isclose(in_engine.values(roots), in_python.values(roots), atol=0.005).all(axis=1)
    assert agree.mean() > 0.95


@pytest.mark.parametrize(("nodes", "megabytes"), [(1, 16), (4e6, 16), (1e7, 64), (1e18, 512)])
def test_the_table_grows_with_the_search_up_to_a_limit(nodes, megabytes):
    weights = plain_weights(pattern_network_of(UT3))
    assert (
        EngineSearcher(kernel_of(UT3), weights, Limits(nodes=nodes)).memory.nbytes >> 20
        == megabytes
    )


def test_a_copy_of_an_agent_has_a_table_of_its_own():
    agent = tictac.load("ut3-td", nodes=5000)
    twin, position = pickle.loads(pickle.dumps(agent)), UT3.parse("e5 d4")
    assert not np.shares_memory(twin.searcher.memory, agent.searcher.memory)
    assert twin.analyze(position) == agent.analyze(position)
