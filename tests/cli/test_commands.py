import csv
import io
import json
import os
import re
import resource
import signal
import subprocess
from xml.etree import ElementTree

import click
import numpy as np
import psutil
import pytest

import tictac
from tests.support.common import TICTAC, UT3, cli, cli_json, wait_until
from tictac.learners.ttt.labels import built_in_labels, read_labels
from tictac_cli.main import commands

GPU_GROWTH = "TF_FORCE_GPU_ALLOW_GROWTH"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "minimax", "b2 b2"], "b2 is not legal here"),
        (["analyze", "minimax", "start", "XX/..."], "is no ttt position"),
        (["analyze", "minimax", "--jsno"], "No such option"),
        (["analyze", "minimax", "--file", "absent"], "cannot read absent"),
        (["analyze", "minimax", "--svg", __file__], "left alone"),
        (["analyze", "ut3td"], "Did you mean 'ut3-td'?"),
        (["analyze", os.path.dirname(__file__)], "holds no model"),
        (["match", "rules", "ut3-td"], "ut3-td plays ut3, not ttt"),
        (["match", "random", "random", "--games", "many"], "not a valid integer"),
        (["tournament", "random"], "at least two"),
        (["train", "td", "--epsilon", "2"], "epsilon must be from 0 to 1"),
        (["play", "--level", "9"], "level must be from 1 to 5"),
        (["dataset", "--game", "ttt", "--out", __file__], "left alone"),
        (["audit", "ut3-td"], "too large to solve"),
        (["check", "py:absent.py:Game"], "cannot import absent.py"),
        (["check", "openspiel:kuhn_poker"], "it has hidden information"),
        (["book", "ttt-dqn", "--to", "absent"], "only the pattern network"),
        (["book", "ut3-td", "--to", "absent", "--nodes", "5"], "nodes must be"),
        (["book", "ut3-td", "--to", __file__], "cannot export to"),
        (["analyze", "\x1b[2Jbot"], "\\x1b[2Jbot"),
        (["analyze", "minimax", "--\x1b[2J"], "\\x1b[2J"),
        (["serve"], "No such command"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line(run, arguments, cause):
    status, said, complaint = run(*arguments)
    assert (status, said, complaint.count("\n")) == (2, "", 1)
    assert cause in complaint


def test_every_command_has_help_with_an_example():
    group = commands()
    for command in (group, *group.commands.values(), *group.commands["train"].commands.values()):
        text = command.get_help(click.Context(command))
        assert re.search("Examples?:\n    tictac ", text)
        assert all(option.help for option in command.params if isinstance(option, click.Option))
    assert cli("--version").stdout == f"tictac, version {tictac.__version__}\n"


def test_analyze_hides_tensorflows_chatter_and_takes_a_leading_dash(tmp_path):
    done = cli("analyze", "ttt-dqn", "--x/-x-/oo- o", "--json", "--svg", tmp_path / "a.svg")
    row = json.loads(done.stdout)
    assert done.stderr == ""
    assert " ".join(row) == "position status move square value values proved scores line"
    assert (row["position"], row["move"], row["square"]) == ("..X/.X./OO. o", 8, "c3")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


def test_the_other_rows_of_a_file_are_answered_after_an_invalid_one():
    done = cli(
        "analyze", "minimax", "--file", "-", "--json", stdin="start\noops\nXXX/OO./...\nb2\n"
    )
    statuses = [json.loads(line)["status"] for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [status[:15] for status in statuses] == ["ok", "invalid: line 2", "game over", "ok"]


def test_each_move_finds_the_blunder():
    rows = cli_json("analyze", "minimax", "a1 b2 c3 c1 a3 a2 b3", "--each-move")
    assert [(row["played"], round(row["cost"])) for row in rows if row["verdict"]] == [("c1", 1)]
    assert (
        "blunder" in cli("analyze", "minimax", "a1 b2 c3 c1", "--each-move").stdout.splitlines()[-1]
    )


def test_recorded_games_can_be_analysed(tmp_path):
    path = tmp_path / "games.jsonl"
    [result] = cli_json(
        "match", "ut3-td,depth=2", "random", "--games", 2, "--seed", 0, "--record", path
    )
    assert (result["score"], result["forfeits"]) == (1, [0, 0])
    assert result["elo"] is result["elo_high"] is None
    moves = [move for line in path.read_text().splitlines() for move in json.loads(line)["moves"]]
    assert [
        row["played"]
        for row in cli_json("analyze", "ut3-td,depth=1", "--file", path, "--each-move")
    ] == moves
    assert len(cli_json("analyze", "ut3-td,depth=1", "--file", path)) == len(moves)


def test_ctrl_c_reports_a_match_and_ends_its_jobs(tmp_path):
    path = tmp_path / "games.jsonl"
    options = ["--games", "1000000", "--jobs", "2", "--record", path, "--json"]
    command = [*TICTAC, "match", "greedy", "random", *options]
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        wait_until(lambda: path.exists() and path.read_text().count("\n") > 3)
        jobs = process.children()
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    assert result["interrupted"]
    assert result["games"] >= 3
    assert [job.is_running() for job in jobs] == [False, False]


def test_what_an_agent_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "loud.py").write_text(
        "import os\ndef move(p): print('hm'); os.write(1, b'hm'); return p.legal_moves()[0]\n"
    )
    [standings] = cli_json("tournament", f"py:{tmp_path}/loud.py:move", "minimax", "--games", 4)
    assert {"name", "score", "elo", "elo_low", "elo_high", "forfeits"} <= standings[0].keys()


@pytest.mark.parametrize(("chosen", "seen"), [({}, "true"), ({GPU_GROWTH: "false"}, "false")])
def test_jobs_are_told_to_share_the_gpu_unless_the_user_says_not(tmp_path, chosen, seen):
    (tmp_path / "witness.py").write_text(
        "import os, pathlib\n"
        "def move(p):\n"
        f"    pathlib.Path(f'{{os.getpid()}}.seen').write_text(os.environ['{GPU_GROWTH}'])\n"
        "    return p.legal_moves()[0]\n"
    )
    env = {name: value for name, value in os.environ.items() if name != GPU_GROWTH} | chosen
    arguments = ["match", "py:witness.py:move", "minimax", "--games", 8, "--jobs", 2]
    cli_json(*arguments, cwd=tmp_path, env=env)
    assert {path.read_text() for path in tmp_path.glob("*.seen")} == {seen}


def test_audit_draws_the_losing_game():
    printed = cli("audit", "greedy").stdout
    assert "greedy can be beaten" in printed
    assert printed.count("+-------+") == 10


def test_datasets(tmp_path):
    assert cli("dataset", "--labels", "minimax", "--out", tmp_path / "a.csv").returncode == 0
    np.testing.assert_array_equal(read_labels(tmp_path / "a.csv") > 0, built_in_labels("minimax"))
    rows = list(
        csv.DictReader(
            io.StringIO(cli("dataset", "--agent", "ut3-td,depth=2", "--games", 3).stdout)
        )
    )
    for game in "123":
        *_, before, last = (row for row in rows if row["game"] == game)
        assert UT3.parse(last["position"]).play(last["move"]).outcome == last["outcome"]
        assert float(last["value"]) == int(last["result"]) == -int(before["result"])


def test_models_and_bench():
    [models] = cli_json("models")
    assert [model["game"] for model in models if model["method"] == "td"][1:] == [
        "ut3-count",
        "ut3",
    ]
    [bench] = cli_json("bench")
    assert bench["perft"] == 33_782_544
    assert min(bench["nodes_per_second"], bench["nodes_per_playout"]) > 0
    assert bench["signature"] == 7851885


def test_play_through_a_pipe_in_an_ascii_locale():
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    typed = "help\nundo\nzé\n5\nb2\nundo\nhint\n" + "\n".join("123456789")
    done = cli("play", "minimax", stdin=typed, env=env)
    for expected in (
        "take your last move back",
        "no move to undo",
        "is no move",
        "You play b2.",
        "already there",
        "Hint: ",
        "You lose.",
    ):
        assert expected in done.stdout
    assert (done.returncode, done.stderr, done.stdout.isascii()) == (0, "", True)
    assert tictac.game("ttt").parse(done.stdout.split("Moves: ")[1]).outcome == "o"


def test_play_shorthand_and_leaving():
    done = cli("play", "--level", 1, stdin="5\n5-1\n9\nresign\n")
    moves = done.stdout.split("Moves: ")[1].split()
    assert "give the board too" in done.stdout
    assert (moves[0], len(moves)) == ("d4", 4)
    assert re.fullmatch("[cfi][369]", moves[2])
    assert cli("play", "random", "--as", "o").stdout.count("X plays") == 1


def test_svg_replaces_only_a_picture_of_its_own(run, tmp_path):
    logo, board = tmp_path / "logo.svg", tmp_path / "board.svg"
    logo.write_text(mine := '<svg xmlns="http://www.w3.org/2000/svg"><circle r="4"/></svg>')
    assert "left alone" in run("analyze", "minimax", "--svg", logo)[2]
    assert logo.read_text() == mine
    for position in ("start", "b2"):
        assert run("analyze", "minimax", position, "--svg", board)[0] == 0
    assert ".../.X./... o" in board.read_text()


def test_a_dataset_that_meets_a_full_disk_leaves_no_file(tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    done = cli("dataset", "--game", "ttt", "--out", tmp_path / "a.csv", preexec_fn=fill_the_disk)
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])


def test_ctrl_c_during_the_imports_prints_no_traceback(tmp_path):
    (tmp_path / "numpy.py").write_text("raise KeyboardInterrupt")
    done = cli("models", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")
