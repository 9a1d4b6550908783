"""`tictac.environment`. It is apart from its classes, so that only a call needs their libraries."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from tictac.agents.loading import AgentLike
from tictac.core import registry
from tictac.environments.episodes import Episodes
from tictac.support import checks
from tictac.support.errors import SettingError, missing_extra

_APIS = ("tf-agents", "gymnasium", "pettingzoo")


def environment(
    game: registry.GameLike = registry.USUAL_SMALL,
    opponent: AgentLike | None = "random",
    *,
    api: str = "tf-agents",
    seat: str | None = None,
    openings: int = 0,
    seed: int | None = None,
    render_mode: str | None = None,
) -> Any:
    """A game as an environment of `tf-agents`, `gymnasium` or `pettingzoo`.

    The learner plays `seat`, or a random one in each game. With `opponent=None` it plays both,
    and each observation is that of the player to move. PettingZoo always has two learners. Each
    game starts with up to `openings` random moves. For tf-agents, the process must have
    `TF_USE_LEGACY_KERAS=1`.

    >>> env = tictac.environment("ttt", "minimax", api="gymnasium", seat="x")
    >>> planes, info = env.reset(seed=0)
    >>> planes, reward, terminated, truncated, info = env.step(4)
    >>> int(info["action_mask"].sum())
    7
    """
    package = checks.choice("api", api, _APIS).replace("-", "_")
    if not find_spec(package):
        raise missing_extra(api)
    if api == "pettingzoo":
        if seat or opponent not in ("random", None):
            raise SettingError("in pettingzoo both players learn, so it takes no opponent or seat.")
        opponent = None
    episodes = Episodes(registry.game(game), opponent, seat, openings, seed, render_mode)
    return import_module(f"{__package__}.{package}").Environment(episodes)
