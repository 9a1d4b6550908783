"""LiteRT, ONNX and CodinGame, and what all the formats promise."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import (
    BOXES,
    NIM,
    ROOT,
    TTT,
    TTT_MODELS,
    UT3_COUNT,
    cli,
    cli_json,
    random_game,
    slow_but,
)
from tests.support.networks import constant_network

FORMATS = {"litert": ".tflite", "onnx": ".onnx"}


def run_file(path, planes):
    if path.suffix == ".onnx":
        import onnx
        import onnxruntime

        assert {node.domain for node in onnx.load(path).graph.node} == {""}
        session = onnxruntime.InferenceSession(path)
        names = [each.name for each in session.get_outputs()]
        return dict(zip(names, session.run(names, {"planes": planes}), strict=True))
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(path))
    assert list(interpreter.get_signature_list()) == ["serving_default"]
    return interpreter.get_signature_runner()(planes=planes)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("model", slow_but(["ut3-td", *TTT_MODELS], "ut3-td", "ttt-qlearn"))
def test_a_file_answers_as_keras_does(tmp_path, model, kind):
    path, network = tictac.export(model, tmp_path, format=kind), tictac.keras_model(model)
    assert path == tmp_path / f"{model}{FORMATS[kind]}"
    about = json.loads(path.with_name(f"{path.name}.json").read_text())
    game = tictac.game(about["game"])
    planes = game.planes(random_game(game, 99)[:-1])
    [answer] = run_file(path, planes).values()
    np.testing.assert_allclose(answer, np.squeeze(network(planes)), atol=1e-3, rtol=1e-4)
    for vector in about["vectors"]:
        assert vector["planes"] == game.planes([game.parse(vector["position"])])[0].tolist()


@pytest.mark.parametrize("kind", FORMATS)
def test_a_users_network_for_a_users_game(tmp_path, kind):
    game = tictac.game(NIM)
    network = constant_network(game, 0.5, [1, 2, 3])
    path = tictac.export(network, tmp_path / f"nim{FORMATS[kind]}", format=kind, game=game)
    answer = run_file(path, game.planes([game.start()]))
    assert (answer["value"].tolist(), answer["scores"].tolist()) == ([0.5], [[1, 2, 3]])


@pytest.mark.parametrize("kind", FORMATS)
def test_the_example_plays_a_whole_game_without_tictac(tmp_path, kind):
    path = tictac.export("connect4-td", tmp_path, format=kind)
    code = (
        "import runpy, sys; sys.modules.update(tictac=None, tensorflow=None); "
        f"runpy.run_path({str(ROOT / 'examples/play_portable.py')!r}, run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    *rows, verdict = done.stdout.splitlines() or [done.stderr]
    assert tictac.game("connect4").parse(" ".join(rows)).caption() == verdict


@pytest.mark.parametrize(
    ("name", "width", "output"),
    [(BOXES, 1, "value"), (BOXES, 49, "q_values"), ("ttt", 1, "value")],
    ids=["extra turns", "scores", "draws"],
)
def test_the_example_moves_as_the_library_does_at_a_depth_of_one(tmp_path, name, width, output):
    example, game = runpy.run_path(str(ROOT / "examples/play_portable.py")), tictac.game(name)
    dense = keras.layers.Dense(width, "tanh", kernel_initializer=keras.initializers.HeNormal(0))
    network = keras.Sequential([keras.Input(game.plane_shape), keras.layers.Flatten(), dense])
    path = tictac.export(network, tmp_path, format="onnx", game=game, output=output)
    portable = example["open_network"](str(path))
    agent = tictac.load(network, game, depth=1, output=output)
    for position in (each for seed in range(8) for each in random_game(game, seed)[:-1]):
        scores = agent.analyze(position).scores
        move = example["best_move"](portable, game.rules, position.state)
        assert scores[move] == pytest.approx(max(scores.values()), abs=1e-4)


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not on PATH")
    folder, name = tmp_path_factory.mktemp("bot"), 'a\n#error "*/ \\'
    path = tictac.export("ut3-count-td", folder / "bot.c", name, format="codingame")
    assert len(path.read_text().encode("utf-16-le")) // 2 <= 100_000
    subprocess.run(["gcc", "bot.c", "-lm"], cwd=folder, check=True)
    return folder / "a.out"


def test_the_bot_scores_the_moves_on_offer_as_the_library_does(bot):
    agent, gaps = tictac.load("ut3-count-td", depth=1), []
    for seed in range(4):
        positions, lines = random_game(UT3_COUNT, seed), []
        turns = positions[seed % 2 : -1 : 2]
        for position in turns:
            last = divmod(position.history[-1], 9) if position.plies else (-1, -1)
            offered = divmod(positions[position.plies + 1].history[-1], 9)
            lines += ["{} {}".format(*last), "1", "{} {}".format(*offered)]
        done = subprocess.run([bot, "1"], input="\n".join(lines), capture_output=True, text=True)
        assert done.stdout.splitlines() == lines[2::3]
        scores = map(float, re.findall(r"score (\S+)", done.stderr))
        for position, score in zip(turns, scores, strict=True):
            gaps.append(
                score - agent.analyze(position).scores[positions[-1].history[position.plies]]
            )
    assert len(gaps) > 80
    assert np.abs(gaps).mean() < 0.003 and np.abs(gaps).max() < 0.02


def ask(process, position, side):
    """One turn of CodinGame's protocol on a board of this side, with the offers out of order."""
    last = divmod(position.history[-1], side) if position.plies else (-1, -1)
    offers = [divmod(move, side) for move in reversed(position.legal_moves())]
    lines = [last, [len(offers)], *offers]
    print(*(" ".join(map(str, line)) for line in lines), sep="\n", file=process.stdin, flush=True)
    answer = tuple(map(int, process.stdout.readline().split()))
    assert answer in offers
    return answer[0] * side + answer[1]


