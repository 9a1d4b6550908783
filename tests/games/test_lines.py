"""Connect Four, and k in a row on any board."""

import re
import shlex

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

import tictac
from tests.support.common import TICTAC, cli, cli_json, random_game, seeds
from tests.support.networks import pattern_network_of
from tictac.agents.openspiel import bridge_of
from tictac.engine.kernel import ONGOING, WIN, kernel_of
from tictac.exports.saved_model.rules import tensor_rules_of
from tictac.exports.saved_model.signatures import TextSignatures

CONNECT_FOUR = tictac.game("connect4")


@st.composite
def line_games(draw):
    rows, columns = draw(st.integers(3, 15)), draw(st.integers(3, 15))
    k, gravity = draw(st.integers(3, min(6, max(rows, columns)))), draw(st.integers(0, 1))
    return tictac.game(f"lines,rows={rows},columns={columns},k={k},gravity={gravity}")


def signatures_of(game):
    return TextSignatures(tensor_rules_of(game), pattern_network_of(game))


def winner_by_text(position):
    """The rules once more, by a search of the board as text."""
    rules = position.game.rules
    text = str(position).split()[0]
    for mark in "XO":
        for gap in (0, rules.columns - 1, rules.columns, rules.columns + 1):
            if re.search(f"{mark}(.{{{gap}}}{mark}){{{rules.k - 1}}}", text):
                return mark.lower()
    return None if "." in text else "draw"


@given(game=line_games(), seed=seeds)
@settings(max_examples=60)
def test_the_rules_and_the_kernel_on_any_size(game, seed):
    kernel, positions = kernel_of(game), random_game(game, seed)
    assert [each.outcome for each in positions] == list(map(winner_by_text, positions))
    boards = kernel.pack(positions)
    found = kernel.successors(boards[:-1])
    for ply, position in enumerate(positions[:-1]):
        moves = found.moves[found.origins == ply].tolist()
        assert sorted(moves) == position.legal_moves()
        played = found.boards[found.origins == ply][moves.index(positions[ply + 1].history[-1])]
        assert played.tobytes() == boards[ply + 1].tobytes()
    assert (boards["result"] != ONGOING).tolist() == [bool(each.outcome) for each in positions]
    np.testing.assert_array_equal(kernel.planes(boards), game.planes(positions))


@given(game=line_games(), seed=seeds)
@settings(max_examples=8)
def test_the_graph_on_any_size(game, seed):
    signatures, positions = signatures_of(game), random_game(game, seed)
    texts = [str(position) for position in positions]
    rows = signatures.step(tf.constant(texts[:-1]), tf.constant(positions[-1].history))
    assert [text.decode() for text in rows["next_position"].numpy()] == texts[1:]
    assert [each.decode() or None for each in rows["outcome"].numpy()] == [
        position.outcome for position in positions[1:]
    ]
    assert [np.flatnonzero(row).tolist() for row in rows["legal"]] == [
        position.legal_moves() for position in positions[1:]
    ]


@given(seed=seeds)
@settings(max_examples=50)
def test_openspiel_agrees_on_connect_four(seed):
    for position in random_game(CONNECT_FOUR, seed):
        state = bridge_of(CONNECT_FOUR).state_of(position)
        assert state.legal_actions() == sorted(move % 7 for move in position.legal_moves())
        assert state.returns()[0] == {"x": 1, "o": -1}.get(position.outcome, 0)


@pytest.mark.parametrize(
    ("name", "moves", "outcome"),
    [
        ("connect4", "112244553", "x"),
        ("lines,rows=3,columns=3,k=3", "a1 b1 c1 a2 b2 c2 b3 a3 c3", "x"),
        ("lines,rows=3,columns=3,k=3", "a1 b1 c1 b2 a2 c2 b3 a3 c3", "draw"),
        ("lines,rows=4,columns=4,k=3", "c1 a4 d1 c4 a2", None),
        ("lines,rows=4,columns=4,k=3", "c1 b1 d2 c4 a4", None),
        ("lines,rows=4,columns=4,k=3", "b1 c1 a2 c4 d2", None),
    ],
    ids=["five", "last cell", "full", "wrapped row", "wrapped diagonal", "wrapped antidiagonal"],
)
def test_corner_cases(name, moves, outcome):
    game = tictac.game(name)
    *_, before, position = game.parse_all(moves)
    assert position.outcome == game.parse(str(position)).outcome == outcome
    found = kernel_of(game).successors(kernel_of(game).pack([before]))
    [result] = found.boards["result"][found.moves == position.history[-1]]
    assert result == {"x": WIN, "draw": 0, None: ONGOING}[outcome]
    row = signatures_of(game).step(tf.constant([str(before)]), tf.constant(position.history[-1:]))
    assert row["outcome"].numpy()[0].decode() == (outcome or "")


