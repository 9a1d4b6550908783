"""How a game looks: what `check` says of each part, and what the terminal and SVG make of it."""

from xml.etree import ElementTree

import pytest

import tictac
from tests.support.common import GAME_2048, MORRIS
from tests.support.games import Race, variant
from tictac.core.looks import pieces_in

GRID = [(x, y) for y in range(4) for x in range(4)]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"tiling": "round"}, '`tiling` is \'round\', not "square" or "hex"'),
        ({"player_colours": ("black", "black")}, "not a colour of their own for each"),
        ({"player_colours": ("black", "mauve")}, "The colours are blue, orange"),
        ({"points": GRID[1:]}, "`points` has 15 places, but `board` has 16 cells"),
        ({"points": [(0, "a"), *GRID[1:]]}, r"not a list of \(x, y\)"),
        ({"points": [GRID[1], *GRID[1:]]}, "puts the cells 0 and 1 in one place"),
        ({"points": [(0.99, 0), *GRID[1:]]}, "are so near"),
        ({"points": GRID, "edges": [(0, 16)]}, r"holds \(0, 16\).* from 0 to 15"),
        ({"move_cells": lambda *_: 3}, "`move_cells` of '0' gives 3, not None or a list"),
        ({"move_cells": lambda *_: ["a1"]}, "numbered in reading order"),
        ({"caption": lambda *_: "two\nlines"}, "`caption` gives"),
        ({"caption": lambda *_: 7}, "`caption` gives 7"),
    ],
)
def test_check_names_a_fault_in_the_looks(members, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.check_game(variant(**members), games=1)


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        (lambda _, state: [["12345"]], "1 to 4 printable characters"),
        (lambda _, state: [[4]], "has the cell 4"),
        (lambda _, state: ["." * (1 + len(state[0]))], "same number of equal rows"),
        (lambda _, state: ["    "], "That is no cell"),
    ],
)
def test_check_names_a_fault_in_the_board(board, cause):
    members = {"outcome": lambda _, state: "x" if state[0] else None, "board": board}
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.check_game(variant(**members, move_cells=lambda *_: [0]), games=1)


def test_a_class_may_have_points_and_edges_of_its_own():
    game = tictac.game(variant(points=lambda _, state: 0, edges=[((0, 0), (0, 1))]))
    assert tictac.check_game(game, games=1).games == 1
    assert game.start().draw() == tictac.game(variant()).start().draw()


def test_points_and_edges_are_drawn_with_the_names_that_the_moves_give_them():
    position = tictac.game(MORRIS).parse("g7 a1")
    lines = position.draw().splitlines()
    assert lines[0].split() == list("abcdefg")
    assert lines[2] == "7 | .-----------.-----------w |"
    assert lines[14] == "1 |[b]----------.-----------. |"
    assert lines[-1] == "White to play. In hand: White 8, Black 8"
    paths = ElementTree.fromstring(position.picture().svg()).findall("{*}path")
    assert len(paths) == 32


def test_hexagons_slant():
    lines = tictac.game("openspiel:hex(board_size=3)").parse("b1 a2").draw().splitlines()
    assert lines[:4] == ["   a b c", "1 \\ . X . \\", " 2 \\[O]. . \\", "  3 \\ . . . \\"]


def test_wide_cells_keep_their_columns():
    game = tictac.game(GAME_2048)
    state = game.start().state._replace(tiles=bytes([11, 1, *[0] * 13, 14]), to_come=0)
    lines = game.set_up(state, 9).draw().splitlines()
    assert (lines[2], lines[5]) == ("1 | 2048    2    .    . |", "4 |    .    .    .  16k |")


def test_a_users_text_stays_text_in_svg():
    game = tictac.game(variant(caption=lambda *_: "</text><a>"))
    assert ElementTree.fromstring(game.start().picture().svg()).find("{*}a") is None


def test_svg_lists_the_scores_of_moves_that_have_no_cell():
    picture = tictac.game(Race()).parse("roll 1").picture().svg({1: 0.25, 2: -0.5}, best=1)
    assert ElementTree.fromstring(picture).findall("{*}text")[-1].text == "go (+0.25), wait (-0.50)"


def test_the_first_moves_are_cells_only_if_they_change_them():
    assert tictac.game(variant()).start().move_cells(2) == [2]
    position = tictac.game(Race()).parse("roll 2 go roll 1")
    assert [position.move_cells(move) for move in position.legal_moves()] == [[], []]
    assert position.draw().splitlines()[1] == " | bg  .  r  .  .  .  .  . |"


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        ("r5", ([0], "5")),
        ("RB", ([0, 1], "")),
        ("br^", ([1, 0], "^")),
        ("bR", None),
        ("rk", None),
        ("g", None),
        ("12", None),
    ],
)
def test_initials_are_pieces(mark, expected):
    assert pieces_in(mark, ("red", "blue", "green", "gold")) == expected


def test_pieces_that_share_a_cell_are_each_drawn():
    discs = ElementTree.fromstring(tictac.game(Race()).start().picture().svg()).findall("{*}circle")
    assert len({(each.get("cx"), each.get("cy"), each.get("fill")) for each in discs}) == 3
