"""Train game-playing networks in Keras, measure them, and export them for TF Serving.

The names in `__all__` are the whole public interface. Each is imported when it is first used,
so `import tictac` loads neither TensorFlow nor numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tictac import forks  # noqa: F401 (it must be watching before any fork)

if TYPE_CHECKING:
    from tictac.agents.base import Agent as Agent
    from tictac.agents.base import Analysis as Analysis
    from tictac.agents.loading import load as load
    from tictac.arena.audit import Audit as Audit
    from tictac.arena.audit import audit as audit
    from tictac.arena.match import Match as Match
    from tictac.arena.match import match as match
    from tictac.arena.tournament import Standing as Standing
    from tictac.arena.tournament import Tournament as Tournament
    from tictac.arena.tournament import tournament as tournament
    from tictac.errors import TictacError as TictacError
    from tictac.games import Game as Game
    from tictac.games import Position as Position
    from tictac.games import game as game
    from tictac.environments.environment import environment as environment
    from tictac.runs.run import Run as Run
    from tictac.runs.run import open_run as open_run
    from tictac.learners.train import train as train
    from tictac.networks.files import keras_model as keras_model
    from tictac.exports.saved_model.export import export as export

__version__ = "1.0.0"

_HOMES = {
    "agents.base": ("Agent", "Analysis"),
    "agents.loading": ("load",),
    "arena.audit": ("Audit", "audit"),
    "arena.match": ("Match", "match"),
    "arena.tournament": ("Standing", "Tournament", "tournament"),
    "errors": ("TictacError",),
    "games": ("Game", "Position", "game"),
    "learning.environment": ("environment",),
    "learning.run": ("Run", "open_run"),
    "learning.train": ("train",),
    "networks.files": ("keras_model",),
    "serving.export": ("export",),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tictac.{home}"), name)
    raise AttributeError(f"module 'tictac' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
