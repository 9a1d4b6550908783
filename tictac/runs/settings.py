"""A method's settings are a dataclass: the one source of its options and its `config.json`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from tictac.core.game import Game
from tictac.core.scoring import USER_OUTPUTS
from tictac.support.checks import MAX_SEED

CUSTOM = "custom"
"""The `net` of a run that trains a network of the user's own."""


class Option(NamedTuple):
    """A setting's help text, and the values that a user may give it."""

    kind: type
    help: str
    low: float = 0
    high: float = MAX_SEED
    choices: tuple[str, ...] = ()
    alias: str | None = None


def option(default: Any, kind: type, help: str, *limits: float, **more: Any) -> Any:
    """A dataclass field that users can set. The other fields are set only by the recipe."""
    return field(default=default, metadata={"option": Option(kind, help, *limits, **more)})  # type: ignore[arg-type]


def learning_rate_option(default: float) -> Any:
    return option(default, float, "Learning rate.", 1e-9, 1)


def epsilon_option(default: float) -> Any:
    return option(default, float, "Share of moves that are made at random.", 0, 1, alias="e")


def half_life_option() -> Any:
    return option(None, int, "Games after which epsilon halves; 0 for never.")


def discount_option(default: float) -> Any:
    return option(default, float, "What a reward is worth one move earlier.", 0, 1)


def width_option(default: int | None, most: int = 4096) -> Any:
    return option(default, int, "Units in a layer of the network.", 1, most)


def depth_option(default: int | None, unit: str = "Hidden layers", most: int = 64) -> Any:
    return option(default, int, f"{unit} in the network.", 1, most)


def output_option() -> Any:
    text = "What your own network returns, where the network does not show it."
    return option(None, str, text, choices=USER_OUTPUTS)


def steps_option(default: int, unit: str) -> Any:
    return option(default, int, f"How long to train, in {unit}.", 1)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every method has. The defaults are the `tuned` recipe."""

    method: ClassVar[str]
    trainer: ClassVar[str]
    """The module with its `train(settings, session)`."""
    classic: ClassVar[dict[str, Any]]
    """The settings in which the `classic` recipe differs from `tuned`."""
    takes_network: ClassVar[bool] = False
    has_gradients: ClassVar[bool] = False
    recipe: str = option("tuned", str, "Ours, or as published.", choices=("tuned", "classic"))
    game: str = ""
    seed: int = option(0, int, "Seeds everything that is random.")
    minutes: float | None = option(None, float, "Stop after this long.", 0.001, 10**7)
    init: str | None = option(None, str, "Start from this model's weights.")

    @classmethod
    def of_recipe(cls, recipe: str) -> Self:
        """The settings of `tuned` or `classic`."""
        return cls(recipe=recipe, **(cls.classic if recipe == "classic" else {}))

    @staticmethod
    def was_taught(data: str, saved: Mapping[str, Any]) -> bool:
        """Whether the file `data` still holds what a checkpoint's arrays say was taught."""
        return True

    def suited_to(self, game: Game, net: str | None) -> Self:
        """The recipe with the defaults for a game, and for the `net` that is asked for."""
        return self

    def spread_over_cores(self, given: Collection[str]) -> Self:
        """The settings with this machine's defaults, for options that are not `given`."""
        return self

    def check(self, game: Game) -> None:
        """Refuses options that do not go together, or with the game."""


def decayed(epsilon: float, half_life: int | None, games: int) -> float:
    """The share of random moves after some games."""
    return epsilon / 2 ** min(games // half_life, 64) if half_life else epsilon
