"""Train game-playing networks in Keras, measure them, and export them for TF Serving.

The names in `__all__` and the module `tictac.layers` are the whole public interface. Each is
imported when it is first used, so `import tictac` does not load TensorFlow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tictac import forks  # noqa: F401 (it must be watching before any fork)

if TYPE_CHECKING:
    from tictac.agents.base import Agent as Agent
    from tictac.agents.loading import load as load
    from tictac.arena.audit import Audit as Audit
    from tictac.arena.audit import audit as audit
    from tictac.arena.match import Match as Match
    from tictac.arena.match import match as match
    from tictac.arena.tournament import Standing as Standing
    from tictac.arena.tournament import Tournament as Tournament
    from tictac.arena.tournament import tournament as tournament
    from tictac.core.check import check_game as check_game
    from tictac.core.game import Game as Game
    from tictac.core.game import Position as Position
    from tictac.core.registry import game as game
    from tictac.core.rules import Rules as Rules
    from tictac.core.searcher import Analysis as Analysis
    from tictac.environments.environment import environment as environment
    from tictac.errors import TictacError as TictacError
    from tictac.exports.formats import export as export
    from tictac.learners.sweeps.results import Sweep as Sweep
    from tictac.learners.sweeps.sweep import sweep as sweep
    from tictac.learners.train import train as train
    from tictac.networks.files import keras_model as keras_model
    from tictac.runs.run import Run as Run
    from tictac.runs.run import open_run as open_run

__version__ = "1.0.0"

_HOMES = {
    "agents.base": ("Agent",),
    "agents.loading": ("load",),
    "arena.audit": ("Audit", "audit"),
    "arena.match": ("Match", "match"),
    "arena.tournament": ("Standing", "Tournament", "tournament"),
    "core.check": ("check_game",),
    "core.game": ("Game", "Position"),
    "core.registry": ("game",),
    "core.rules": ("Rules",),
    "core.searcher": ("Analysis",),
    "environments.environment": ("environment",),
    "errors": ("TictacError",),
    "exports.formats": ("export",),
    "learners.sweeps.results": ("Sweep",),
    "learners.sweeps.sweep": ("sweep",),
    "learners.train": ("train",),
    "networks.files": ("keras_model",),
    "runs.run": ("Run", "open_run"),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    if name == "layers":
        return import_module("tictac.layers")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tictac.{home}"), name)
    raise AttributeError(f"module 'tictac' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
