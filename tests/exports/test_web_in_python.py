"""What is peculiar to the site of a game in Python. test_own_sites.py holds it to the library."""

# ruff: noqa: F811
import hashlib
import json
import os
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, page  # noqa: F401
from tests.support.common import PIG, ROOT
from tests.support.library import model_of
from tests.support.site import static_server
from tictac.exports.web import runtime
from tictac.exports.web.modules import CannotShip, Modules

slow = pytest.mark.slow
SOURCE = (ROOT / "examples" / "pig.py").read_text()


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def write(**modules):
    for name, text in modules.items():
        Path(f"{name.replace('__', '/', 1)}.py").parent.mkdir(exist_ok=True)
        Path(f"{name.replace('__', '/', 1)}.py").write_text(text)


def pig_with(code, parameters="goal=6"):
    write(my_pig=f"{SOURCE}\n{code}\n")
    return f"py:{Path.cwd()}/my_pig.py:Pig({parameters})"


def export(name, **options):
    model, game = model_of(name)
    return tictac.export(model, "site", format="web", game=game, **options)


IMPORTS = """
import typing, numpy.linalg, my_first
from my_tools import dice
if typing.TYPE_CHECKING:
    import my_keys
try:
    import numba
except ImportError:
    pass
def late():
    import my_late
def main():
    import my_keys, matplotlib
Pig.late = late
if __name__ == "__main__":
    import my_keys
    main()
"""


def test_it_takes_only_the_modules_that_the_rules_import():
    write(my_first="import my_second", my_second="import my_first", my_late="", my_keys="")
    write(my_tools____init__="", my_tools__dice="from . import faces", my_tools__faces="")
    write(my_tools__neighbour="")
    modules = Modules(tictac.game(pig_with(IMPORTS)))
    names = "pig first second late tools/__init__ tools/dice tools/faces"
    assert set(modules.files) == {f"my_{name}.py" for name in names.split()}
    assert modules.text == "py:my_pig.py:Pig(goal=6)"
    assert Modules(tictac.game("py:my_pig:Pig")).files == modules.files


@pytest.mark.parametrize(
    "code", ["import click", "from click.core import Group", "class Late:\n def f(): import click"]
)
def test_a_package_that_it_cannot_have_is_refused_by_name(code):
    reason = r"my_pig.py, line \d+, imports click, .* Its formats are saved_model"
    with pytest.raises(tictac.TictacError, match=reason):
        export(pig_with(code))
    assert not Path("site").exists()


def test_rules_that_have_no_file_are_refused():
    with pytest.raises(CannotShip, match=r"py:FILE\.py:NAME"):
        Modules(tictac.game(tictac.game(PIG).rules))


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """It comes from an npm that writes what the file `offer` holds, and fails without that."""
    script = '#!/bin/sh\n/bin/cp offer "$4/a.tgz" || { echo "npm error ENOTFOUND" >&2; exit 1; }'
    (tmp_path / "npm").write_text(script)
    (tmp_path / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return runtime.Archive("a.tgz", hashlib.sha256(b"right").hexdigest(), "npm pack a")


def test_the_runtime_is_fetched_once_and_again_if_its_copy_is_damaged(archive):
    for _ in range(2):
        Path("offer").write_text("right")
        assert archive.read(None) == b"right"
        Path("offer").unlink()
        assert archive.read(None) == b"right"
        Path("cache/tictac/a.tgz").write_text("damaged")


def test_a_runtime_that_cannot_be_had_is_explained_and_never_cached(archive):
    with pytest.raises(tictac.TictacError, match=r"needs a network.*npm says.*--runtime"):
        archive.read(None)
    Path("offer").write_text("wrong")
    with pytest.raises(tictac.TictacError, match="SHA-256"):
        archive.read(None)
    Path("npm").unlink()
    with pytest.raises(tictac.TictacError, match="npm is not installed"):
        archive.read(None)
    assert os.listdir("cache/tictac") == []


def test_a_copy_of_the_runtime_is_checked_too(archive, tmp_path):
    with pytest.raises(tictac.TictacError, match=r"cannot read .*`npm pack a`"):
        archive.read(tmp_path)
    Path("a.tgz").write_text("wrong")
    with pytest.raises(tictac.TictacError, match="SHA-256"):
        archive.read(tmp_path)
    Path("a.tgz").write_text("right")
    assert archive.read(tmp_path) == b"right"
    with pytest.raises(tictac.TictacError, match="only for the site of a game in Python"):
        export("ut3-td", runtime=tmp_path)


@slow
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("open('my_data.py').close()", r"FileNotFoundError.*my_pig.py, line.*no files of yours"),
        ("class Late:\n def f(): import tkinter", "imports tkinter, which Pyodide lacks"),
        (
            "import numpy\nPig.planes = lambda _, state: [state.pot, numpy.array([0]).itemsize]",
            "play other games there",
        ),
    ],
    ids=["file", "module", "32 bits"],
)
def test_rules_that_would_fail_in_a_browser_are_refused_at_export(code, reason):
    write(my_data="")
    with pytest.raises(tictac.TictacError, match=f"cannot run in a browser: .*{reason}"):
        export(pig_with(code))
    assert not Path("site").exists()


@slow
def test_the_site_lists_its_source_keeps_names_as_text_and_recovers(tmp_path, page, caplog):
    word = '</script>*/"<em>'
    write(my_word=f"WORD = {word!r}", my_keys="KEY = 'hunter2'")
    code = "from my_word import WORD\nPig.name = WORD\n"
    name = pig_with(f"{code}Pig.move_name = lambda _, move: str(move or WORD)")
    Path("copy").mkdir()
    for each in (runtime.PYODIDE, runtime.NUMPY):
        Path("copy", each.name).write_bytes(each.read(None))
    site = export(name, runtime="copy")
    assert "The site holds your source: my_pig.py, my_word.py." in caplog.text
    contents = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    for path in site.glob("*.zip"):
        with zipfile.ZipFile(path) as packed:
            contents += map(packed.read, packed.namelist())
    for secret in ("hunter2", tmp_path, ROOT, sys.prefix + "/lib"):
        assert not any(str(secret).encode() in each for each in contents), secret
    assert json.loads((site / "model.json").read_text())["game"] == word

    broken = {"/site/packages.zip"}
    with static_server(tmp_path, lambda host: host.path in broken and host.answer(200)) as address:
        page.goto(f"{address}site/")
        expect(page.locator("#error")).to_contain_text("Cannot load packages.zip")
        broken.clear()
        page.click("#retry")
        page.locator("#others .legal").click(timeout=120_000)
        expect(page.locator("#moves button span").first).to_have_text(word)
    assert page.locator("em").count() == 0
    export("ut3-td")
    assert not [*site.glob("*.zip"), *site.glob("pyodide*")]
