"""A resumed match knows its players by what they are made of, and never by their labels."""

import random
import shutil
import sys
import threading
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import ROOT, TTT, UT3, cli_json
from tests.support.players import engine, minimax_server
from tictac.arena.fingerprints import fingerprint
from tictac.store import books, cards
from tictac.store.models import CARD, INSTALLED, PATTERN_WEIGHTS, versions


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def known_as(agent, game="ttt"):
    """The fingerprint, as a new process would find it."""
    for name in [name for name in sys.modules if name.startswith("helper")]:
        del sys.modules[name]
    digest = fingerprint(tictac.load(agent, game), Path("games"))
    assert digest
    return digest


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o700)


def test_a_new_version_of_a_model_plays_anew():
    def play(**options):
        result = tictac.match("model,depth=1", "greedy", 10, seed=0, **options)
        return replace(result, ms_per_move=None) if not options.get("resume") else result

    shutil.copytree(versions(INSTALLED / "connect4-td")[-1], "model/1")
    old = play(record="games")
    assert play(record="games", resume=True).ms_per_move == (None, None)
    weights = shutil.copytree("model/1", Path("model/2")) / PATTERN_WEIGHTS
    with np.load(weights) as saved:
        arrays = dict(saved)
    np.savez(weights, **arrays | {"output.kernel": -arrays["output.kernel"]})
    assert replace(play(record="games", resume=True), ms_per_move=None) == play() != old
    assert play(record="games", resume=True).ms_per_move == (None, None)
    assert Path("games").read_text().count("\n") == 20


def test_a_book_counts():
    version = shutil.copytree(versions(INSTALLED / "ut3-td")[-1], Path("model/1"))
    found = [known_as("model", UT3)]
    cards.write(version / CARD, cards.read(version / CARD) | {"book": {}})
    for move in (0, 40):
        books.write(books.Book([books.Entry(b"*" * 81, move, 10**9)]), UT3, version)
        found.append(known_as("model", UT3))
    assert len(set(found)) == 3


def test_an_agent_that_plays_by_chance_is_known_in_another_process():
    bot = "import random\nfrom helper import CELLS\nmove = lambda p: random.choice(p.legal_moves())"
    write({"bot.py": bot, "helper.py": "CELLS = {'a1', 'b2', 'c3', 'a3'}"})
    command = "match", "py:bot.py:move", "minimax", "--record", "games", "--resume"
    [first], [again] = cli_json(*command), cli_json(*command)
    assert again == first | {"ms_per_move": [None, None]}


LAZY = "def move(position):\n    from helpers.deep import pick\n    return pick(position)"
SCRIPT = f"#!{sys.executable}\nimport helper"
CASES = {
    "its source": ("py:bot.py:move", {"bot.py": "def move(position): return 1"}),
    "a module": ("py:helper:move", {"helper.py": "def move(position): return 1"}),
    "an import": (
        "py:bot.py:move",
        {"bot.py": "from helper import move", "helper.py": "move = lambda p: 1"},
    ),
    "a late import": (
        "py:bot.py:move",
        {"bot.py": LAZY, "helpers/deep.py": "from . import last", "helpers/last.py": "N = 1"},
    ),
    "its data": (
        "py:bot.py:move",
        {"bot.py": "move = lambda p: open('n.txt').read()", "n.txt": "1"},
    ),
    "a program": ("ugi:./engine", {"engine": "1"}),
    "a program's import": ("ugi:./engine", {"engine": SCRIPT, "helper.py": "N = 1"}),
    "a program's module": (f"ugi:{sys.executable} -m helper", {"helper.py": "N = 1"}),
    "a program's file": ("ugi:./engine --net=big.nn", {"engine": "", "big.nn": "1"}),
    "a program's folder": ("ugi:./engine nets,ms=5", {"engine": "", "nets/big.nn": "1"}),
    "a wrapped program": ("ugi:a/run", {"a/run": '#!/bin/sh\n"$(dirname $0)"/real', "a/real": "1"}),
}


@pytest.mark.parametrize(("agent", "files"), CASES.values(), ids=CASES)
def test_an_edit_makes_another_player(agent, files):
    write(files)
    before = known_as(agent)
    write({"notes.txt": "These have no bearing.", "games": "Nor has the record."})
    assert known_as(agent) == before
    name, text = files.popitem()
    write({name: text.replace("1", "22")})
    assert known_as(agent) != before


def test_arguments_that_are_not_shown_count():
    texts = [engine("first", before=["env", f"AGENT={name}"]) for name in ("minimax", "random")]
    assert len({tictac.load(text).name for text in texts}) == 1
    assert len(set(map(known_as, texts))) == 2


class Player:
    def __init__(self, cell):
        self.cell, self.rng, self.lock = cell, random.Random(), threading.Lock()

    def move(self, position):
        return self.cell


def network(number, activation="tanh"):
    start = keras.initializers.Constant(number / 10)
    last = keras.layers.Dense(1, activation, kernel_initializer=start)
    return keras.Sequential([keras.Input(TTT.plane_shape), keras.layers.Flatten(), last])


def around(value):
    return lambda position: value


MAKERS = {
    "closure": around,
    "default": lambda number: lambda position, cell=number: cell,
    "partial": lambda number: partial(max, number),
    "cached": lambda number: cache(around(number)),
    "object": Player,
    "method": lambda number: Player(number).move,
    "array": lambda number: around(np.arange(5000) == 2000 + number),
    "agent": lambda number: around(tictac.load("mcts", "ttt", sims=10 * number)),
    "seed": lambda number: f"random,seed={number}",
    "weights": network,
    "layers": lambda number: network(1, ["tanh", "softsign"][number - 1]),
    "a network inside": lambda number: around(network(number)),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_what_is_given_in_python_is_known_by_what_it_holds(make):
    assert known_as(make(1)) == known_as(make(1)) != known_as(make(2))


def test_what_cannot_be_looked_into_is_played_again():
    cells = (cell for cell in range(9))

    def play():
        player = partial(lambda cells, position: position.legal_moves()[0], cells)
        return tictac.match(player, "minimax", 2, record="games", resume=True)

    play()
    assert None not in play().ms_per_move
    assert Path("games").read_text().count("\n") == 2


@pytest.mark.parametrize("options", ["", ",level=2"])
def test_a_served_models_version_counts(options):
    with minimax_server() as server:
        server.version = "1"
        before = known_as(server.url + options)
        assert known_as(server.url + options) == before
        server.version = "2"
        assert known_as(server.url + options) != before


def test_a_rule_counts_though_random_games_never_meet_it():
    rules = (ROOT / "examples/nim.py").read_text()
    rare = "\nclass Rare(Nim):\n    def outcome(self, state):\n"
    rare += "        return '{}' if state == 'rare' else super().outcome(state)"
    found = []
    for outcome in "xxo":
        write({"rules.py": rules + rare.format(outcome)})
        found.append(known_as("random", "py:rules.py:Rare"))
    assert found[0] == found[1] != found[2]
