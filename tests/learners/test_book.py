import json
import shutil
import signal
import subprocess
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

import tictac
from tests.support.common import DATA, TICTAC, UT3, cli_json, random_game
from tictac.exports.source import Source
from tictac.games.shared.marks import symmetries
from tictac.learners.book import Study
from tictac.learners.book_notes import Notes
from tictac.store import books
from tictac.store.books import Book, Entry, images
from tictac.store.models import BOOK, CARD, PATTERN_WEIGHTS, find_model
from tictac_cli.book import command

CORNER = UT3.parse("e5 d4")
BAD_REPLY = UT3.move_index("b2")  # it sends O back to the centre


def study(folder, jobs=1):
    plan = Study(Source("ut3-td"), 20_000, 500, jobs)
    return plan.entries(plan.notes_in(folder), lambda *_: None)


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    return list(study(tmp_path_factory.mktemp("notes")))


@pytest.fixture
def booked(tmp_path):
    """A model whose book holds one move that no search would play."""
    version = shutil.copytree(find_model("ut3-td").path, tmp_path / "booked" / "1")
    books.write(Book([Entry(images(CORNER)[0], BAD_REPLY, 100_000)]), UT3, version)
    (version / CARD).write_text(json.dumps(find_model(version).card | {"book": {}}))
    return version


def test_a_book_is_the_same_for_any_number_of_jobs(entries, tmp_path):
    assert list(study(tmp_path, jobs=3)) == entries


def test_a_study_goes_on_from_its_notes_and_searches_only_the_damaged_again(
    entries, tmp_path, monkeypatch
):
    list(study(tmp_path))
    [notes] = tmp_path.iterdir()
    notes.write_bytes(notes.read_bytes().replace(b'"o"', b'"x"', 1)[:-5])
    searched, search = [], Study._moves_in
    monkeypatch.setattr(Study, "_moves_in", lambda *given: searched.append(1) or search(*given))
    for _ in range(2):
        assert list(study(tmp_path)) == entries
        assert len(searched) == 2


def test_each_network_and_size_of_search_has_its_own_notes(tmp_path):
    plans = [("ut3-td", 900, 100), ("ut3-td", 800, 100), ("ut3-td", 900, 200)]
    plans.append(("ut3-count-td", 900, 100))
    paths = {Study(Source(name), *sizes, 1).notes_in(tmp_path).path for name, *sizes in plans}
    assert len(paths) == len(plans)


def test_notes_follow_a_models_weights_and_not_its_name(booked, tmp_path):
    def notes(model):
        return Study(Source(model), 900, 100, 1).notes_in(tmp_path).path

    assert notes(booked) == notes("ut3-td")
    weights = dict(np.load(booked / PATTERN_WEIGHTS))
    np.savez(booked / PATTERN_WEIGHTS, **weights | {"output.bias": weights["output.bias"] + 1})
    assert notes(booked) != notes("ut3-td")


def test_a_book_answers_likely_lines_for_both_seats_and_spends_most_on_them(entries):
    book = Book(entries)
    for seat, least_plies in ("x", 4), ("o", 8):
        opponent, position, efforts = tictac.load("ut3-td", nodes=125), UT3.start(), []
        while position.turn != seat or (moves := book.moves_in(position, 0)):
            opponent.new_game()
            if position.turn == seat:
                efforts += {e.nodes for e in entries if e.image in images(position)}
            position = position.play(
                moves[0] if position.turn == seat else opponent.analyze(position).move
            )
        assert position.plies >= least_plies
        assert efforts[0] > efforts[-1] >= 500
    assert max(entry.nodes for entry in entries) <= 20_000


def test_a_book_holds_what_a_search_of_that_size_plays_and_no_position_twice(entries):
    first = next(entry for entry in entries if entry.image.count(b"X") == 0)
    assert first.move == tictac.load("ut3-td", nodes=first.nodes).move(UT3.start())
    cells = np.array([list(entry.image) for entry in entries], np.uint8)
    kinds = Counter(min(map(bytes, row[symmetries(9, 9)])) for row in cells)
    assert len(kinds) == len(entries) > 50


