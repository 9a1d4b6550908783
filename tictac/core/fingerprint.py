"""A digest of how some rules behave, by which a model knows the game that it learned."""

import hashlib
import random

import numpy as np

from tictac.core.rules import Rules

_PLIES = 10_000
_PLANES_EVERY = 7


def fingerprint(rules: Rules) -> str:
    """The digest of some seeded random games. Cards hold it, so it must never change."""
    digest = hashlib.sha256(f"{rules.move_count} {rules.max_plies}".encode())
    dice, state, length = random.Random(0), rules.start(), 0
    for ply in range(_PLIES):
        if (outcome := rules.outcome(state)) or length >= rules.max_plies:
            digest.update(str(outcome).encode())
            state, length = rules.start(), 0
        moves = sorted(map(int, rules.legal_moves(state)))
        digest.update(f"{rules.turn(state)} {moves}".encode())
        if ply % _PLANES_EVERY == 0:
            planes = np.asarray(rules.planes(state), float)
            digest.update(
                f"{planes.shape}".encode() + np.rint(planes * 997).astype("<i8").tobytes()
            )
        if not moves:  # the rules are broken, which is for `check` to explain
            break
        state, length = rules.play(state, moves[int(dice.random() * len(moves))]), length + 1
    return digest.hexdigest()[:16]
