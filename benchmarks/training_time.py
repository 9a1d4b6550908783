"""Elo against seconds of `train td`, beside another version of tictac, over three seeds.

python benchmarks/training_time.py PICTURE OTHER_PYTHON FOLDER [SECONDS,...] [OTHER_SECONDS,...]

OTHER_PYTHON is the interpreter of an environment that has the other version. Each point is a run
of its own, since a run's schedule follows its budget. All play `ut3-count` at 5 ms a move, on this
version's engine, against the other version's longest run of the same seed.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import tictac
from tictac.arena import ratings

SEEDS, GAMES = range(3), 400

picture, other_python, folder, *lengths = sys.argv[1:]
own, other = (list(map(int, each.split(","))) for each in lengths or ["20,40,120", "40,120"])
versions = {"the other version": (other_python, other), "this version": (sys.executable, own)}


def trained(version: str, seconds: int, seed: int) -> str:
    out = Path(folder, f"{version.split()[-2]}-{seconds}-{seed}").absolute()
    if not (out / "model").exists():
        options = ["--game", "ut3-count", "--minutes", seconds / 60, "--seed", seed, "--out", out]
        command = [versions[version][0], "-P", "-m", "tictac_cli", "train", "td", *options]
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return f"{out},ms=5"


def elo(version: str, seconds: int) -> list[float]:
    """With its 95% interval, which leaves out the luck of the runs."""
    pairs = [
        (trained(version, seconds, seed), trained("the other version", max(other), seed))
        for seed in SEEDS
    ]
    if pairs[0][0] == pairs[0][1]:
        return [0, 0, 0]
    matches = [tictac.match(a, b, GAMES, seed=seed, jobs=2) for seed, (a, b) in enumerate(pairs)]
    figures = list(map(ratings.elo, ratings.estimate(sum(each._evidence for each in matches))))
    by_seed = ", ".join(f"{each.elo:+.0f}" for each in matches)
    print(
        "{}, {} s: {:+.0f} ({:+.0f} to {:+.0f}); by seed {}".format(
            version, seconds, *figures, by_seed
        ),
        flush=True,
    )
    return figures


figure = Figure(figsize=(6, 3.6), layout="constrained")
axes = figure.add_subplot(xlabel="seconds of training on two cores", ylabel="Elo", xscale="log")
for version, (_, points) in versions.items():
    middle, low, high = np.array([elo(version, seconds) for seconds in points]).T
    axes.errorbar(points, middle, [middle - low, high - middle], marker="o", label=version)
axes.set_xticks(ticks := sorted({*own, *other}), map(str, ticks))
axes.minorticks_off()
axes.grid(alpha=0.25)
axes.legend(frameon=False)
figure.savefig(picture, dpi=110)
