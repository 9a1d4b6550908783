"""What a built-in game declares beyond its rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tictac.core.guide import Guide
from tictac.core.notation import Notation
from tictac.core.rules import State


@dataclass(frozen=True)
class Parts:
    """Every part is optional. One that is slow to import is named as `module:attribute`."""

    guide: Callable[[Any], Guide] = Guide
    notation: Callable[[Any, Any], Notation] = Notation
    kernel: str | None = None
    """An `engine.Kernel`, which brings the compiled search and self-play."""
    networks: Mapping[str, str] = field(default_factory=dict)
    """The builders of the game's own networks, by their name for `--net`."""
    tensor_rules: str | None = None
    """A `TensorRules`, with which a SavedModel referees and plays by itself."""
    open_spiel: str | None = None
    """A `Bridge` to the same game in OpenSpiel."""
    script: tuple[str, Mapping[str, Any]] | None = None
    """The path of its JavaScript in `games`, and the `kernel` and `parameters` that exports use."""
    bot: str | None = None
    """The C of a bot for CodinGame, as a path in `games`."""
    fingerprint_plies: int | None = None
    """The length at which the random games of its fingerprint are cut off, if not `max_plies`."""
    earlier_edition: Callable[[], Any] | None = None
    """Builds the game as an earlier release had it, for the models which that release saved."""
    legal_plane: int | None = None
    """The plane that marks the legal moves, if each move is a cell."""
    aliases: tuple[str, ...] = ()
    """Its other names."""
    model: str | None = None
    """The installed model that plays the game best."""
    is_solved: bool = False
    """Whether the solver is quick enough to give hints, and to keep openings fair."""
    other_starts: tuple[State, ...] = ()
    """Further states that a game may begin in."""
    material: Callable[[State, int], int] = lambda state, seat: 0
    """What the player in a seat has captured, which `greedy` goes after."""
    opening_plies: int = 2
    """The fewest random moves that open a match game by default."""
    temperatures: tuple[float, float, float, float] | None = None
    """How carelessly levels 1 to 4 choose, if that has been tuned for the game."""
