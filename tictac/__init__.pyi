from . import layers as layers
from .agents.base import Agent as Agent
from .agents.loading import load as load
from .arena.audit import Audit as Audit
from .arena.audit import audit as audit
from .arena.match import Match as Match
from .arena.match import match as match
from .arena.tournament import Standing as Standing
from .arena.tournament import Tournament as Tournament
from .arena.tournament import tournament as tournament
from .core.check import check_game as check_game
from .core.game import Game as Game
from .core.game import Position as Position
from .core.registry import game as game
from .core.rules import Rules as Rules
from .core.searcher import Analysis as Analysis
from .environments.environment import environment as environment
from .exports.formats import export as export
from .learners.sweeps.results import Sweep as Sweep
from .learners.sweeps.sweep import sweep as sweep
from .learners.train import train as train
from .networks.files import keras_model as keras_model
from .runs.run import Run as Run
from .runs.run import open_run as open_run
from .support.errors import TictacError as TictacError

__version__: str
