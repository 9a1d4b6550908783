"""An exported C library, built by the system's compiler and called as an app would."""

import ctypes
import subprocess
from ctypes import c_char_p, c_double, c_int, c_uint64, c_void_p
from itertools import islice

import tictac
from tests.support.common import ROOT
from tests.support.docs import blocks_of
from tictac.core.survey import random_games
from tictac.networks.default import new_network

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
_CALLS = {
    "error": (c_char_p,),
    "set_position": (c_int, c_char_p),
    "return": (c_double, c_int),
    "cell": (c_char_p, c_int),
    "move_name": (c_char_p, c_int),
    "find_move": (c_int, c_char_p),
    "chance": (c_double, c_int),
    "choose": (c_int, c_double, c_int, c_int, c_int),
    "scores": (c_int, c_double, c_int, c_int, c_void_p, c_int),
}


def model_of(name):
    """An installed model, or else an untrained network for a game. It gives the game too."""
    if not name.startswith(("c:", "py:")):
        return name, tictac.load(name).game
    game = tictac.game(name)
    return new_network(game, "nnue", 0, width=24), game


def tutorials_class(folder):
    """The name of the tutorial's first game, which it saves in a folder."""
    (folder / "domineering.py").write_text(blocks_of(ROOT / "docs" / "own-game.md")[0][1])
    return f"py:{folder}/domineering.py:Domineering"


def decisions(game, count):
    positions = (each for played in random_games(game) for each in played[:-1])
    return list(islice((each for each in positions if not each.chances()), count))


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


class Bot:
    """Each function of the header, without its prefix and its first argument."""

    def __init__(self, folder, *flags, seed=0):
        [code] = folder.glob("*_bot.c")
        built = folder / f"{''.join(flags)}.so"
        if not built.exists():
            run("gcc", "-std=c11", "-O1", *STRICT, *flags, "-shared", "-fPIC", code, "-o", built)
        self._library, self._prefix = ctypes.CDLL(str(built)), code.stem
        new = self._library[f"{code.stem}_new"]
        new.restype = c_void_p
        self.address = c_void_p(new(c_uint64(seed)))

    def __getattr__(self, name):
        function = self._library[f"{self._prefix}_{name}"]
        function.restype, *kinds = _CALLS.get(name, (c_int,))
        function.argtypes = [c_void_p, *kinds] if kinds else None
        return lambda *arguments: function(self.address, *arguments)

    def at(self, position):
        assert self.set_position(str(position).encode()) == 0, self.error()
        return self

    def moves(self):
        moves = (c_int * self.legal_moves(None, 0))()
        self.legal_moves(moves, len(moves))
        return list(moves)

    def score(self, nodes=0, depth=0):
        scores = (c_double * len(self.moves()))()
        assert self.scores(0, nodes, depth, scores, len(scores)) == len(scores), self.error()
        return dict(zip(self.moves(), scores, strict=True))
