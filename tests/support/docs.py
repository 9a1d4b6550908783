"""Running the examples of a page, in order, in the current folder."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.common import ROOT, TICTAC

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = {"--minutes": "0.02", "--games": "4", "--seeds": "1"}
"""Budgets are cut down to these."""


def blocks_of(page, until="\0"):
    text = page.read_text().partition(until)[0]
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands_of(block):
    return [shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines()]


def run_doctest(text, name, names):
    test = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
    assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
    names.update(test.globs)


def run_page(page, languages, until="\0"):
    """A block that begins with a file's name is saved. Servers of other makers are left out."""
    names = {}
    for folder in ("examples", "saved_models"):
        Path(folder).symlink_to(ROOT / folder)
    for language, block in blocks_of(page, until):
        if named := re.match(r"(?:#|//) (\S+\.\w+)\n", block):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(block)
        elif language == "pycon" and language in languages:
            run_doctest(block, page.name, names)
        elif language == "sh" and language in languages:
            for words in commands_of(block):
                if words[0] in ("tictac", "node", "gcc", "./example") and "--ray" not in words:
                    _run(words)


def _run(words):
    words = [SMALL.get(flag, word) for flag, word in zip(["", *words], words, strict=False)]
    command = [*TICTAC, *words[1:]] if words[0] == "tictac" else words
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    if words[1:2] == ["web"]:
        with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, env=env) as server:
            greeting = server.stdout.readline()
            server.terminate()
        assert b"http://127.0.0.1" in greeting, words
    else:
        done = subprocess.run(command, input="quit\n", capture_output=True, text=True, env=env)
        assert done.returncode == 0, (words, done.stderr)
