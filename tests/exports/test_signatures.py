"""The graphs against the library: those that are shipped, and some that are exported here."""

from collections import Counter

import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import prediction_log_pb2

import tictac
from tests.support.c_api import library_path, run_in_c
from tests.support.common import (
    ENGINE_ROUNDING,
    RULE_CASES,
    TTT,
    TTT_MODELS,
    UT3,
    UT3_MODELS,
    random_game,
    seeds,
    slow_but,
)
from tests.support.rest_double import FOLDERS, call, folder_of, signatures
from tictac.agents.base import winning_moves
from tictac.core.scoring import OPENING_PLIES
from tictac.games.ttt.tree import tree
from tictac.store.models import WARMUP, find_model

PATTERN_MODELS = [*UT3_MODELS, "connect4-td"]
MODELS = TTT_MODELS + PATTERN_MODELS
FRESH = ("ttt-dqn", "ut3-count-td")
"""These are exported again, so that a fault in today's code cannot hide behind a saved graph."""


@pytest.fixture(scope="module", autouse=True)
def fresh_exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    FOLDERS.update({name: tictac.export(name, folder) for name in FRESH})
    yield
    FOLDERS.clear()


def assert_steps_like_the_library(game, texts):
    for text, row in zip(
        texts, call(game.parts.model, "step", position=texts, move=[-1] * len(texts)), strict=True
    ):
        try:
            position = game.parse(text)
        except tictac.TictacError:
            assert row["status"].startswith("invalid: "), text
            continue
        assert row["status"] == ("game over" if position.outcome else "ok"), text
        assert (row["next_position"], row["outcome"]) == (str(position), position.outcome or "")
        assert [move for move, legal in enumerate(row["legal"]) if legal] == position.legal_moves()


@pytest.mark.skipif(not library_path().exists(), reason="this wheel has no libtensorflow_cc")
@pytest.mark.parametrize("model", slow_but(MODELS, "ut3-td", "ttt-dqn"))
def test_every_signature_runs_through_the_c_api(model):
    agent = tictac.load(model, depth=1 if model in PATTERN_MODELS else None)
    positions = [position for seed in range(3) for position in random_game(agent.game, seed)[:-1]]
    texts, count = list(map(str, positions)), len(positions)
    moves = [position.legal_moves()[-1] for position in positions]
    best, played, stepped = run_in_c(
        folder_of(model),
        [
            ("serving_default", {"position": texts}),
            (
                "play",
                {
                    "position": texts,
                    "level": [row % 5 + 1 for row in range(count)],
                    "seed": list(range(count)),
                },
            ),
            ("step", {"position": texts, "move": moves}),
        ],
    )
    tolerance = ENGINE_ROUNDING if model in PATTERN_MODELS else 1e-4
    assert ("value" in best) == (model not in ("ttt-transformer", "ttt-cmaes"))
    assert set(played) == {"status", "move", "square", "next_position", "outcome"}
    for row, position in enumerate(positions):
        scores = agent.analyze(position).scores
        expected = [scores.get(move, -2) for move in range(agent.game.move_count)]
        assert best["scores"][row] == pytest.approx(expected, abs=tolerance)
        assert scores[best["move"][row]] >= max(scores.values()) - tolerance
        for outputs, move in (
            (best, best["move"][row]),
            (played, played["move"][row]),
            (stepped, moves[row]),
        ):
            after = position.play(move)
            assert [outputs[key][row] for key in ("status", "next_position", "outcome")] == [
                "ok",
                str(after),
                after.outcome or "",
            ]
        assert best["square"][row] == agent.game.move_name(best["move"][row])


