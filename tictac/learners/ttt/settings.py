"""The settings of the four ways to learn tic-tac-toe."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from tictac.core.game import Game
from tictac.runs.settings import (
    Settings,
    depth_option,
    discount_option,
    epsilon_option,
    half_life_option,
    learning_rate_option,
    option,
    output_option,
    steps_option,
    width_option,
)
from tictac.support.errors import SettingError


@dataclass(frozen=True, kw_only=True)
class _TicTacToe(Settings):
    game: str = option("ttt", str, "The game to learn.", choices=("ttt",))


@dataclass(frozen=True, kw_only=True)
class DQN(_TicTacToe):
    """Learn tic-tac-toe with a deep Q-network from tf-agents."""

    method, trainer = "dqn", f"{__package__}.dqn"
    classic: ClassVar[dict[str, Any]] = {
        "steps": 8000,
        "lr": 1e-3,
        "epsilon": 0.1,
        "target_period": 50,
        "self_play": False,
    }
    has_gradients = True

    steps: int = steps_option(7000, "batches")
    lr: float = learning_rate_option(5e-3)
    epsilon: float = epsilon_option(1.0)
    epsilon_half_life: int | None = half_life_option()
    batch: int = option(256, int, "Moves in a training step.", 1, 2**16)
    discount: float = discount_option(0.95)
    target_period: int = option(24, int, "Steps between two copies to the target network.", 1)
    width: int = width_option(256)
    depth: int = depth_option(2)
    self_play: bool = True
    """Double DQN on both seats, with random starts, symmetries and a falling rate.

    Otherwise plain DQN against a random opponent.
    """


@dataclass(frozen=True, kw_only=True)
class Transformer(_TicTacToe):
    """Teach a transformer tic-tac-toe from labelled moves."""

    method, trainer = "transformer", f"{__package__}.transformer"
    classic: ClassVar[dict[str, Any]] = {
        "steps": 5000,
        "lr": 1e-3,
        "dropout": 0.1,
        "embedding_deviation": 1.0,
        "anneal": False,
        "prioritized": False,
    }
    takes_network = has_gradients = True

    steps: int = steps_option(1600, "batches")
    lr: float = learning_rate_option(6e-3)
    batch: int = option(128, int, "Positions in a training step.", 1, 2**16)
    net: str = option("transformer", str, "The network.", choices=("transformer", "mlp"))
    output: str | None = output_option()
    labels: str = option(
        "rules", str, "Which moves to teach.", choices=("rules", "minimax", "games")
    )
    data: str | None = option(None, str, "Teach this CSV of `position` and `move` instead.")
    holdout: float = option(0.0, float, "Share of symmetry classes kept out, to test on.", 0, 0.99)
    width: int = width_option(32, most=1024)
    depth: int = depth_option(2, "Blocks")
    dropout: float = option(0.0, float, "Share of activations that are dropped.", 0, 0.99)
    embedding_deviation: float = 0.3
    anneal: bool = True
    """Warm-up, cosine decay and clipped gradients."""
    prioritized: bool = True
    """Whether a position is taught more often, the worse the network knows it."""

    def check(self, game: Game) -> None:
        if self.data and self.labels != "rules":
            raise SettingError("give either data or labels, not both.")

    @staticmethod
    def was_taught(data: str, saved: Mapping[str, Any]) -> bool:
        from tictac.learners.ttt.labels import read_labels

        return bool((read_labels(data) == saved["labels"]).all())


@dataclass(frozen=True, kw_only=True)
class QLearn(_TicTacToe):
    """Learn tic-tac-toe with a table of move values."""

    method, trainer = "qlearn", f"{__package__}.qlearn"
    classic: ClassVar[dict[str, Any]] = {
        "games": 300_000,
        "alpha": 0.1,
        "epsilon": 1.0,
        "discount": 0.9,
        "symmetric": False,
        "epsilon_half_life": 1000,
        "opponent_lag": 100,
    }

    games: int | None = option(100_000, int, "Stop after this many games.", 1)
    alpha: float = option(1.0, float, "Step size.", 1e-9, 1, alias="a")
    epsilon: float = epsilon_option(0.8)
    epsilon_half_life: int | None = half_life_option()
    discount: float = discount_option(0.95)
    symmetric: bool = True
    opponent_lag: int = 0
    """The opponent is the table of up to this many games ago. At 0 both seats learn."""


@dataclass(frozen=True, kw_only=True)
class CMAES(_TicTacToe):
    """Evolve a tic-tac-toe network with CMA-ES."""

    method, trainer = "cmaes", f"{__package__}.cmaes"
    classic: ClassVar[dict[str, Any]] = {
        "sigma": 0.1,
        "sampled_games": 200,
        "symmetric": False,
        "diagonal": False,
        "refresh": 1,
    }

    steps: int = steps_option(3000, "generations at most")
    opponent: str = option(
        "omniscient",
        str,
        "Whom the candidates try not to lose to.",
        choices=("omniscient", "minimax", "champion", "hall-of-fame"),
    )
    sims: int = option(1, int, "The omniscient opponent's playouts for each move.", 1, 32)
    population: int = option(23, int, "Candidates in a generation.", 4, 1000)
    sigma: float = option(0.3, float, "The first step size.", 1e-6, 100)
    width: int = width_option(18, most=48)
    depth: int = depth_option(2, most=3)
    sampled_games: int | None = None
    """Games for each candidate. With none, its chance of losing is computed exactly."""
    symmetric: bool = True
    diagonal: bool = True
    refresh: int = 10
    """Generations between two renewals of the opponent."""
