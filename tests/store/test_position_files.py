import tracemalloc

import numpy as np
import pytest

import tictac
from tests.support.common import TTT, cli, cli_json
from tictac.learners.ttt.labels import built_in_labels, read_labels
from tictac.store.position_files import read_rows

CLEAN = "position,move\nX../.O./... x,c3\n.../.../... x,b2\n"
ROWS = [("X../.O./... x", "c3"), (".../.../... x", "b2")]
NOTED = 'note,position,move,Zeit\ncafé,X../.O./... x,c3,1\n"two\nlines",.../.../... x,b2,2\n'
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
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
    "autocorrect in a code page": CLEAN.replace("...", "…").encode("cp1252"),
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


@pytest.mark.parametrize("title", ["My openings, 2026\n\n", "# my notes\n", "Start\nposition\n"])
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
        peak(saved("position\n" + "a1 b2\n" * rows + "x" * rows * 100)) for rows in (3000, 30_000)
    )
    assert large < 1.2 * small


def test_several_moves_in_a_field_may_each_have_a_decimal_point(tmp_path):
    (tmp_path / "moves.csv").write_text("position,move\nstart,0.0 4.0\n")
    assert read_labels(tmp_path / "moves.csv")[0].tolist() == [1, 0, 0, 0, 1, 0, 0, 0, 0]
