"""The engine's speed as a ratio: to another version of tictac, and to itself in WebAssembly.

python benchmarks/engine_speed.py OTHER_PYTHON

OTHER_PYTHON is the interpreter of an environment that has the other version. The three take turns,
five times, and each figure is the median ratio.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tictac.engine.build import BUILT
from tictac.engine.kernel import kernel_of
from tictac.exports.source import Source


def output_of(*command: object) -> dict[str, float]:
    return json.loads(subprocess.check_output(list(map(str, command))))


def in_webassembly() -> float:
    model = Source("ut3-td")
    kernel = kernel_of(model.game)
    boards = [(each.cells, kernel.detail(each)) for each in kernel.bench_positions()]
    job = {"parameters": list(map(int, kernel.parameters)), "boards": boards, "nodes": 2_000_000}
    with tempfile.NamedTemporaryFile() as weights:
        kernel.flatten(model.weights).tofile(weights.name)
        script = Path(__file__).with_name("wasm.mjs")
        run = output_of("node", script, BUILT / "ultimate.wasm", weights.name, json.dumps(job))
    return run["nodes"] / run["seconds"]


rounds = []
for _ in range(5):
    ours, theirs = (
        output_of(python, "-P", "-m", "tictac_cli", "bench", "--json")
        for python in (sys.executable, sys.argv[1])
    )
    nodes, positions = ours["nodes_per_second"], ours["positions_per_second"]
    rounds.append(
        {
            "nodes a second": nodes,
            "nodes, to the other's": nodes / theirs["nodes_per_second"],
            "self-play, to the other's": positions / theirs["positions_per_second"],
            "WebAssembly, to native": in_webassembly() / nodes,
        }
    )
for name in rounds[0]:
    low, middle, high = np.quantile([each[name] for each in rounds], [0, 0.5, 1])
    print(f"{name}: {middle:,.2f} ({low:,.2f} to {high:,.2f})")
