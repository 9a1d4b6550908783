"""`tictac.environment`. It is apart from its class so that only calling it needs tf-agents."""

from typing import Any

from tictac.agents.loading import AgentLike
from tictac.core import registry
from tictac.environments.episodes import Episodes


def environment(
    game: registry.GameLike = registry.USUAL_SMALL,
    opponent: AgentLike | None = "random",
    *,
    seat: str | None = None,
    openings: int = 0,
    seed: int | None = None,
) -> Any:
    """A tf-agents `PyEnvironment`. The process must have `TF_USE_LEGACY_KERAS=1`.

    The learner plays `seat`, or a random one in each game. With `opponent=None` it plays both,
    so each observation is the other player's: use a negative discount. Each game starts with
    up to `openings` random moves.
    """
    episodes = Episodes(registry.game(game), opponent, seat, openings, seed)
    from tictac.environments.tf_agents import Environment

    return Environment(episodes)
