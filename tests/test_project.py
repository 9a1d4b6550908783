"""The project as a whole: its public names, its imports, its README and its examples."""

import doctest
import re
import subprocess
import sys

import pytest

import tictac
from tests.support.common import ROOT, python

PUBLIC = """Agent Analysis Audit Game Match Position Rules Run Standing TictacError Tournament
audit check_game environment export game keras_model load match open_run tournament train"""


def test_no_public_name_is_lost():
    assert tictac.__all__ == PUBLIC.split()
    assert all(getattr(tictac, name).__doc__ for name in tictac.__all__)


def test_only_what_needs_tensorflow_imports_it():
    code = """
import importlib, os, pkgutil, sys
before = dict(os.environ)
import tictac, tictac_cli.main
tictac.game("ut3").start().play("e5")
for package in ("core", "engine", "search", "store", "agents", "arena"):
    path = importlib.import_module(f"tictac.{package}").__path__
    for module in pkgutil.iter_modules(path, f"tictac.{package}."):
        if module.name != "tictac.agents.network":
            importlib.import_module(module.name)
tictac.match("ut3-td,depth=1", "greedy", 2), tictac_cli.main.commands()
tictac.train, tictac.open_run
print("tensorflow" in sys.modules, before == os.environ)
"""
    assert python(code).split() == ["False", "True"]


def test_the_readme_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(
        re.findall(r"```pycon\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    )
    test = doctest.DocTestParser().get_doctest(examples, {}, "README.md", "README.md", 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert (failed, tried > 5) == (0, True)


def test_the_docs_link_to_files_that_exist():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize(
    ("example", "arguments", "expected"),
    [
        ("ask_saved_model.py", [ROOT / "saved_models/ttt-dqn", "XX./OO./..."], "plays c1"),
        ("own_agent.py", [], "cautious"),
        ("own_network.py", ["0.02"], "TF Serving can serve"),
        pytest.param("four_learners.py", ["0.01"], "four_learners.png", marks=pytest.mark.slow),
        pytest.param("nim.py", [], "unbeatable: True", marks=pytest.mark.slow),
    ],
    ids=["ask_saved_model", "own_agent", "own_network", "four_learners", "nim"],
)
def test_the_examples_run(tmp_path, example, arguments, expected):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout or (tmp_path / expected).exists()
