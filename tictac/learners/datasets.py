"""Games of self-play as rows, for people who train models of their own."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tictac.agents.base import Agent
from tictac.agents.levels import LevelledAgent
from tictac.arena.openings import random_opening
from tictac.support import checks


def self_play_rows(agent: Agent, games: int, openings: int, seed: int) -> Iterator[dict[str, Any]]:
    """A row for each move that an agent chooses in self-play, with the mover's final return."""
    game, rng = agent.game, random.Random(checks.whole_number("seed", seed, 0))
    openings = checks.whole_number("openings", openings, 0, game.rules.max_plies - 1)
    for number in range(1, checks.whole_number("games", games, 1) + 1):
        agent.new_game(rng.getrandbits(63))
        position, analyses = random_opening(game, openings, rng), []
        while not position.outcome:
            if position.chances():
                position = position.after(position.random_move(rng))
                continue
            analyses.append(agent.analyze(position))
            if isinstance(agent, LevelledAgent):  # it analyses better than it plays
                analyses[-1] = replace(analyses[-1], move=agent.move(position))
            position = position.play(analyses[-1].move)
        for analysis in analyses:
            yield {
                "position": str(analysis.position),
                "move": analysis.position.move_name(analysis.move),
                "value": "" if analysis.value is None else f"{analysis.value:.5f}",
                "result": f"{position.returns[analysis.position.seat]:z.12g}",
                "outcome": position.outcome,
                "game": number,
            }
