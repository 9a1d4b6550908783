"""A real cluster of two nodes.

Starting a Ray node looks up addresses outside the machine, so the whole scenario runs inside a
network namespace that has nothing but loopback: pytest runs this file as a script in there.
"""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

import tictac
from tests.support.common import BOXES, ROOT, TICTAC, cli_json, wait_until

ISOLATE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "--map-root-user"]
ADDRESS = "127.0.0.2:6379"


def can_isolate():
    has_tools = shutil.which("unshare") and shutil.which("ip")
    return has_tools and subprocess.run([*ISOLATE, "ip", "link", "set", "lo", "up"]).returncode == 0


def isolated(*arguments):
    """What this file prints as a program, in a network that has only loopback."""
    if not find_spec("ray") or not can_isolate():
        pytest.skip("it needs the ray extra, and a loopback-only network namespace")
    done = subprocess.run(
        [*ISOLATE, sys.executable, "-m", "tests.learners.test_ray", *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.slow
def test_any_game_trains_on_a_cluster(tmp_path):
    assert isolated(tmp_path, "connect4", BOXES, "openspiel:mancala") == [60, 60, 60]


@pytest.mark.slow
def test_a_node_that_dies_costs_only_its_unfinished_games(tmp_path):
    seen = isolated(tmp_path)
    assert seen["tensorflow in workers"] == [False, False]
    assert seen["games at the end"] > seen["games at the loss"] > 0
    assert tictac.load(tmp_path, depth=1).game.name == "ut3"


def start_node(*flags):
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
    flags = [*flags, "--object-store-memory=100000000", "--disable-usage-stats"]
    node = psutil.Popen([*command, *flags], stdout=subprocess.PIPE, text=True)
    assert any("Ray runtime started" in line for line in node.stdout)
    return node


def scenario(out, others):
    assert [
        name
        for _, name in socket.if_nameindex()
        if name != "lo" and psutil.net_if_stats()[name].isup
    ] == []
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ |= {"RAY_health_check_period_ms": "500", "RAY_health_check_initial_delay_ms": "0"}
    os.environ |= {"RAY_worker_niceness": "0"}  # or the tests that run beside this one starve it
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        head = start_node(
            "--head",
            "--node-ip-address=127.0.0.2",
            "--include-dashboard=false",
            f"--temp-dir={scratch}",
        )
        node = start_node(f"--address={ADDRESS}", "--node-ip-address=127.0.0.3")
        if others:
            options = ["td", "--ray", ADDRESS, "--games", 60, "--workers", 1]
            runs = (
                cli_json("train", *options, "--game", game, "--out", out / str(number))
                for number, game in enumerate(others)
            )
            print(json.dumps([run["games"] for [run] in runs]))
            return
        command = [
            *TICTAC,
            "train",
            "td",
            "--out",
            out,
            "--ray",
            ADDRESS,
            "--nodes",
            "30",
            "--json",
        ]
        log = Path(scratch) / "log"
        trainer = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log.open("w"))

        def games():
            assert trainer.poll() is None, log.read_text()
            reports = tictac.open_run(out).metrics if (out / "config.json").exists() else []
            return reports[-1]["games"] if reports else 0

        wait_until(games, 200)
        workers = [
            each
            for top in (head, node)
            for each in top.children(recursive=True)
            if "Actor" in each.cmdline()[0]
        ]
        seen = {
            "tensorflow in workers": [
                any("tensorflow" in m.path for m in each.memory_maps()) for each in workers
            ]
        }
        for process in [node, *node.children(recursive=True)]:
            process.kill()
        wait_until(lambda: "a machine of the cluster is gone" in log.read_text())
        seen["games at the loss"] = games()
        wait_until(lambda: games() > seen["games at the loss"])
        trainer.send_signal(signal.SIGTERM)
        summary = trainer.communicate()[0]
        assert trainer.returncode == 0, log.read_text()
        print(json.dumps(seen | {"games at the end": json.loads(summary)["games"]}))


if __name__ == "__main__":
    scenario(Path(sys.argv[1]), sys.argv[2:])