@pytest.mark.parametrize("text", ["4453", "4 4 5 3", "d d e c", "D6 d5 e6 c6", "1. d d 2. e c"])
def test_a_column_is_a_move_and_digits_are_a_game(text):
    assert str(CONNECT_FOUR.parse(text)) == "......./......./......./......./...O.../..OXX.. x"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4444444", "at move 7, d1 is not legal here: column d is full"),
        ("d1", "a mark in column d falls to d6"),
        ("1.234567E+06", "a spreadsheet has made a number of it"),
        ("448", "is no column: they are a to g, or 1 to 7"),
        ("X....../......./......./......./......./....... o", "nothing under it"),
    ],
)
def test_a_bad_position_names_its_cause(text, message):
    with pytest.raises(tictac.TictacError, match=message):
        CONNECT_FOUR.parse(text)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lines,rows=16,columns=8,k=5", "rows must be .* 3 to 15"),
        ("lines,rows=8,columns=8,k=7", "k must be .* 3 to 6"),
        ("lines,rows=4,columns=3,k=5", "fits nowhere"),
        ("lines,rows=4,k=3", "write lines,rows=R"),
    ],
)
def test_a_bad_size_is_refused(name, message):
    with pytest.raises(tictac.TictacError, match=message):
        tictac.game(name)


def test_files_of_digits_are_analysed(tmp_path):
    for text in ("4453\n121212\n", "set;Position\na;4453.0\nb;121212.0\n"):
        (tmp_path / "games.csv").write_text(text)
        rows = cli_json("analyze", "connect4-td,depth=2", "--file", tmp_path / "games.csv")
        assert [row["status"] for row in rows] == ["ok", "ok"]
        assert (rows[1]["square"], rows[1]["proved"]) == ("a3", True)


def test_a_mark_is_dropped_by_its_column_in_the_terminal():
    done = cli("play", "--game", "connect4", "--level", "1", "--as", "x", stdin="d\n9\n4\nquit\n")
    assert "is no column" in done.stdout
    assert re.search(r"d6 \w\d d\d \w\d", done.stdout)


@pytest.mark.slow
def test_a_short_run_on_an_odd_size_learns_and_goes_on(tmp_path):
    game = "lines,rows=4,columns=5,k=4,gravity=1"
    tictac.train("td", tmp_path, game=game, games=1000, nodes=40, batch=256, workers=0)
    run = tictac.train("td", tmp_path, games=100)
    assert run.metrics[-1]["games"] == 1100
    assert tictac.match(f"{tmp_path},depth=1", "greedy", 200, seed=0).elo_low > 0
    served = tf.saved_model.load(str(run.model_dir / "2")).signatures["play"]
    rows = served(
        position=tf.constant(["...../...../OOO../XXX.. x"] * 5),
        level=tf.range(1, 6),
        seed=tf.range(5),
    )
    assert set(rows["square"].numpy()) == {b"d4"}


@pytest.mark.slow
def test_the_other_commands_work(tmp_path):
    [bench] = cli_json("bench", "connect4-td")
    assert (bench["perft_depth"], bench["perft"]) == (9, 39_394_572)
    [book] = cli_json("book", "connect4-td", "--to", tmp_path, "--nodes", 9000, "--min-nodes", 900)
    assert book["book"]["positions"] > 5
    engine = f"ugi:{shlex.join(TICTAC)} engine {book['path']},nodes=1000"
    assert tictac.match(engine, "greedy", 4, game="connect4", seed=0).wins == 4
    assert cli("dataset", "--game", "connect4", "--games", 1).stdout.count("\n") > 7
