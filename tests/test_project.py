"""The project as a whole: its public names and its imports."""

import tictac
from tests.support.common import python

PUBLIC = """Agent Analysis Audit Balance Game Match Position Rules Run Standing Sweep TictacError
Tournament audit balance check_game environment export game keras_model layers load match open_run
sweep tournament train"""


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
tictac.train, tictac.open_run, tictac.balance
print("tensorflow" in sys.modules, before == os.environ)
"""
    assert python(code).split() == ["False", "True"]
