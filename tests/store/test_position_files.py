import csv
import tracemalloc
from itertools import chain

import numpy as np
import pytest

import tictac
from tests.support.common import ROOT, TTT, cli, cli_json
from tests.support.games import variant
from tictac.learners.ttt.labels import built_in_labels, read_labels
from tictac.store import position_files
from tictac.store.position_files import read_rows

CONNECT_FOUR = tictac.game("connect4")
OPEN = "XX./OO./..."  # either player may be to move
CLEAN = "position,move\nX../.O./... x,c3\n.../.../... x,b2\n"
ROWS = [("X../.O./... x", "c3"), (".../.../... x", "b2")]
NOTED = 'note,position,move,Zeit\ncafé,X../.O./... x,c3,1\n"two\nlines",.../.../... x,b2,2\n'
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16, big end first": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "markdown": "| position | move |\n|:--|--:|\n" + "".join(f"| `{a}` | {b} |\n" for a, b in ROWS),
    "code page, extra columns": NOTED.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "semicolons": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "capitals and spaces": CLEAN.replace("position,move", " Position , MOVE").encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,\n").encode(),
    "title": ("My position file, 2026\n\n" + CLEAN).encode(),
    "title like a header": ("Position, best move\n" + CLEAN.replace(",", ";")).encode(),
    "other names": CLEAN.replace("position,move", "board,best_move").encode(),
    "plurals": CLEAN.replace("position,move", "Positions,Moves").encode(),
    "title like the start": ("Start\n" + CLEAN).encode(),
    "title like a move": ("b2,\n" + CLEAN).encode(),
    "pasted from a chat": f"```csv\n{CLEAN}```\n".encode(),
    "comments": ("# mine\n" + CLEAN + "# the end\n").encode(),
    "note that ends in a move": NOTED.replace("two\nlines", "play\nc3").encode(),
    "autocorrect": CLEAN.replace("...", "…").encode(),
    "spreadsheet's apostrophe": CLEAN.replace("\n.", "\n'.").encode(),
    "no last newline": CLEAN.strip().encode(),
    "two files joined": CLEAN.replace("c3\n", "c3\nposition,move\n").encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(contents):
        path = tmp_path / "file.csv"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(saved, form):
    clean = read_labels(saved(CLEAN))
    assert clean.sum() == 2
    assert [row[1:3] for row in read_rows(saved(SAVED[form]), TTT, with_moves=True)] == ROWS
    np.testing.assert_array_equal(read_labels(saved(SAVED[form])), clean)


def test_a_plain_list_keeps_its_bad_rows_and_its_commas(saved):
    rows = read_rows(saved('X0./.../...\n\nx,b,b,b,o,b,b,b,b\n"a1 b2"\noops\n#NAME?\n'), TTT)
    assert [row[:2] for row in rows] == [
        (1, "X0./.../..."),
        (3, "x,b,b,b,o,b,b,b,b"),
        (4, "a1 b2"),
        (5, "oops"),
        (6, "#NAME?"),
    ]


@pytest.mark.parametrize(
    "title", ["My openings, 2026\n\n", "My moves\n", "# my notes\n", "Start\nposition\n"]
)
def test_a_title_above_a_list_is_skipped(saved, title):
    rows = read_rows(saved(f"{title}b2\n'--X/-O-/--- x\n"), TTT)
    assert [row.position for row in rows] == ["b2", "--X/-O-/--- x"]


