"""What the page tells a player about each opponent."""

from typing import NamedTuple

from tictac.agents.spec import split_options
from tictac.core.scoring import LEVELS
from tictac.store.models import find_model, installed_names
from tictac_cli.web.roster import Entry


class Introduction(NamedTuple):
    """A word or two to stand beside an opponent's name, and a sentence on how it plays."""

    word: str
    about: str


_BUILT_IN = {
    "random": Introduction("beginner", "It plays any legal move."),
    "greedy": Introduction("beginner", "It takes what it can win at once, and never plans."),
    "minimax": Introduction("perfect", "It has worked out every possible game."),
    "rules": Introduction("expert", "It follows a short list of rules of thumb."),
    "mcts": Introduction("casual", "It tries out many random games before each move."),
    "openspiel": Introduction("skilled", "It tries out many random games before each move."),
}
_METHODS = {
    "td": "It learned by playing against itself.",
    "dqn": "It is a neural network that learned by trial and error.",
    "qlearn": "It is a table of moves, learned by trial and error.",
    "cmaes": "It is a neural network that was bred by evolution.",
    "transformer": "It is a neural network that learned from examples.",
}
_UNKNOWN = Introduction("custom", "It was added by whoever runs this page.")


def introduce(opponent: Entry) -> Introduction:
    """How strong an opponent is, over the levels that a player may choose, and how it plays."""
    name, options = split_options(opponent.text)
    if name in _BUILT_IN:
        word, about = _BUILT_IN[name]
    elif name in installed_names():
        word, about = "expert", _METHODS[find_model(name).card["method"]]
    else:
        return _UNKNOWN
    if "level" in options:
        return Introduction(LEVELS[options["level"]], about)
    return Introduction(f"up to {word}" if opponent.has_levels else word, about)
