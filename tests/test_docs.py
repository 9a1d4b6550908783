"""The manual, the docstrings, the examples and the notebooks are true."""

import inspect
import json
import re
import subprocess
import sys

import click
import pytest

import tictac
from tests.support.common import ROOT
from tests.support.docs import PAGES, blocks_of, commands_of, run_doctest, run_page
from tictac_cli.main import commands

TUTORIAL = ROOT / "docs" / "own-game.md"
NOTEBOOKS = sorted(ROOT.glob("examples/*.ipynb"))
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def public_things():
    layers = {name: getattr(tictac.layers, name) for name in tictac.layers.__all__}
    return {name: getattr(tictac, name) for name in tictac.__all__} | layers


def test_the_tutorial_runs_as_far_as_a_trained_player():
    run_page(TUTORIAL, ["sh"], until="## Measure it")


def test_the_tutorials_port_is_the_example():
    assert ("c", (ROOT / "examples" / "domineering.c").read_text()) in blocks_of(TUTORIAL)


def test_the_readmes_python_runs():
    run_page(ROOT / "README.md", ["pycon"])


@slow
@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_every_page_runs(page):
    run_page(page, ["sh", "pycon"])


def test_every_command_in_the_docs_has_options_that_exist():
    blocks = [block for page in PAGES for language, block in blocks_of(page) if language == "sh"]
    lines = [words for block in blocks for words in commands_of(block) if words[0] == "tictac"]
    assert len(lines) > 30
    for _, *words in lines:
        command = commands()
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context("tictac", words)


def test_every_public_name_has_an_example_that_runs(without_export):
    for name, thing in public_things().items():
        if name in tictac.__all__ or inspect.isfunction(thing):
            assert ">>> " in thing.__doc__, name
            run_doctest(thing.__doc__, name, {"tictac": tictac})


def test_the_reference_has_every_name_parameter_and_command():
    text = (ROOT / "docs" / "reference.md").read_text()
    for name, thing in public_things().items():
        if inspect.isfunction(thing):
            parameters = inspect.signature(thing).parameters.values()
            listed = ", ".join("**" * (p.kind == p.VAR_KEYWORD) + p.name for p in parameters)
            name = f"{name}({listed})"
        assert f"`{name}`" in text
    for name in commands().commands:
        assert re.search(f"`{name}[ `]", text), name


def test_no_link_is_broken():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        links = re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', page.read_text())
        for file, anchor in links:
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                ]
                assert anchor in slugs, f"{page.name}: {file}#{anchor}"


@pytest.mark.parametrize(
    ("example", "arguments", "expected"),
    [
        ("ask_saved_model.py", [ROOT / "saved_models/ttt-dqn", "XX./OO./..."], "plays c1"),
        ("own_agent.py", [], "cautious"),
        pytest.param("own_network.py", ["0.02"], "TF Serving can serve", marks=slow),
        pytest.param("four_learners.py", ["0.01"], "four_learners.png", marks=slow),
        pytest.param("nim.py", [], "unbeatable: True", marks=slow),
    ],
    ids=["ask_saved_model", "own_agent", "own_network", "four_learners", "nim"],
)
def test_the_examples_run(tmp_path, example, arguments, expected):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout or (tmp_path / expected).exists()


def test_the_notebooks_hold_no_outputs():
    cells = [cell for path in NOTEBOOKS for cell in json.loads(path.read_text())["cells"]]
    assert len(NOTEBOOKS) == 3
    assert not any(cell.get("outputs") for cell in cells)


@slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_notebooks_run_and_draw(path):
    import nbclient
    import nbformat

    notebook = nbclient.execute(nbformat.read(path, 4), timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
