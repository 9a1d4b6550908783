"""Every build of the engine plays alike: each instruction set, WebAssembly, and the sanitizer's."""

import json
import shutil
import subprocess
import sys

import pytest

import tictac
from tests.support.common import KERNEL_GAMES, ROOT, UT3
from tests.support.networks import pattern_network_of
from tictac.core.searcher import Limits
from tictac.engine import build, native
from tictac.engine.kernel import kernel_of
from tictac.engine.searcher import EngineSearcher
from tictac.engine.simulator import KernelSimulator
from tictac.engine.tree import KernelForest
from tictac.networks.pattern import plain_weights

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on PATH")


def signature(kernel, weights, nodes):
    searcher, total = EngineSearcher(kernel, weights, Limits(nodes=nodes)), 0
    for position in kernel.bench_positions():
        searcher.forget()
        searcher.search(position, Limits(nodes=nodes), None)
        total += int(searcher.report["depth_nodes"])
    return total


@pytest.mark.parametrize("name", KERNEL_GAMES[1:4])
def test_every_instruction_set_gives_the_same_integers(name):
    usual, results = kernel_of(tictac.game(name)), set()
    weights = plain_weights(pattern_network_of(usual.game))
    for path in native.usable_builds(usual.name):
        kernel = type(usual)(usual.game, native.open_library(path))
        simulator = KernelSimulator(usual.game)
        simulator.kernel = kernel
        forest = KernelForest(simulator)
        forest.use(weights)
        forest.plant(simulator.batch(kernel.bench_positions()))
        forest.grow(500)
        results.add((signature(kernel, weights, 20_000), forest.nodes["values"].tobytes()))
    assert len(results) == 1


def in_wasm(kernel, weights, nodes, folder):
    kernel.flatten(weights).tofile(folder / "weights")
    boards = [[position.cells, kernel.detail(position)] for position in kernel.bench_positions()]
    job = {"parameters": list(map(int, kernel.parameters)), "boards": boards, "nodes": nodes}
    command = ["node", ROOT / "benchmarks/wasm.mjs", build.BUILT / f"{kernel.name}.wasm"]
    printed = subprocess.check_output([*command, folder / "weights", json.dumps(job)])
    return json.loads(printed)["signature"]


@needs_node
def test_webassembly_has_the_signature_of_the_bench(tmp_path):
    weights = plain_weights(pattern_network_of(UT3))
    assert in_wasm(kernel_of(UT3), weights, 2_000_000, tmp_path) == 7851885


@needs_node
@pytest.mark.parametrize("name", KERNEL_GAMES[1:4])
def test_webassembly_plays_as_the_library_does(name, tmp_path):
    kernel = kernel_of(tictac.game(name))
    weights = plain_weights(pattern_network_of(kernel.game))
    assert in_wasm(kernel, weights, 50_000, tmp_path) == signature(kernel, weights, 50_000)


def test_a_change_to_the_c_makes_the_builds_stale(tmp_path, monkeypatch):
    native.library("ultimate")
    copy = shutil.copytree(
        build.PACKAGE, tmp_path / "tictac", ignore=shutil.ignore_patterns("*.so")
    )
    monkeypatch.setattr(build, "PACKAGE", copy)
    assert build.is_current()
    with (copy / "engine/c/constants.h").open("a") as file:
        file.write("\n")
    assert not build.is_current()


@pytest.mark.slow
@pytest.mark.parametrize("target", ["aarch64-macos", "x86_64-windows", "aarch64-linux"])
def test_it_compiles_for_other_systems(tmp_path, target):
    subprocess.run([sys.executable, "-P", build.__file__, target, tmp_path], check=True)
    assert len(list(tmp_path.glob("ultimate-*"))) >= 2
