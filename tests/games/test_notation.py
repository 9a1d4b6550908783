from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tictac
from tests.support.common import TTT, UT3, random_game, seeds

CENTRE = "........./........./........./........./....X..../........./........./........./........."


@given(seed=seeds)
@settings(max_examples=15)
def test_whatever_prints_parses_back(game, seed):
    for position in random_game(game, seed):
        moves = " ".join(map(game.move_name, position.history)) or "start"
        for text in (str(position), position.draw(), moves):
            assert game.parse(text) == position
        ElementTree.fromstring(position.picture().svg(dict.fromkeys(position.legal_moves(), 0.5)))


@given(
    text=st.text() | st.text("XOxo.-_b/|, \n019ae5"),
    seed=seeds,
    at=st.integers(0, 400),
    drawn=st.booleans(),
)
@settings(max_examples=300)
def test_no_text_raises_anything_else(game, text, seed, at, drawn):
    positions = random_game(game, seed % 20)
    position = positions[seed % len(positions)]
    whole = position.draw() if drawn else str(position)
    at %= len(whole)
    for attempt in (text, whole[:at] + text[:2] + whole[at + 1 :], whole[:at]):
        with suppress(tictac.TictacError):
            parsed = game.parse(attempt)
            assert game.parse(str(parsed)) == parsed


@pytest.mark.parametrize(
    "text",
    [
        "X../.O./...",
        "x__|-o-|bbb X",
        "x,b,b,b,o,b,b,b,b",
        " X...O....\tx\n",
        "X..\n.O.\n...",
        "A1 b2",
        "1. a1 b2",
        "1.a1 b2",
        "start moves a1 b2",
        "X../.../... o moves b2",
        TTT.parse("a1").draw() + "\nmoves b2",
    ],
)
def test_generous_forms(text):
    assert str(TTT.parse(text)) == "X../.O./... x"


@pytest.mark.parametrize(
    ("cells", "turn"),
    [("X../.../...", "o"), ("O../.../...", "x"), ("XXX/OO./O..", "o"), ("OOO/XX./X..", "x")],
)
def test_the_player_that_is_left_out(cells, turn):
    assert TTT.parse(cells).turn == turn


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (TTT, "", "empty"),
        (TTT, "X../.0./...", "did you mean O"),
        (TTT, "X../.O./... 0", "did you mean O"),
        (TTT, "X../.O./.. x", "group 3 has 2 cells"),
        (TTT, "X../.O./...x", "group 3 has 4 cells"),
        (TTT, "X../.Z./...", "'Z' is no cell"),
        (TTT, "X../.O./... x 5", "comes the player"),
        (TTT, "XX./.../...", "cannot be O's turn"),
        (TTT, "XXX/OOO/...", "both players"),
        (TTT, "XXX/OO./O.. x", "already won"),
        (TTT, "a1 a1", "at move 2"),
        (TTT, " " * 65537, "64 KB"),
        (UT3, UT3.parse("e5").draw().rpartition("\n")[0], "the line under the board"),
        (UT3, CENTRE, "player to move and the board"),
        (UT3, f"{CENTRE} o 0", "1-9 or -"),
        (UT3, f"{CENTRE} x 5", "cannot be X's turn"),
        (UT3, f"{CENTRE.replace('X', 'O')} x 5", "X starts"),
        (UT3, f"{CENTRE} o 1", "no X is on a cell that sends"),
        (UT3, f"{CENTRE} o -", "no X sends to a closed"),
        (UT3, str(UT3.parse("e4 e2 e6 e8 e5"))[:-1] + "5", "is closed"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_errors_name_the_cause(game, text, cause):
    with pytest.raises(tictac.TictacError, match=cause) as caught:
        game.parse(text)
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        *(
            ("connect4", text, "may be a score")
            for text in ("4453 2", "4453 -2", "4453 0", "44 12", "4453,2", "1\t4453", "d d e c 2")
        ),
        ("connect4", "d6 0.5", "'0.5' is no column"),
        ("connect4", "4453.", "'4453.' is no column"),
        ("lines,rows=4,columns=12,k=4,gravity=1", "12", "one column or two"),
        ("connect4", ",".join("b" * 12 + "xo" + "b" * 28) + ",win", "UCI Connect-4"),
        ("connect4", ",".join("b" * 36 + "xobbbb"), "UCI Connect-4"),  # valid by rows too
        ("connect4", "0" * 38 + "1200", "Kaggle"),
        ("connect4", str([0] * 38 + [1, 2, 0, 0]), "Kaggle"),
        ("lines,rows=15,columns=15,k=5", "8,8,120", "Gomocup"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_form_that_others_publish_is_named_and_not_misread(game, text, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.game(game).parse(text)
