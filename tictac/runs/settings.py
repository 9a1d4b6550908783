"""Each method's settings: the one source of its options, its keywords and its `config.json`.

The defaults are the `tuned` recipe. `CLASSIC` holds the recipes as they were published.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from tictac.checks import MAX_SEED
from tictac.core.scoring import USER_OUTPUTS

CUSTOM = "custom"
"""The `net` of a run that trains a network of the user's own."""


class Option(NamedTuple):
    """What users are told of a setting, and what they may give."""

    kind: type
    help: str
    low: float = 0
    high: float = MAX_SEED
    choices: tuple[str, ...] = ()
    alias: str | None = None


def option(default: Any, kind: type, help: str, *limits: float, **more: Any) -> Any:
    """A dataclass field that users can set. The other fields are set only by the recipe."""
    return field(default=default, metadata={"option": Option(kind, help, *limits, **more)})  # type: ignore[arg-type]


def _learning_rate(default: float) -> Any:
    return option(default, float, "Learning rate.", 1e-9, 1)


def _epsilon(default: float) -> Any:
    return option(default, float, "Share of moves that are made at random.", 0, 1, alias="e")


def _output() -> Any:
    text = "What your own network returns, where the network does not show it."
    return option(None, str, text, choices=USER_OUTPUTS)


def _steps(default: int, unit: str) -> Any:
    return option(default, int, f"How long to train, in {unit}.", 1)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every method has."""

    method: ClassVar[str]
    recipe: str = option("tuned", str, "Ours, or as published.", choices=("tuned", "classic"))
    game: str = option("ttt", str, "The game to learn.", choices=("ttt",))
    seed: int = option(0, int, "Seeds everything that is random.")
    minutes: float | None = option(None, float, "Stop after this long.", 0.001, 10**7)
    init: str | None = option(None, str, "Start from this model's weights.")


@dataclass(frozen=True, kw_only=True)
class TD(Settings):
    """Learn ultimate tic-tac-toe by temporal-difference self-play."""

    method = "td"
    game: str = option("ut3", str, "The game to learn.", choices=("ut3", "ut3-count"))
    minutes: float | None = option(2.0, float, "Stop after this long.", 0.001, 10**7)
    games: int | None = option(None, int, "Stop after this many games.", 1)
    net: str = option("pattern", str, "The network.", choices=("pattern", "conv"))
    output: str | None = _output()
    lr: float = _learning_rate(0.01)
    alpha: float = option(
        1.0, float, "How far a target moves toward the return.", 1e-9, 1, alias="a"
    )
    epsilon: float = _epsilon(0.1)
    lam: float = option(0.7, float, "Lambda: 0 trusts the next value, 1 the game's result.", 0, 1)
    length_scaling: float = option(0.02, float, "A win is worth 1 - this * plies / 81.", 0, 1)
    nodes: int = option(300, int, "Nodes searched per move by the end; pattern only.", 1, 10**6)
    batch: int = option(2048, int, "Positions in a training step.", 1, 2**16)
    reuse: float = option(4.0, float, "Positions trained on for each new one.", 0.01, 1000)
    replay: int = option(1_000_000, int, "Positions that the replay buffer holds.", 100, 10**8)
    workers: int | None = option(
        None, int, "Self-play workers; 0 runs in one thread. Default: one per core.", 0, 4096
    )
    ray: str | None = option(None, str, "Run the workers on the Ray cluster at this address.")
    opening_plies: int = 8
    """Games open with 2 to this many random moves."""


@dataclass(frozen=True, kw_only=True)
class DQN(Settings):
    """Learn tic-tac-toe with a deep Q-network from tf-agents."""

    method = "dqn"
    steps: int = _steps(8000, "batches")
    lr: float = _learning_rate(3e-3)
    epsilon: float = _epsilon(0.8)
    batch: int = option(256, int, "Moves in a training step.", 1, 2**16)
    discount: float = 0.95
    widths: tuple[int, ...] = (256, 128)
    self_play: bool = True
    """Double DQN on both seats, with random starts, symmetries and a falling rate.

    Otherwise plain DQN against a random opponent.
    """


@dataclass(frozen=True, kw_only=True)
class Transformer(Settings):
    """Teach a transformer tic-tac-toe from labelled moves."""

    method = "transformer"
    steps: int = _steps(2800, "batches")
    lr: float = _learning_rate(5e-3)
    batch: int = option(128, int, "Positions in a training step.", 1, 2**16)
    net: str = option("transformer", str, "The network.", choices=("transformer", "mlp"))
    output: str | None = _output()
    labels: str = option(
        "rules", str, "Which moves to teach.", choices=("rules", "minimax", "games")
    )
    data: str | None = option(None, str, "Teach this CSV of `position` and `move` instead.")
    holdout: float = option(0.0, float, "Share of symmetry classes kept out, to test on.", 0, 0.99)
    dropout: float = 0.0
    embedding_deviation: float = 0.3
    anneal: bool = True
    """Warm-up, cosine decay and clipped gradients."""


@dataclass(frozen=True, kw_only=True)
class QLearn(Settings):
    """Learn tic-tac-toe with a table of move values."""

    method = "qlearn"
    games: int | None = option(100_000, int, "Stop after this many games.", 1)
    alpha: float = option(1.0, float, "Step size.", 1e-9, 1, alias="a")
    epsilon: float = _epsilon(0.8)
    discount: float = 0.95
    symmetric: bool = True
    epsilon_half_life: int | None = None
    """In games."""
    opponent_lag: int = 0
    """The opponent is the table of up to this many games ago. At 0 both seats learn."""


@dataclass(frozen=True, kw_only=True)
class CMAES(Settings):
    """Evolve a tic-tac-toe network with CMA-ES."""

    method = "cmaes"
    steps: int = _steps(3000, "generations at most")
    opponent: str = option(
        "omniscient",
        str,
        "Whom the candidates try not to lose to.",
        choices=("omniscient", "minimax", "champion", "hall-of-fame"),
    )
    sims: int = option(1, int, "The omniscient opponent's playouts for each move.", 1, 32)
    population: int = option(23, int, "Candidates in a generation.", 4, 1000)
    sigma: float = option(0.3, float, "The first step size.", 1e-6, 100)
    sampled_games: int | None = None
    """Games for each candidate. With none, its chance of losing is computed exactly."""
    symmetric: bool = True
    diagonal: bool = True
    refresh: int = 10
    """Generations between two renewals of the opponent."""


METHODS: dict[str, type[Settings]] = {
    kind.method: kind for kind in (TD, DQN, Transformer, QLearn, CMAES)
}

CLASSIC: dict[str, Settings] = {
    "td": TD(
        recipe="classic",
        net="conv",
        alpha=0.5,
        epsilon=0.1,
        lam=0.0,
        length_scaling=0.0,
        nodes=1,
        batch=256,
        replay=100_000,
        opening_plies=0,
    ),
    "dqn": DQN(recipe="classic", lr=1e-3, epsilon=0.1, self_play=False),
    "transformer": Transformer(
        recipe="classic", steps=5000, lr=1e-3, dropout=0.1, embedding_deviation=1.0, anneal=False
    ),
    "qlearn": QLearn(
        recipe="classic",
        games=300_000,
        alpha=0.1,
        epsilon=1.0,
        discount=0.9,
        symmetric=False,
        epsilon_half_life=1000,
        opponent_lag=100,
    ),
    "cmaes": CMAES(
        recipe="classic", sigma=0.1, sampled_games=200, symmetric=False, diagonal=False, refresh=1
    ),
}