@pytest.mark.parametrize("cells", symmetries(9, 9))
def test_an_entry_serves_every_image_of_its_position(cells):
    *_, before, after = random_game(UT3, seed=1)[:12]
    book = Book([Entry(images(before)[0], after.history[-1], 1)])
    turned = UT3.start()
    for move in before.history:
        turned = turned.play(int(cells[move]))
    assert book.moves_in(turned, 0) == [cells[after.history[-1]]]
    assert book.moves_in(after, 0) == []


def test_symmetric_twins_of_a_move_are_all_offered():
    centre = UT3.parse("e5")
    moves = Book([Entry(images(centre)[0], UT3.move_index("d4"), 1)]).moves_in(centre, 0)
    assert list(map(UT3.move_name, moves)) == ["d4", "f4", "d6", "f6"]


@pytest.mark.parametrize(
    ("options", "is_used"),
    [
        ("ms=5", True),
        ("ms=20", False),
        ("ms=5,book=0", False),
        ("nodes=1000", False),
        ("ms=5,depth=3", False),
    ],
)
def test_only_a_timed_search_that_is_shorter_than_the_books_uses_it(booked, options, is_used):
    agent = tictac.load(f"{booked},{options}")
    assert (agent.move(CORNER) == BAD_REPLY) == is_used
    assert agent.analyze(CORNER).move != BAD_REPLY


def test_export_keeps_the_book(booked, tmp_path):
    version = tictac.export(booked, to=tmp_path / "serving")
    assert tictac.load(version, ms=5).move(CORNER) == BAD_REPLY


def test_a_model_whose_book_has_no_positions_is_exported(booked, tmp_path):
    shutil.copy(DATA / "empty_book.npz", booked / BOOK)  # which release 1.0.0 wrote
    version = tictac.export(booked, to=tmp_path / "serving")
    assert books.read(find_model(version)).entries == {}
    assert tictac.load(version, ms=1).move(CORNER) in CORNER.legal_moves()


def test_the_command_says_why_a_book_would_be_empty(tmp_path):
    flat = shutil.copytree(find_model("ut3-td").path, tmp_path / "flat" / "1")
    weights = dict(np.load(flat / PATTERN_WEIGHTS))
    np.savez(flat / PATTERN_WEIGHTS, **{name: 0 * array for name, array in weights.items()})
    options = ["--to", str(tmp_path / "out"), "--nodes", "20000", "--min-nodes", "10000"]
    with pytest.raises(tictac.TictacError, match=r"would be empty.*--min-nodes 10000"):
        CliRunner().invoke(command, [str(flat), *options], catch_exceptions=False)
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (None, "book.npz is damaged"),
        ({"nodes": np.zeros(2, np.int64)}, "nodes is missing, or has the wrong shape"),
        ({"moves": np.array([40.0])}, "moves is missing, or has the wrong shape"),
        ({"moves": np.array([40], np.uint8)}, "not legal"),
        ({"moves": np.array([200], np.uint8)}, "not legal"),
    ],
)
def test_a_damaged_book_is_explained(booked, changes, cause):
    if changes:
        np.savez(booked / BOOK, **dict(np.load(booked / BOOK)) | changes)
    else:
        (booked / BOOK).unlink()
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.load(booked)


@pytest.mark.slow
def test_the_command_publishes_the_book_and_says_how(entries, tmp_path):
    arguments = "book ut3-td --to out --nodes 20000 --min-nodes 500"
    [answer] = cli_json(*arguments.split(), cwd=tmp_path)
    model = find_model(answer["path"])
    assert list(books.read(model).entries.values()) == entries
    assert model.card["book"] == answer["book"]
    assert answer["book"]["command"] == f"tictac {arguments}"
    assert (answer["book"]["positions"], answer["book"]["interrupted"]) == (len(entries), False)
    assert not list(tmp_path.rglob("*.notes"))


@pytest.mark.slow
def test_ctrl_c_publishes_the_plies_so_far(tmp_path):
    with subprocess.Popen(
        [*TICTAC, "book", "ut3-td", "--to", tmp_path, "--nodes", "10000000", "--min-nodes", "100"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stderr if "lines" in line and "ply 1," not in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    model = find_model(tmp_path / "ut3-td")
    assert model.card["book"]["interrupted"]
    assert books.read(model).moves_in(UT3.start(), 0)
    [notes] = tmp_path.rglob("*.notes")
    assert Notes(notes).recall("x", UT3.start())
