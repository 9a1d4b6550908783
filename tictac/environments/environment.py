"""`tictac.environment`, which imports the library of an API only when that API is asked for."""

import math
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from tictac.agents.loading import AgentLike
from tictac.core import registry
from tictac.core.game import Game
from tictac.core.survey import survey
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

    The learner plays `seat`, which is a player's name, or a random one in each game. The `opponent`
    has any other seats. With `opponent=None` the learner plays both of two seats, and each
    observation is that of the player to move. PettingZoo has a learner in every seat.

    The environment rolls, and an episode's rewards add up to the learner's return. Each game starts
    with up to `openings` random moves. tf-agents needs `TF_USE_LEGACY_KERAS=1` in the process.

    >>> env = tictac.environment("ttt", "minimax", api="gymnasium", seat="x")
    >>> planes, info = env.reset(seed=0)
    >>> planes, reward, terminated, truncated, info = env.step(4)
    >>> int(info["action_mask"].sum())
    7
    """
    package = checks.choice("api", api, _APIS).replace("-", "_")
    if not find_spec(package):
        raise missing_extra(api)
    game, has_opponent = registry.game(game), opponent not in ("random", None)
    if api == "pettingzoo":
        if seat or has_opponent:
            raise SettingError(
                "in pettingzoo every player learns, so it takes no opponent or seat."
            )
        opponent = None
    elif len(game.players) == 1:
        if has_opponent:
            raise SettingError(f"{game} is a game for one, so it takes no opponent.")
    elif opponent is None and not _is_a_duel(game):
        raise SettingError(
            f"{api} has one reward for a step, so a learner can play every seat only where two "
            f"players' returns are opposite, as a negative discount assumes. In {game} they are "
            'not. Give an opponent, or use api="pettingzoo".'
        )
    episodes = Episodes(game, opponent, seat, openings, seed, render_mode)
    return import_module(f"{__package__}.{package}").Environment(episodes)


def _is_a_duel(game: Game) -> bool:
    """Whether two players play, and random games show that one gains just what the other loses."""
    if len(game.players) != 2 or not game.has_returns:
        return len(game.players) == 2
    returns = (position.returns for each in survey(game).games for position in each)
    return all(math.isclose(first, -second) for first, second in returns)
