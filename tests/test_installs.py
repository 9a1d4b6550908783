"""Installing as users do: outside the checkout, with no compiler, beside what they have."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.common import ROOT

pytestmark = pytest.mark.slow

LOWEST = ["tensorflow==2.21.0", "keras==3.13.2", "numpy==2.1.3", "tensorflow-probability==0.25.0"]
"""The lowest that setup.cfg allows of the first three, and all four as Colab has them."""

USE = """
import keras, pathlib, tictac.layers
for path in pathlib.Path(tictac.__file__).parent.glob("saved_models/*/*/*/model.keras"):
    keras.models.load_model(path)
for name in ("ut3-td", "connect4-td", "ttt-dqn", "ttt-transformer", "ttt-qlearn", "ttt-cmaes"):
    tictac.keras_model(name)
    print(tictac.match(tictac.load(name, nodes=100), "random", 10, seed=0).losses)
for method in ("td", "qlearn", "dqn", "transformer", "cmaes"):
    budget = "games" if method in ("td", "qlearn") else "steps"
    print(tictac.train(method, **{budget: 40}).model_dir.is_dir())
"""


SHIP = """
import sys, tictac
assert "site" in tictac.__file__
run = tictac.train("td", game="ut3-count", games=50)
assert tictac.match("ut3-count-td,ms=1", run, 2, seed=0).wins == 2
for kind in ("saved_model", "web", "litert", "onnx", "codingame"):
    print(tictac.export(run, kind, format=kind).exists())
print(tictac.export(run, "c", format="c").exists())
for game, kinds in ((sys.argv[1], ["web"]), (sys.argv[2], ["web", "c"])):
    run = tictac.train("td", game[:1] + "-run", game=game, games=20)
    for kind in kinds:
        print(tictac.export(run, game[:1] + kind, format=kind, game=game).exists())
"""


def run(*command, cwd):
    env = os.environ | {"CC": "/bin/false", "PYTHONPATH": str(cwd / "site")}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "being compiled" not in done.stderr
    return done.stdout


def test_beside_the_lowest_versions(tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python = tmp_path / "env/bin/python"
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}", *LOWEST, cwd=tmp_path)
    assert run(python, "-c", USE, cwd=tmp_path).split() == ["0"] * 6 + ["True"] * 5


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_it_trains_plays_and_exports_in_every_format(tmp_path, source):
    module = sys.executable, "-m"
    if source != "git":
        run("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
        run(*module, "build", f"--{source}", "--outdir", "dist", "clone", cwd=tmp_path)
    wanted = f"git+{ROOT.as_uri()}" if source == "git" else next((tmp_path / "dist").iterdir())
    run(*module, "pip", "install", "--no-deps", "--target", "site", wanted, cwd=tmp_path)
    for name in ("nim.py", "domineering.c"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    games = "py:nim.py:Nim", "c:domineering.c"
    assert run(sys.executable, "-c", SHIP, *games, cwd=tmp_path).split() == ["True"] * 9
