"""A match or a tournament goes on from its record, as if nothing had happened."""

import subprocess
from dataclasses import replace

import pytest

import tictac
from tests.support.common import TICTAC, cli_json, wait_until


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
    path.write_text("my notes")
    with pytest.raises(tictac.TictacError, match="is no recorded game"):
        tictac.match("random", "greedy", record=path, resume=True)
    assert path.read_text() == "my notes"