def started(bot):
    pipe = subprocess.PIPE
    return subprocess.Popen([bot, "1"], stdin=pipe, stdout=pipe, stderr=pipe, text=True)


@pytest.mark.parametrize("seat", "xo")
def test_the_bot_plays_the_plain_league_perfectly_against_every_line(bot, seat):
    perfect, lines, outcomes = tictac.load("minimax", TTT), [()], set()
    for line in lines:  # which grows by each turning that the opponent does not take
        with started(bot) as process:
            position = TTT.start()
            while not position.outcome:
                if position.turn == seat:
                    move, scores = ask(process, position, 3), perfect.analyze(position).scores
                    assert round(scores[move]) == round(max(scores.values()))
                elif position.plies < len(line):
                    move = line[position.plies]
                else:
                    move, *others = position.legal_moves()
                    lines += [(*position.history, other) for other in others]
                position = position.play(move)
        outcomes.add(position.outcome)
    assert outcomes == {seat, "draw"}


@pytest.mark.parametrize("opening", ["", "a1", "b1", "b2", "c3", "d1", "d4", "g7"])
def test_the_bot_takes_no_opening_of_ultimate_for_the_plain_league(bot, opening):
    """After a1, d1, d4 and g7, every move on offer is in the top-left board."""
    agent, position = tictac.load("ut3-count-td", depth=1), UT3_COUNT.parse(opening or "start")
    with started(bot) as process:
        for _ in range(4):
            move, scores = ask(process, position, 9), agent.analyze(position).scores
            if position.history == (0,):  # The leagues are alike so far, and only b2 suits both.
                assert UT3_COUNT.move_name(move) == "b2"
            else:
                assert scores[move] == pytest.approx(max(scores.values()), abs=0.02)
            position = position.play(move)
            position = position.play(position.legal_moves()[0])


def test_the_bot_plays_whole_games(bot):
    result = tictac.match(f"codingame:{bot} 4", "ut3-count-td,level=1", 6, seed=0)
    assert (result.wins, result.forfeits) == (6, (0, 0))


@pytest.mark.parametrize(
    ("model", "kind", "message"),
    [
        ("ut3-td", "codingame", "Its formats are saved_model, web, c, litert, onnx."),
        ("ut3-td", "tflite", "litert"),
    ],
)
def test_a_format_that_a_model_cannot_have_is_refused(tmp_path, model, kind, message):
    done = cli("export", model, "--to", tmp_path / "out", "--format", kind)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_missing_converter_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tf2onnx", None)
    with pytest.raises(tictac.TictacError, match=r'pip install "\.\[onnx\]"'):
        tictac.export("ttt-dqn", tmp_path, format="onnx")


@pytest.mark.parametrize(
    ("kind", "name"), [("web", "index.html"), ("web", "style.css"), ("codingame", "bot.c")]
)
def test_an_export_replaces_its_own_files_and_none_of_the_users(tmp_path, kind, name):
    def export():
        return tictac.export("ut3-count-td", tmp_path, "bot", format=kind)

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    (tmp_path / "notes.txt").write_text("mine")
    [[row]] = cli_json(
        "export", "ut3-count-td", "--to", tmp_path, "--name", "bot", "--format", kind
    )
    assert row["path"] == str(export())
    (tmp_path / name).write_text("edited")
    before = contents()
    with pytest.raises(tictac.TictacError, match=f"{name} is no export of tictac's"):
        export()
    assert contents() == before
    assert (tmp_path / "notes.txt").read_text() == "mine"