@pytest.mark.parametrize("model", slow_but(MODELS, "connect4-td", "ttt-transformer"))
def test_the_graph_needs_nothing_that_the_server_lacks_and_its_warm_up_replays(model):
    path = folder_of(model)
    [meta] = saved_model_pb2.SavedModel.FromString(
        (path / "saved_model.pb").read_bytes()
    ).meta_graphs
    nodes = [
        *meta.graph_def.node,
        *(node for each in meta.graph_def.library.function for node in each.node_def),
    ]
    assert list(meta.meta_info_def.tags) == ["serve"]
    assert not {node.op for node in nodes} & {"PyFunc", "PyFuncStateless", "EagerPyFunc", "Assert"}
    assert not any(
        "_XlaMustCompile" in node.attr and node.attr["_XlaMustCompile"].b for node in nodes
    )
    replayed = set()
    for record in tf.data.TFRecordDataset(str(path / WARMUP)):
        request = prediction_log_pb2.PredictionLog.FromString(record.numpy()).predict_log.request
        inputs = {key: tf.make_ndarray(tensor) for key, tensor in request.inputs.items()}
        assert (
            call(model, request.model_spec.signature_name, **inputs)[0].get("status", "ok") == "ok"
        )
        replayed.add(request.model_spec.signature_name)
    assert (
        replayed
        == set(signatures(model))
        == {"serving_default", "analyze", "play", "step", "about"}
    )


@given(seed=seeds)
@settings(max_examples=25)
def test_step_follows_random_games(game, seed):
    positions = random_game(game, seed)
    assert_steps_like_the_library(game, list(map(str, positions)))
    position, moves = positions[seed % (len(positions) - 1)], list(range(game.move_count))
    for move, row in enumerate(
        call(game.parts.model, "step", position=[str(position)] * len(moves), move=moves)
    ):
        legal = move in position.legal_moves()
        assert row["status"] == ("ok" if legal else "invalid: illegal move")
        assert row["next_position"] == (str(position.play(move)) if legal else "")


@given(
    seed=seeds,
    edits=st.lists(
        st.tuples(st.integers(-4, 92), st.sampled_from([*"XOxo.b-_/, 0159\0é", "", "XO"])),
        max_size=3,
    ),
)
@settings(max_examples=60)
def test_verdicts_on_damaged_positions(game, seed, edits):
    texts = []
    for position in random_game(game, seed):
        letters = list(str(position))
        for at, letter in edits:
            letters[at % len(letters)] = letter
        texts += [
            "".join(letters),
            str(position)[:-1] + "-123456789"[seed % 10],
            str(position).swapcase()[:-2],
        ]
    assert_steps_like_the_library(game, texts)


