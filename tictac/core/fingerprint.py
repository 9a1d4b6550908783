"""The fingerprint by which a saved file knows the rules that it was made for.

Seeded random games show how rules behave, but they never meet a rare rule, such as a stalemate.
So a fingerprint also has a digest of the code that those games leave untested. Rules fit a
fingerprint if they play the same games, and that code has not changed. The rest may be rewritten.
Code in two languages cannot be compared, so a port fits if it plays the same games.
"""

import hashlib
import platform
import random
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import singledispatch
from itertools import count, islice
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from tictac.core.dynamics import Dynamics
from tictac.core.rules import Rules
from tictac.core.rules_code import Coverage, Program

_PLIES = 80, 400, 2000, 10_000
_SECONDS = 1.5
_PLANES_EVERY = 7


class Code(Protocol):
    """The code of some rules, in Python or in C."""

    compiler: str
    """Digests are comparable only under one compiler. It is empty if the rules are tictac's own."""

    def digest(self) -> str:
        """A digest of all the code."""

    def covered(self) -> AbstractContextManager[Rules]:
        """Gives rules that note which ways their branches go."""

    def untested_digest(self) -> str:
        """A digest of the code that was left untested while `covered` was entered."""


class _PythonCode:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._program = rules, Program(rules)
        self.compiler = platform.python_version() if self._program.functions else ""

    def digest(self) -> str:
        return self._program.digest()

    @contextmanager
    def covered(self) -> Iterator[Rules]:
        with Coverage(self._program) as self._coverage:
            yield self._rules

    def untested_digest(self) -> str:
        return self._program.digest(self._coverage.untested())


@singledispatch
def code_of(rules: Rules) -> Code:
    """Rules in another language register their own kind of `Code`."""
    return _PythonCode(rules)


class Fingerprint(NamedTuple):
    """Saved files hold this as text, so none of its digests may ever change."""

    behaviour: str
    plies: int = _PLIES[-1]
    """How long the random games were. Slow rules get shorter ones."""
    compiler: str = ""
    """The version of Python or of the C compiler. The next two are comparable only under it."""
    code: str = ""
    untested_code: str = ""

    @classmethod
    def of(cls, rules: Rules, max_plies: int) -> Self:
        """The fingerprint of some rules, whose random games are cut off at `max_plies`."""
        code = code_of(rules)
        digest, played = code.digest(), 0
        with code.covered() as covered:
            digests, began = _behaviour(covered, max_plies), time.monotonic()
            for plies in _PLIES:
                if played and (time.monotonic() - began) * plies / played > _SECONDS:
                    break
                behaviour, played = _after(plies - played, digests), plies
        return cls(behaviour, played, code.compiler, digest, code.untested_digest())

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads what `str` wrote. Any other text is a bare digest of behaviour."""
        with suppress(ValueError):
            behaviour, plies, compiler, code, untested_code = text.split("-")
            return cls(behaviour, _PLIES[_PLIES.index(int(plies))], compiler, code, untested_code)
        return cls(text)

    def __str__(self) -> str:
        return "-".join(map(str, self))

    @property
    def language(self) -> str:
        """The language of a user's rules. It is empty for tictac's own, and for OpenSpiel's."""
        return self.compiler and ("Python" if self.compiler[0].isdigit() else "C")

    def difference(self, rules: Rules, max_plies: int) -> str | None:
        """How some rules differ from those of this fingerprint, as far as that can be told."""
        code = code_of(rules)
        is_edited = self.compiler == code.compiler != "" and code.digest() != self.code
        with code.covered() if is_edited else nullcontext(rules) as covered:
            if _after(self.plies, _behaviour(covered, max_plies)) != self.behaviour:
                return "behave differently"
        if is_edited and code.untested_digest() != self.untested_code:
            return "have been edited, in code that random games do not test"
        return None


def _after(plies: int, digests: Iterator["hashlib._Hash"]) -> str:
    return next(islice(digests, plies - 1, None)).hexdigest()[:16]


def _behaviour(rules: Rules, max_plies: int) -> Iterator["hashlib._Hash"]:
    """The running digest of seeded random games, after each ply."""
    digest = hashlib.sha256(f"{rules.move_count} {max_plies}".encode())
    dynamics, rng, state, length = Dynamics(rules), random.Random(0), rules.start(), 0
    if dynamics.players != Rules.players:
        digest.update(str(dynamics.players).encode())
    for ply in count():
        if dynamics.has_returns:
            digest.update(_rounded(dynamics.returns(state)))
        if (outcome := rules.outcome(state)) or length >= max_plies:
            digest.update(str(outcome).encode())
            state, length = rules.start(), 0
        chances = dynamics.chances(state) or {}
        moves = list(chances) or dynamics.legal_moves(state)
        digest.update(f"{rules.turn(state)} {moves}".encode() + _rounded(list(chances.values())))
        if ply % _PLANES_EVERY == 0:
            planes = np.asarray(rules.planes(state), float)
            digest.update(f"{planes.shape}".encode() + _rounded(planes))
        yield digest
        state, length = rules.play(state, moves[int(rng.random() * len(moves))]), length + 1


def _rounded(numbers: ArrayLike) -> bytes:
    return np.rint(np.asarray(numbers, float) * 997).astype("<i8").tobytes()
