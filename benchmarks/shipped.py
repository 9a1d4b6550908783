"""The strength of the exported site's module in Node, and the clock of the one-file bot.

python benchmarks/shipped.py site [GAMES]
python benchmarks/shipped.py bot [GAMES]
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import tictac

PLAYER = """
import { createInterface } from "node:readline";
import { load } from "./tictac.js";
const bot = await load();
for await (const line of createInterface(process.stdin))
  console.log(await bot.move(line, { ms: 10 }));
"""


def site(folder: Path, games: int) -> None:
    tictac.export("ut3-td", folder, format="web")
    print(f"{sum(path.stat().st_size for path in folder.rglob('*.*')) / 1000:.0f} KB")
    command, began = ["node", "--input-type=module", "--eval", PLAYER], time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, bufsize=1, **pipes) as node:

        def module(position: tictac.Position) -> str:
            print(position, file=node.stdin)
            return node.stdout.readline().strip()

        module(tictac.game("ut3").start())
        print(f"the first move came {time.perf_counter() - began:.2f} s after Node was started")
        print(tictac.match(module, "openspiel,sims=10000", games, seed=0))


def bot(folder: Path, games: int) -> None:
    tictac.export("ut3-count-td", folder / "bot.c", format="codingame")
    subprocess.run(["gcc", "bot.c", "-lm"], cwd=folder, check=True)
    times: dict[bool, list[float]] = {True: [], False: []}

    def play(seed: int) -> tictac.Match:
        with tictac.load(f"codingame:{folder / 'a.out'}") as program:

            def timed(position: tictac.Position) -> int:
                began, move = time.perf_counter(), program.move(position)
                times[position.plies < 2].append(1000 * (time.perf_counter() - began))
                return move

            return tictac.match(timed, "ut3-count-td,ms=90", games // 2, openings=0, seed=seed)

    with ThreadPoolExecutor(2) as threads:
        print(*threads.map(play, range(2)), sep="\n")
    for is_first, limit in ((True, 1000), (False, 100)):
        took = np.array(times[is_first])
        print(
            f"{(took > limit).sum()} of {len(took):,} moves past {limit} ms;",
            f"at most {took.max():.0f}",
        )


with tempfile.TemporaryDirectory() as scratch:
    {"site": site, "bot": bot}[sys.argv[1]](Path(scratch), int([*sys.argv[2:], 100][0]))