def test_verdicts_on_every_tic_tac_toe_board_and_the_corner_cases():
    boards = ["".join(".XO"[code // 3**cell % 3] for cell in range(9)) for code in range(3**9)]
    assert_steps_like_the_library(
        TTT, [board + turn for board in boards for turn in ("", " x", " o")]
    )
    empty = "." * 81
    texts = [case["position"] for case in RULE_CASES] + [
        " Start\n",
        empty,
        *(f"{empty} {end}" for end in ("x", "o", "x 5", "x -", "o -")),
    ]
    for name in ("ut3", "ut3-count"):
        assert_steps_like_the_library(tictac.game(name), texts)


@pytest.mark.parametrize("model", MODELS)
def test_bad_rows_get_their_own_status_and_disturb_no_other(model):
    game = find_model(model).game
    positions = random_game(game, 3)
    good = [str(position).encode() for position in positions[:5]]
    bad = {
        b"": "invalid: not a position",
        b"X" * 2**20: "invalid: longer than 64 KB",
        b"\xff\xfe\0 secret": "invalid: not a position",
        str(positions[1])
        .replace(".", "X", 2)
        .encode(): "invalid: the marks do not fit the player to move",
        str(positions[-1]).encode(): "game over",
    }
    for signature, numbers in {
        "serving_default": {},
        "analyze": {},
        "play": {"level": 5, "seed": 7},
        "step": {"move": -1},
    }.items():

        def ask(texts, signature=signature, numbers=numbers):
            return call(
                model,
                signature,
                position=texts,
                **{key: [n] * len(texts) for key, n in numbers.items()},
            )

        rows = ask([*bad, *good])
        assert [row["status"] for row in rows] == [*bad.values(), *["ok"] * len(good)]
        assert all(
            (row.get("move", -1), row.get("square", "")) == (-1, "") for row in rows[: len(bad)]
        )
        for text, row in zip(good, rows[len(bad) :], strict=True):
            assert row == {
                key: pytest.approx(value, abs=1e-5) for key, value in ask([text])[0].items()
            }
    extremes = [-(2**31), -2, 2**31 - 1]
    rows = call(
        model, "play", position=["start"] * 6, level=[*extremes, 0, 6, 1], seed=extremes * 2
    )
    assert [row["status"] for row in rows] == ["invalid: level out of range"] * 5 + ["ok"]
    moves = [*extremes, game.move_count, game.start().legal_moves()[0]]
    rows = call(model, "step", position=["start"] * 5, move=moves)
    assert [row["status"] for row in rows] == ["invalid: move out of range"] * 4 + ["ok"]


@pytest.mark.parametrize(
    ("model", "level"), [("ttt-dqn", 1), ("ttt-dqn", 5), ("ut3-td", 1), ("ut3-td", 3)]
)
def test_levels_choose_as_the_librarys_do(model, level):
    agent = tictac.load(model, level=level)
    position, draws = agent.game.parse("a1"), 3000
    rows = call(
        model,
        "play",
        position=[str(position)] * draws,
        level=[level] * draws,
        seed=list(range(draws)),
    )
    seen, [chances] = (
        Counter(row["move"] for row in rows),
        agent.policy([position]).chances,
    )
    assert set(seen) <= set(chances)
    assert {move: seen[move] / draws for move in chances} == pytest.approx(chances, abs=0.035)


def test_no_level_misses_a_win_and_the_top_one_varies_its_games():
    chances = [each for seed in range(10) for each in random_game(UT3, seed) if winning_moves(each)]
    for level in range(1, 6):
        rows = call(
            "ut3-td",
            "play",
            position=list(map(str, chances)),
            level=[level] * len(chances),
            seed=[0] * len(chances),
        )
        assert [row["outcome"] for row in rows] == [position.turn for position in chances]
    for model in MODELS:
        # In some openings of Connect Four, every move is far better than the next best.
        is_connect4 = model == "connect4-td"
        starts = [tictac.game("connect4").parse(c) for c in "abcd"] if is_connect4 else ["start"]
        texts = [str(start) for start in starts for _ in range(8)]
        options = {"level": [5] * len(texts), "seed": list(range(8)) * len(starts)}
        for _ in range(4 if model in TTT_MODELS else OPENING_PLIES):
            texts = [row["next_position"] for row in call(model, "play", position=texts, **options)]
        assert len(set(texts)) > len(starts), model


def test_looking_ahead_beats_the_plain_network():
    def top_level(position):
        return call("ut3-count-td", "play", position=[str(position)], level=[5], seed=[0])[0][
            "move"
        ]

    assert tictac.match(top_level, "ut3-count-td,depth=1", 24, seed=0).elo_low > 0


@pytest.mark.parametrize("model", TTT_MODELS)
def test_every_export_takes_every_win_in_one(model):
    chances = [position for position in tree().positions if winning_moves(position)]
    rows = call(model, "serving_default", position=list(map(str, chances)))
    assert [row["outcome"] for row in rows] == [position.turn for position in chances]
    assert call(model, "analyze", position=list(map(str, chances))) == rows


def test_analyze_scores_every_move_from_the_top_levels_look_ahead():
    positions = random_game(tictac.game("ut3-count"), 1)[8:-1]
    texts, fives = list(map(str, positions)), [5] * len(positions)
    analysed = call("ut3-count-td", "analyze", position=texts)
    played = call("ut3-count-td", "play", position=texts, level=fives, seed=fives)
    plain = call("ut3-count-td", "serving_default", position=texts)
    for position, row, move in zip(positions, analysed, played, strict=True):
        scored = [move for move, score in enumerate(row["scores"]) if -1 <= score <= 1]
        assert scored == position.legal_moves()
        assert row["scores"][move["move"]] == pytest.approx(row["value"], abs=1e-5)
    assert analysed[0].keys() == plain[0].keys()
    assert [row["move"] for row in analysed] != [row["move"] for row in plain]
