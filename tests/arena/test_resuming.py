"""A match or a tournament goes on from its record, as if nothing had happened."""

import re
import subprocess
from dataclasses import replace

import pytest

import tictac
from tests.support.common import TICTAC, cli_json, wait_until
from tests.support.players import engine
from tictac.store.record_files import claimed


def timeless(result):
    return replace(result, ms_per_move=None)


def fickle(position):
    """It forfeits some games."""
    return position.legal_moves()[0] if position.cells[4] != "X" else 4


@pytest.mark.parametrize("kept", [0, 5, 3000, 3001, 10**6])
@pytest.mark.parametrize("options", [{}, {"sprt": (-400, 0)}])
def test_a_record_that_is_cut_anywhere(tmp_path, kept, options):
    path = tmp_path / "games.jsonl"

    def play(**more):
        return tictac.match("greedy", fickle, 40, game="ttt", record=path, **options, **more)

    whole, lines = play(seed=7), path.read_bytes()
    path.write_bytes(lines[:kept])
    resumed = play(resume=True, seed=None if kept > 5 else 7)
    assert (timeless(resumed), path.read_bytes()) == (timeless(whole), lines)
    assert whole.sprt == "elo1" if options else whole.forfeits[1] > 0


@pytest.mark.slow
def test_a_killed_tournament_gives_what_an_unbroken_one_would(tmp_path):
    path, arguments = tmp_path / "games.jsonl", ["random", "greedy", "greedy", "--games", "200"]
    tictac.match("random", "greedy", 4, record=path)  # an older match in the same file
    with subprocess.Popen([*TICTAC, "tournament", *arguments, "--record", path]) as process:
        wait_until(lambda: path.read_text().count("\n") > 250)
        process.kill()
    [resumed] = cli_json("tournament", *arguments, "--record", path, "--resume", "--jobs", "2")
    seed = tictac.match("random", "greedy", 2, record=path, resume=True).seed
    assert [resumed] == cli_json("tournament", *arguments, "--seed", seed)
    assert path.read_text().count("\n") == 604


def test_other_games_are_not_taken_for_its_own(tmp_path):
    path = tmp_path / "games.jsonl"
    tictac.match("random", "greedy", 2, record=path, seed=1)
    for agents, options in ((["greedy", "random"], {}), (["random", "greedy"], {"seed": 2})):
        with pytest.raises(tictac.TictacError, match=r"such as random against greedy.*seed 1"):
            tictac.match(*agents, record=path, resume=True, **options)
    with pytest.raises(tictac.TictacError, match="resume needs the record"):
        tictac.match("random", "greedy", resume=True)


OPENING = '{"format": 1, "game": "ttt", "start": ".../.../... x", "moves": '


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize(
    "mine",
    [
        "my notes",
        '{"format": "A4"}',
        '{"format": "A4",\n"pages": 2}',
        '{\n"format": 1\n}',
        '{"format": 1}',
        '{"format": 1, "game": "ttt"}',
        '{"format": 1, "game": "ttt", "notes": "never closed',
        pytest.param("[" * 300_000, id="nested"),
        pytest.param(OPENING + "[" * 300_000, id="nested moves"),
        pytest.param(OPENING + '["' + "a" * 2**24, id="endless"),
    ],
)
def test_a_users_file_is_left_alone(tmp_path, mine, resume):
    (path := tmp_path / "mine.json").write_text(mine)
    with pytest.raises(tictac.TictacError, match="left alone: line 1 is"):
        tictac.match("random", "greedy", 2, game="ttt", record=path, resume=resume)
    assert path.read_text() == mine


@pytest.mark.parametrize(("last", "seed"), [('{"format": "A4"}', 0), (OPENING, 1)])
def test_a_record_that_is_refused_keeps_its_last_line(tmp_path, last, seed):
    path = tmp_path / "games"
    tictac.match("random", "greedy", 2, game="ttt", seed=0, record=path)
    path.write_text(before := path.read_text() + last)
    with pytest.raises(tictac.TictacError, match=r"line 3 is no recorded game|other games"):
        tictac.match("random", "greedy", 4, game="ttt", seed=seed, record=path, resume=True)
    assert path.read_text() == before


def test_every_start_of_a_line_is_known_for_a_cut_off_game(tmp_path):
    def rude(position):
        raise ValueError('"x": [[{é}]] \\')

    path = tmp_path / "games"
    tictac.match(rude, "random", 1, game="ttt", record=path)
    line = path.read_bytes()
    for kept in range(len(line) - 1):
        path.write_bytes(line + line[:kept])
        with claimed(path) as file:
            assert len(list(file.lines())) == 1


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_another_encoding_is_named(tmp_path, encoding, resume):
    path = tmp_path / "games"
    tictac.match("random", "greedy", 2, game="ttt", record=path)
    path.write_bytes(before := path.read_text().encode(encoding))
    with pytest.raises(tictac.TictacError, match=f"it is in {encoding[:6].upper()},"):
        tictac.match("random", "greedy", 4, game="ttt", record=path, resume=resume)
    assert path.read_bytes() == before


def test_one_match_at_a_time_has_a_record(tmp_path):
    path, link, refusals = tmp_path / "games", tmp_path / "link", []
    link.symlink_to(path)

    def intruder(position):
        with pytest.raises(tictac.TictacError) as refusal:
            tictac.match("random", "greedy", 2, game="ttt", record=link, resume=True)
        refusals.append(str(refusal.value))
        return position.legal_moves()[0]

    tictac.tournament(["random", "greedy", intruder], 2, game="ttt", record=path, resume=True)
    assert refusals
    assert all("another match is recording" in each for each in refusals)
    assert (path.read_text().count("\n"), sorted(tmp_path.iterdir())) == (6, [path, link])


def without_fingerprints(path):
    """Makes a record what release 2.0 wrote."""
    path.write_text(re.sub(r', "fingerprints": \[.*?\]', "", path.read_text()))
    return path.read_text()


def test_a_record_without_fingerprints_goes_on_if_its_games_repeat(tmp_path):
    path, agents = tmp_path / "games", [engine("first", "-q"), engine("first", "-v"), "greedy"]
    tictac.tournament(agents, 2, game="ttt", seed=3, record=path)
    as_it_was_shown = re.sub(r'\*\*\*"', 'first -q"', without_fingerprints(path))
    path.write_text(before := as_it_was_shown.replace("***#2", "first -v"))
    resumed = tictac.tournament(agents, 4, game="ttt", record=path, resume=True)
    assert resumed == tictac.tournament(agents, 4, game="ttt", seed=3)
    assert path.read_text().startswith(before)
    assert path.read_text().count("\n") == 12


def test_a_label_alone_proves_nothing(tmp_path):
    def minimax(position):
        return position.legal_moves()[0]

    path = tmp_path / "games"
    tictac.match("minimax", "greedy", 20, seed=0, record=path)
    before = without_fingerprints(path)
    resumed = tictac.match(minimax, "greedy", 20, game="ttt", record=path, resume=True)
    assert timeless(resumed) == timeless(tictac.match(minimax, "greedy", 20, game="ttt", seed=0))
    assert resumed.losses > 0
    assert path.read_text().startswith(before)
    assert path.read_text().count("\n") == 40
