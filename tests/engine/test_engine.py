"""The engine restates the rules and the network, and is held to both."""

import numpy as np
import pytest
from hypothesis import given, settings
from tictac.engine.board import ONGOING, perft, to_board

import tictac
from tests.support.common import UT3_MODELS, random_game, seeds
from tictac.core.scoring import result_for
from tictac.engine import batch
from tictac.games import UT3, UT3_COUNT
from tictac.games.shared.grid import symmetries
from tictac.games.ultimate.patterns import PATTERN_COUNT
from tictac.search.scores import NetworkScores

ENGINE_TOLERANCE = 0.01


def boards_of(positions):
    return np.array([to_board(position) for position in positions])


def test_move_counts():
    counts = [81, 720, 6336, 55080, 473256, 4020960, 33782544]
    assert [perft(UT3.start(), depth) for depth in range(1, 8)] == counts
    assert PATTERN_COUNT == 11096


@given(seed=seeds)
@settings(max_examples=20)
@pytest.mark.parametrize("game", [UT3, UT3_COUNT], ids=str)
def test_successors_agree_with_the_plain_rules(game, seed):
    def summary(board):
        return (
            board["marks"].tolist(),
            int(board["result"]),
            int(board["playable"]) * (board["result"] == ONGOING),
        )

    for position in random_game(game, seed)[:-1]:
        expected = []
        for after in map(position.play, position.legal_moves()):
            board = to_board(after)
            board["result"] = result_for(position.turn, after.outcome) if after.outcome else ONGOING
            expected.append(summary(board))
        assert sorted(map(summary, batch.successors(boards_of([position]))[0])) == sorted(expected)


def test_inputs_and_symmetries_agree_with_the_planes():
    positions = [position for seed in range(10) for position in random_game(UT3, seed)[:-1]]
    boards, planes = boards_of(positions), UT3.planes(positions)
    first_layer = tictac.keras_model("ut3-td").layers[0]
    for image, cells in enumerate(symmetries(9)):
        turned = np.empty_like(boards)
        batch.turn(boards, np.full(len(boards), image), turned)
        expected = planes.reshape(-1, 81, 6)[:, cells].reshape(planes.shape)
        np.testing.assert_array_equal(batch.planes(turned), expected)
        np.testing.assert_array_equal(batch.patterns(turned), first_layer(expected))


@pytest.mark.parametrize("model", UT3_MODELS)
def test_the_engine_gives_the_values_of_keras(model):
    agent = tictac.load(model, depth=1)
    positions = [position for seed in range(10) for position in random_game(agent.game, seed)[:-1]]
    expected = NetworkScores(agent.game, tictac.keras_model(model))(positions)
    for position, scores in zip(positions, expected, strict=True):
        assert agent.analyze(position).scores == pytest.approx(scores, abs=ENGINE_TOLERANCE)
