"""What a move's score means, and how the five levels choose by it.

The library's agents and the serving graph both take their numbers from here.
"""

from enum import StrEnum

MAX_ESTIMATE = 0.999
"""Estimates are clipped to this, so that a proved win always outranks a hopeful guess."""
PLY_COST = 1e-5
"""A proved win scores 1, less this for each ply of waiting."""
LONGEST_WAIT = 100  # beyond it a proof would score less than an estimate can
TIE = 1e-6
"""Scores this close are equal."""
POLICY_TEMPERATURE = 0.075
"""Turns logits into scores: a move that is e times less likely scores this much less."""

NOT_LEGAL = -2.0

VERDICTS = (("blunder", 0.4), ("mistake", 0.2), ("inaccuracy", 0.1))
"""What a review calls a move that costs at least this much."""

LEVELS = {1: "beginner", 2: "casual", 3: "skilled", 4: "strong", 5: "expert"}
TOP_LEVEL = 5
OPENING_PLIES = 8
OPENING_MARGIN = 0.02
"""In the opening, the top level plays any move this near to the best, so that games vary."""


class Output(StrEnum):
    """What a network's numbers mean."""

    VALUE = "value"
    """The value of the position for the player to move: `[batch, 1]`."""
    RANKING = "ranking"
    """Like a value, but only the order of the numbers has a meaning. Evolution makes these."""
    Q_VALUES = "q_values"
    """The value of each move: `[batch, moves]`, like the next two."""
    LOGITS = "logits"
    """A preference for each move, before any softmax."""
    PROBABILITIES = "probabilities"
    """The chance of each move, as a softmax gives it."""
    VALUE_AND_LOGITS = "value_and_logits"
    """Two outputs, as AlphaZero's networks have. tictac joins them, with the value first."""
    VALUE_AND_PROBABILITIES = "value_and_probabilities"

    @property
    def policy_head(self) -> "Output | None":
        """The second of two outputs, if there are two."""
        return Output(self.removeprefix("value_and_")) if "_and_" in self else None

    @property
    def is_per_move(self) -> bool:
        """Whether there is a number for each move, and not one for the position."""
        return self not in (Output.VALUE, Output.RANKING)

    @property
    def is_policy(self) -> bool:
        """Whether the scores are chances, which add up to 1."""
        return self in (Output.LOGITS, Output.PROBABILITIES)

    @property
    def has_value(self) -> bool:
        """Whether the best score estimates the result of the game."""
        return self != Output.RANKING and not self.is_policy


USER_OUTPUTS = ("value", "logits", "probabilities", "q_values")
"""What a user may say that a network returns."""


LEVEL_DEPTHS = {1: 1, 2: 1, 3: 1, 4: 3, 5: None}
"""How many plies each level searches. The last has the agent's whole budget."""


def proved_score(result: int, plies: int) -> float:
    """The score of a move that forces a `result` of 1, 0 or -1, `plies` from now."""
    return result * (1 - PLY_COST * (min(plies, LONGEST_WAIT) - 1)) + 0.0
