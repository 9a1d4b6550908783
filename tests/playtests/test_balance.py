"""A playtest's variants, its folder and its report."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

import tictac
from tests.support.common import NIM, PIG, TICTAC, cli, wait_until
from tests.support.designs import Coins, Nim, knowing
from tests.support.in_c import PIG_IN_C
from tictac.playtests.sessions import Playtester, play
from tictac.playtests.variants import lay_out
from tictac.support.errors import RunError
from tictac.support.pool import Local

SMALL = {"games": 9, "nodes": 10, "seeds": 2, "jobs": 1}


@pytest.fixture
def played(monkeypatch):
    """Playtests in this process, with perfect networks. It lists the players."""
    runs = []

    class Untrained(Playtester):
        def playtest(self, recipe, run, options, terms):
            network = knowing(game := recipe())
            if run.is_file():
                raise RunError("it is in the way.")
            run.mkdir(parents=True, exist_ok=True)
            runs.append(f"{run.parent.name}/{run.name}")
            return play(game, network, network, terms)

    module = sys.modules[tictac.balance.__module__]
    monkeypatch.setattr(module, "Worker", lambda *_, env: Local(Untrained))
    return runs


@pytest.fixture
def without_plots(monkeypatch):
    monkeypatch.setattr("tictac.playtests.plots.draw_all", lambda *_: [])


@pytest.mark.parametrize(
    ("game", "vary", "expected"),
    [
        (f"{PIG}(goal=9)", {"seats": "2, 3"}, [f"{PIG}(goal=9,seats={n})" for n in (2, 3)]),
        (PIG_IN_C, {"goal": np.array([9])}, [f"{PIG_IN_C}(goal=9)"]),
        ("connect4", {"k": [3], "gravity": "false"}, ["lines,rows=6,columns=7,k=3"]),
        (
            "openspiel:hex(board_size=3)",
            {"swap": "true"},
            ["openspiel:hex(board_size=3,swap=True)"],
        ),
    ],
    ids=["py", "c", "lines", "openspiel"],
)
def test_every_kind_of_game_has_variants(game, vary, expected):
    assert [variant.game.text for variant in lay_out(game, vary)] == expected


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (NIM, {"vary": {"heap": "5,0"}}, "with heap=0: "),
        (NIM, {"vary": {"heaps": [5]}}, "unexpected keyword argument 'heaps'"),
        (NIM, {"vary": {"heap": "5,,6"}}, "cannot read the values"),
        (NIM, {"vary": {"heap": "(5,"}}, "cannot read the values"),
        (NIM, {"vary": {"heap": "5,5"}}, "twice"),
        (NIM, {"vary": {"heap": 5}}, "a list of values"),
        (NIM, {"vary": {"heap": [{5}]}}, "must be a literal"),
        (NIM, {"vary": {"heap": "1e999"}}, "must be a literal"),
        (NIM, {"vary": {"heap": range(10**12)}}, "1 to 32 values"),
        (NIM, {"vary": dict.fromkeys("ab", range(6))}, "36 variants"),
        (NIM, {"vary": {"a=1,b": [5]}}, "no name of a parameter"),
        (Nim(), {"vary": {"heap": [5]}}, "give their class"),
        ("ttt", {"vary": {"k": [3]}}, "no parameters"),
        ("connect4", {"vary": {"k": "4,99"}}, "with k=99: "),
        (NIM, {"seeds": 1}, "seeds"),
        (NIM, {"training": {"seed": 1}}, "takes no seed"),
        (NIM, {"training": {"lr": -1}}, "lr"),
    ],
)
def test_every_value_is_checked_before_anything_starts(tmp_path, game, options, message):
    with pytest.raises(tictac.TictacError, match=message):
        tictac.balance(game, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_rows_and_the_table_have_each_variant(tmp_path, played, without_plots):
    result = tictac.balance(Coins, tmp_path, vary={"seats": [1, 3], "odds": [(0.5,)]}, **SMALL)
    rows = json.loads((tmp_path / "results.json").read_text())
    keys = "game games seats draws cut_off mean_plies mean_moves skill first_moves"
    assert all(row.keys() >= set(keys.split()) and row["games"] == 9 for row in rows)
    assert [row["mean_plies"] for row in rows] == [2, 6]
    assert [seat["player"] for seat in rows[1]["seats"]] == ["a", "b", "c"]
    assert all(seat["low"] <= seat["share"] <= seat["high"] for seat in rows[1]["seats"])
    assert all(row["variant"] in str(result) for row in rows)
    assert max(map(len, str(result).splitlines())) <= 100


def test_the_title_has_the_parameters_that_do_not_vary(tmp_path, played, without_plots):
    result = tictac.balance(f"{PIG}(goal=4,seats=3)", tmp_path, vary={"seats": [2]}, **SMALL)
    assert str(result).startswith("A playtest of Pig, with goal=4\n")
    assert "<h1>A playtest of Pig, with goal=4</h1>" in (tmp_path / "report.html").read_text()


def test_the_title_names_no_folder(tmp_path):
    source = "from tests.support.designs import Coins\nclass Mine(Coins):\n"
    (tmp_path / "mine.py").write_text(source + " def __init__(self, table): super().__init__()")
    [variant] = lay_out(f"py:{tmp_path}/mine.py:Mine(table='/home/me/odds.csv')", {})
    assert variant.constants == "table=odds.csv"


def test_a_second_call_plays_only_what_is_missing(tmp_path, played, without_plots):
    first = tictac.balance(Nim, tmp_path, vary={"heap": [4]}, **SMALL)
    (tmp_path / "heap-5").mkdir()
    (tmp_path / "heap-5" / "seed-1").write_text("mine")
    second = tictac.balance(Nim, tmp_path, vary={"heap": [4, 5]}, **SMALL)
    assert (second.rows, second.failures) == (first.rows, {"heap=5": "it is in the way."})
    assert "heap=5 failed" in str(second)

    (tmp_path / "heap-5" / "seed-1").unlink()
    assert len(tictac.balance(Nim, tmp_path, vary={"heap": [4, 5]}, **SMALL).rows) == 2
    assert played == [f"heap-{heap}/seed-{seed}" for heap in (4, 5) for seed in (0, 1)]


def test_another_playtest_or_an_edited_report_is_kept(tmp_path, played, without_plots):
    tictac.balance(Nim(4), tmp_path, **SMALL)
    with pytest.raises(RunError, match="learned other rules"):
        tictac.balance(Nim(5), tmp_path, **SMALL)
    with pytest.raises(RunError, match=r"whose minutes was 1\.5"):
        tictac.balance(Nim(4), tmp_path, minutes=2, **SMALL)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(RunError, match="is not as this playtest left it"):
        tictac.balance(Nim(4), tmp_path, **SMALL)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_report_needs_no_other_file_and_a_users_text_stays_text(tmp_path, played):
    class Named(Nim):
        def __init__(self, word):
            self.heap, self.word = 6, word

        def move_name(self, move):
            return f"{self.word}{move}"

    result = tictac.balance(Named, tmp_path, vary={"word": ["<script>$\\x$"]}, **SMALL)
    page = (tmp_path / "report.html").read_text()
    assert result._repr_html_() in page
    assert "<script" not in page.lower() and "&lt;script&gt;" in page
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/svg+xml;base64"] * 4


@pytest.mark.slow
def test_a_playtest_goes_on_after_a_kill(tmp_path):
    options = ["balance", PIG_IN_C, "--vary", "goal=20", "--minutes", "0.2", "--seeds", "2"]
    options += ["--games", "200", "--jobs", "1", "--out", str(tmp_path)]
    first, second = (tmp_path / "goal-20" / f"seed-{seed}" for seed in (0, 1))
    with subprocess.Popen([*TICTAC, *options]) as process:
        wait_until((second / "halfway.keras").exists)
        process.kill()
    notes = {path: path.stat().st_mtime_ns for path in first.glob("*.npz")}

    done = cli(*options, "--json")
    [row] = json.loads(done.stdout)
    assert all(line.startswith("balance") for line in done.stderr.splitlines())
    assert notes and notes == {path: path.stat().st_mtime_ns for path in notes}
    assert tictac.open_run(second).metrics[-1]["seconds"] >= 6
    assert row["games"] == 200
    assert row["seats"][0]["share"] == pytest.approx(row["exact"]["shares"][0], abs=0.03)


@pytest.mark.parametrize(
    ("vary", "message"), [(["heap"], "write --vary NAME="), (["heap=1", "heap=2"], "twice")]
)
def test_the_command_says_how_to_write_a_variant(tmp_path, vary, message):
    done = cli("balance", NIM, *(f"--vary={each}" for each in vary), "--out", tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)
