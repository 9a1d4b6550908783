"""The settings of temporal-difference self-play."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from tictac.core import registry
from tictac.core.game import Game
from tictac.core.survey import survey
from tictac.engine.c_rules import CRules
from tictac.engine.kernel import kernel_of
from tictac.runs.settings import (
    Settings,
    depth_option,
    discount_option,
    epsilon_option,
    half_life_option,
    learning_rate_option,
    option,
    output_option,
    width_option,
)
from tictac.support.machine import core_count

_NODES_IN_PYTHON = 40  # a short run gains more from further games than from deeper searches
_NODES_WITH_DICE = 20  # enough for every face of one die, and too few for a pair
_NODES_PER_PLAYER = 75  # with which a learner that trains once on each position keeps up
_MOST_PLAYERS = 16
_REPLAY_BYTES = 2**27


@dataclass(frozen=True, kw_only=True)
class TD(Settings):
    """Learn any game by temporal-difference self-play. Some defaults depend on the game."""

    method, trainer = "td", f"{__package__}.loop"
    takes_network = has_gradients = True
    classic: ClassVar[dict[str, Any]] = {
        "net": "conv",
        "lr": 0.01,
        "reuse": 4.0,
        "alpha": 0.5,
        "lam": 0.0,
        "length_scaling": 0.0,
        "nodes": 1,
        "batch": 256,
        "replay": 100_000,
        "opening_plies": 0,
    }

    game: str = option(
        registry.USUAL, str, "A built-in game, openspiel:NAME, py:FILE.py:NAME or c:FILE.c."
    )
    minutes: float | None = option(2.0, float, "Stop after this long.", 0.001, 10**7)
    games: int | None = option(None, int, "Stop after this many games.", 1)
    net: str = option("pattern", str, "The network.", choices=("pattern", "conv", "mlp", "nnue"))
    width: int | None = width_option(None)
    depth: int | None = depth_option(None)
    output: str | None = output_option()
    lr: float = learning_rate_option(0.008)
    alpha: float = option(
        1.0, float, "How far a target moves toward the return.", 1e-9, 1, alias="a"
    )
    epsilon: float = epsilon_option(0.1)
    epsilon_half_life: int | None = half_life_option()
    discount: float = discount_option(1.0)
    lam: float = option(0.75, float, "Lambda: 0 trusts the next value, 1 the game's result.", 0, 1)
    lam_half_life: int | None = option(
        None, int, "Steps in which lambda comes half way from 1 to --lam; 0 to begin there."
    )
    length_scaling: float = option(
        0.02, float, "The longest win is worth this much less than 1.", 0, 1
    )
    nodes: int = option(150, int, "Nodes searched per move by the end.", 1, 10**6)
    batch: int = option(2048, int, "Positions in a training step.", 1, 2**16)
    reuse: float = option(2.0, float, "Positions trained on for each new one.", 0.01, 1000)
    replay: int = option(1_000_000, int, "Positions that the replay buffer holds.", 100, 10**8)
    workers: int | None = option(
        None, int, "Self-play workers; 0 runs in one thread. Default: one per core.", 0, 4096
    )
    ray: str | None = option(None, str, "Run the workers on the Ray cluster at this address.")
    opening_plies: int = 8
    """Games open with 2 to this many random moves."""

    def check(self, game: Game) -> None:
        if self.net == "pattern" and game.parts.kernel:
            kernel_of(game).check_size(self.width, self.depth)

    def lam_at(self, step: int) -> float:
        """A young network's values deserve little trust, so λ may begin at 1."""
        if not self.lam_half_life:
            return self.lam
        return self.lam + (1 - self.lam) * 0.5 ** (step / self.lam_half_life)

    def spread_over_cores(self, given: Collection[str]) -> Self:
        """Beyond two cores the learner has one to itself. The others buy fresher, deeper games."""
        cores = core_count() if self.workers is None else min(self.workers, core_count())
        is_open = self.net == "pattern" and self.recipe == "tuned" and not self.ray
        if cores <= 2 or not is_open or {"nodes", "reuse"} & set(given):
            return self
        return replace(self, reuse=1.0, nodes=_NODES_PER_PLAYER * min(cores - 1, _MOST_PLAYERS))

    def suited_to(self, game: Game, net: str | None) -> Self:
        """A game in Python makes far fewer positions than a kernel does, so it learns otherwise."""
        is_tuned = self.recipe == "tuned"
        if game.parts.kernel:
            return self if (net or self.net) == "pattern" else replace(self, nodes=1, reuse=4.0)
        shape, sample = game.plane_shape, survey(game)
        is_board = len(shape) in (2, 3) and sorted(shape)[-2] >= 3
        own: dict[str, Any] = {
            "net": "conv" if is_board and np.prod(shape) >= 48 else "mlp",
            "lr": 0.005,
            "batch": 128,
            "reuse": 4.0,
            "replay": min(self.replay, max(1000, _REPLAY_BYTES // (2 * int(np.prod(shape))))),
            "nodes": _NODES_IN_PYTHON if is_tuned else 1,
            "opening_plies": min(self.opening_plies, int(sample.length / 3)),
        }
        if not game.is_combinatorial:  # the longest games must not be left to random moves
            own |= {
                "length_scaling": 0.0,
                "epsilon": round(min(self.epsilon, 5 / sample.length), 3),
            }
        if len(game.players) > 2:  # searching rivals stop each other, and draws teach little
            own |= {"nodes": 1, "batch": 256, "reuse": 2.0}
        if game.has_chance:
            # The dice explore, but never a move that a young network happens to shun.
            own |= {"epsilon_half_life": 300, "opening_plies": 0}
            own |= {"batch": 512, "lr": 0.003, "reuse": 3.0}  # the targets are noisy
            own |= (
                {"nodes": _NODES_WITH_DICE, "lam": 0.65, "lam_half_life": 400} if is_tuned else {}
            )
            own |= {"width": 32, "depth": 2} if (net or own["net"]) == "conv" else {}
        if isinstance(game.rules, CRules) and (net or "nnue") == "nnue":
            own |= {"net": "nnue", "batch": 1024, "reuse": 2.0, "replay": self.replay}
        return replace(self, **own)