@pytest.mark.parametrize("header", ["", "TL,TM,TR,ML,MM,MR,BL,BM,BR,class\n"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_column_for_each_cell(saved, header, delimiter):
    text = f"{header}x,x,x,o,o,b,b,b,b,positive\no,o,o,x,x,b,x,b,b,negative\n"
    rows = read_rows(saved(text.replace(",", delimiter)), TTT)
    assert [TTT.parse(row.position).outcome for row in rows] == ["x", "o"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("X../.O./... x,c3\nposition,move\nstart,b2\n", "line 2: the header has rows above it"),
        ("X........,b2\n" * 80 + "position,move\n", "line 81: the header has rows above it"),
        ("b2\nposition\nstart\n", "line 2: the header has rows above it"),
        ("a1 b2\nposition\nstart\n", "line 2: the header has rows above it"),
        ("Brett,Zug\nX........,b2\n", "needs a header row, above line 2"),
        ('[{"format": 1}]', "JSON Lines"),
        ('[\n  {\n    "format": 1', "JSON Lines"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_to_analyse_that_is_ambiguous(saved, contents, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        list(read_rows(saved(contents), TTT))


def test_cells_as_digits_are_named():
    with pytest.raises(tictac.TictacError, match="cells are digits"):
        TTT.parse("100020000")


def test_a_move_may_be_its_number(saved):
    by_number = read_labels(saved("position,move\nX........,4\n"))
    np.testing.assert_array_equal(by_number, read_labels(saved("position,move\nX........,b2\n")))


def test_a_dataset_teaches_what_its_labels_do(tmp_path):
    assert cli("dataset", "--labels", "games", "--out", tmp_path / "a.csv").returncode == 0
    weights = built_in_labels("games")
    targets = weights / weights.sum(axis=1, keepdims=True).clip(1)
    np.testing.assert_allclose(read_labels(tmp_path / "a.csv"), targets, atol=1e-9)


def test_a_record_may_name_its_game_in_capitals(saved):
    record = '{"format": 1, "game": "TTT", "start": "start", "moves": ["b2"]}'
    assert cli_json("analyze", "minimax", "--file", saved(record))[0]["status"] == "ok"


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("position,move,position\n", "line 1: the header has more than one position"),
        ("position,best\n", "line 1: the header has no move"),
        ('position,move,"note\nstart,b2\n', "line 1: a quotation mark"),
        ('position,move,"note\n' + "start,b2\n" * 20_000, "line 1: a quotation mark"),
        ("start,b2\n", "needs a header"),
        (CLEAN + "X..,.O.,...,c3\n", "line 4: it has 4 fields"),
        ('position,move,note\nstart,b2,"open\nb2,a1,x\n', "line 2: a quotation mark"),
        (CLEAN + "start,9\n", "line 4: 9 is no move"),
        ("start,b2\n" + CLEAN, "line 2: the header has rows above it"),
        ("position,move,share\nstart,b2,half\n", "line 2: its share must be a number"),
        (CLEAN + "b2,b2\n", "line 4: b2 is not legal"),
        (CLEAN + "b2,\n", "line 4: it has no move"),
        (CLEAN + "." * 70_000, "line 4: it is longer than 64 KB"),
        ("position,move\n", "no rows"),
        (b"PK\x03\x04...", "workbook"),
        (CLEAN.encode("utf-16-le"), "line 1: .* its encoding is not UTF-8"),
        (CLEAN.replace("...", "…").encode("cp1252"), "line 2: its encoding is not UTF-8"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_is_ambiguous_is_refused_with_its_line(saved, contents, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        read_labels(saved(contents))


def test_memory_does_not_grow_with_the_file(saved):
    def peak(path):
        tracemalloc.start()
        try:
            with pytest.raises(tictac.TictacError, match="64 KB"):
                sum(1 for _ in read_rows(path, TTT))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small, large = (
        peak(saved("position\n" + "a1 b2\n" * rows + "x" * rows * 100)) for rows in (1000, 5000)
    )
    assert large < 1.2 * small


def test_several_moves_in_a_field_may_each_have_a_decimal_point(tmp_path):
    (tmp_path / "moves.csv").write_text("position,move\nstart,0.0 4.0\n")
    assert read_labels(tmp_path / "moves.csv")[0].tolist() == [1, 0, 0, 0, 1, 0, 0, 0, 0]


def positions_in(path, game):
    return [game.parse(row.position) for row in read_rows(path, game)]


@pytest.mark.parametrize(
    "contents",
    [
        "moves,column\n4453,4\n4,4\n",
        "moves,score\n4453,2\n4,-1\n",
        "id\tmoves\n1\t4453\n2\t4\n",
        "set,columns,best\neasy,4453,67\nhard,4,346\n",
        "Moves\n4453\n4\n",
        "Moves:\n4453\nMoves:\n4\n",
        "| Moves |\n| ----- |\n| 4453 |\n| 4 |\n",
        "moves,player\n4453,X\n4,2\n",
        "position,moves\n4453,2\n4,1\n",
    ],
)
def test_a_table_is_read_by_its_header(saved, contents):
    expected = [CONNECT_FOUR.parse("4453"), CONNECT_FOUR.parse("4")]
    assert positions_in(saved(contents), CONNECT_FOUR) == expected


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("4453 2\n7 1\n", "line 1: .* may be a score"),
        ("4453\n4453 -12\n", "line 2: .* may be a score"),
        ("1\t4453\n", "line 1: .* needs a header row"),
        ("4 4 5 3,2\n", "needs a header row, above line 1"),
        ("position\nd6 d5,e6\n", "needs a header row, above line 2"),
        ("played,column\n4,4\n", "needs a header row, above line 2"),
        ("id,mv\n1,4\n", "needs a header row, above line 2"),
        ("played score\n4 2\n", "needs a header row, above line 2"),
        ("game,moves\n4453,4\n", "line 2: '4453' may be the position too"),
        ("board,position\n4453,4\n", "line 2: '4453' may be the position too"),
        ("moves,score\n4453,2\nscore,moves\n2,4453\n", "line 3: the header has rows above"),
        ("4453\n44\nMoves\n4\n", "line 3: the header has rows above"),
        ("moves,turn\n4453,o\n", "line 2: its player is O, but X is to move"),
    ],
)
def test_a_field_that_is_not_understood_is_never_a_move(saved, contents, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        list(read_rows(saved(contents), CONNECT_FOUR))


@pytest.mark.parametrize(
    ("contents", "turn"),
    [
        (f"board,player\n{OPEN},O\n", "o"),
        (f"To move;Board\no;{OPEN}\n", "o"),
        (f"board,player\n{OPEN},X\n", "x"),
        (f"board,winner\n{OPEN},O\n", "x"),
        (f"player,position\nAda,{OPEN} o\n", "o"),
        ("turn,TL,TM,TR,ML,MM,MR,BL,BM,BR\no,x,x,b,o,o,b,b,b,b\n", "o"),
        ("TL,TM,TR,ML,MM,MR,BL,BM,BR,winner\nx,x,b,o,o,b,b,b,b,o\n", "x"),
        ("a1,a2,a3,b1,b2,b3,c1,c2,c3\nx,o,b,x,o,b,b,b,b\n", "x"),
    ],
)
def test_the_header_says_whose_turn_it_is(saved, contents, turn):
    assert positions_in(saved(contents), TTT) == [TTT.parse(f"{OPEN} {turn}")]


@pytest.mark.parametrize(
    "contents",
    [
        f"board,player\n{OPEN},-1\n",
        f"board,wer\n{OPEN},O\n",
        "TL,TM,TR,ML,MM,MR,BL,BM,BR,class\nx,x,b,o,o,b,b,b,b,o\n",
    ],
)
def test_a_doubt_about_the_turn_is_refused(saved, contents):
    with pytest.raises(tictac.TictacError, match="turn"):
        list(read_rows(saved(contents), TTT))


def test_an_empty_row_under_a_title_is_not_the_start(saved):
    game = tictac.game(variant())
    assert positions_in(saved("Report,,\n,,\nposition,a,b\n1 2,3,\n"), game) == [game.parse("1 2")]


def test_labels_are_for_the_player_that_the_table_names(saved):
    labels = read_labels(saved(f"board,player,move\n{OPEN},O,c2\n"))
    np.testing.assert_array_equal(labels, read_labels(saved(f"position,move\n{OPEN} o,c2\n")))


@pytest.mark.parametrize("header", ["", "position\n", "position,note\n"])
@pytest.mark.parametrize("names", ["#1 #2 #3 #4", "R R' U U'", "1 1.0 ² 2", "{a} {b} {c} {d}"])
def test_a_move_may_have_any_name(saved, header, names):
    game = tictac.game(variant(move_name=lambda self, move: names.split()[move]))
    path = saved(header + "# a comment\n" + "\n".join(names.split()))
    assert [position.history for position in positions_in(path, game)] == [(0,), (1,), (2,), (3,)]
    assert not any(row.is_record for row in read_rows(path, game))


@pytest.mark.parametrize("shift", range(3))
def test_utf_8_is_read_wherever_its_characters_fall(saved, shift):
    text = "position,note" + " " * shift + "\n" + f"b2,{'良い手ход' * 100}\n" * 60
    assert positions_in(saved(text), TTT) == [TTT.parse("b2")] * 60


@pytest.mark.parametrize(
    ("top", "line", "with_moves", "cause"),
    [
        ("", "start,b2\n", True, "needs a header"),
        ("", "\n", True, "needs a header"),
        ('position,note\nb2,"\n', '","\n', False, "line 2: .* longer than 64 KB"),
        ('b2,"\n', '","\n', False, "line 1: a quotation mark"),
    ],
)
def test_a_huge_file_is_refused_from_its_beginning(monkeypatch, top, line, with_moves, cause):
    rest = iter([line] * 100_000)
    monkeypatch.setattr(position_files, "read_lines", lambda _: chain(top.splitlines(True), rest))
    with pytest.raises(tictac.TictacError, match=cause):
        list(read_rows("huge.csv", TTT, with_moves))
    assert len(list(rest)) > 80_000


def test_a_dataset_holds_no_formula_and_reads_back(tmp_path):
    (tmp_path / "odd.py").write_text(
        "from tests.support.games import Drop\n"
        "class Odd(Drop):\n"
        "    def move_name(self, move):\n"
        """        return ["@SUM(A1)", "=1+1", "-x'", "+1"][move]\n"""
    )
    name, path = f"py:{tmp_path}/odd.py:Odd", tmp_path / "odd.csv"
    arguments = "--game", name, "--agent", "mcts,sims=20", "--games", 3, "--out", path
    assert cli("dataset", *arguments, cwd=ROOT).returncode == 0
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert {row[key][0] for row in rows for key in ("position", "move")} == {"'"}
    assert min(float(row["value"]) for row in rows) < 0
    read = positions_in(path, tictac.game(name))
    assert [f"'{position}" for position in read] == [row["position"] for row in rows]


@pytest.mark.parametrize("other", ["", ",note"])
def test_a_field_may_hold_a_drawn_board(saved, other):
    position = TTT.parse("a1")
    assert positions_in(saved(f'position{other}\n"{position.draw()}"\n'), TTT) == [position]
