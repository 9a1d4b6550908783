"""Self-play in any game, with the batched tree search. Its rows hold planes."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tictac.agents.simple import GreedyAgent, RandomAgent
from tictac.arena.openings import random_opening
from tictac.core.game import Game, Position
from tictac.core.scoring import POLICY_TEMPERATURE, Output, result_for
from tictac.core.survey import survey
from tictac.core.symmetry import Symmetries
from tictac.engine.kernel import Weights
from tictac.learners.td.self_play import (
    DUEL_OPENING_PLIES,
    FEWEST_OPENING_PLIES,
    Experience,
    Format,
    Pace,
    Side,
)
from tictac.learners.td.settings import TD
from tictac.learners.td.targets import td_targets
from tictac.search.scores import Evaluator
from tictac.search.tree import PLY_VALUE, Forest, Node

_JOB_NODES = 100_000
_NODES_PER_DUEL = 50_000


def pace_of(game: Game) -> Pace:
    """The rules take most of the time, so the pace follows the size of a game."""
    length, branching = survey(game).length, survey(game).branching
    pairs = int(np.clip(_NODES_PER_DUEL / (2 * length * branching), 5, 100))
    fewest = 8 if length < 200 else 2
    return Pace(
        int(_JOB_NODES / length), fewest, 256, rated_games=max(10 * pairs, 100), pairs=pairs
    )


class Planes(Format):
    """A row has the planes and, for a policy, each legal move's share. Other moves have -1."""

    name = "planes"

    def __init__(self, game: Game, has_policy: bool) -> None:
        sample = game.planes(survey(game).positions)
        is_small = np.abs(sample).max() < 1000 and np.allclose(sample, sample.astype("f2"), 0, 1e-3)
        planes = ("planes", np.float16 if is_small else np.float32, game.plane_shape)
        self.dtype = np.dtype([planes, ("policy", np.float16, (game.move_count * has_policy,))])
        self._symmetries = Symmetries(game)

    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        planes, policy = (rows[name].astype(np.float32) for name in ("planes", "policy"))
        return self._symmetries.scramble(planes, policy, rng)


@dataclass
class _Episode:
    """One game of self-play, and what its turns and their searches have to teach."""

    root: Node
    opening_plies: int
    spent: int = 0
    outcome: str | None = None
    is_cut_off: bool = False
    turns: list[Node] = field(default_factory=list)
    carries: list[int] = field(default_factory=list)
    side_lines: list[Node] = field(default_factory=list)


class TreeSelfPlay:
    """Plays many games in step, so that one call of the network serves the leaves of them all.

    It learns from the positions that were played, by TD(lambda), and from every other position
    that a search has expanded, by its backed-up value. A policy learns the searched values too.
    """

    def __init__(self, settings: TD, game: Game, graph: Any, dtype: np.dtype) -> None:
        self._settings, self._game, self._graph, self._dtype = settings, game, graph, dtype

    def self_play(
        self, weights: Weights, games: int, nodes: int, epsilon: float, seed: int
    ) -> Experience:
        evaluator, rng, start = self._evaluator(weights), random.Random(seed), self._game.start()
        forest, longest = Forest(evaluator), self._settings.opening_plies
        episodes = going = [
            _Episode(
                Node(start.state, start.turn, 0),
                rng.randint(min(FEWEST_OPENING_PLIES, longest), longest),
            )
            for _ in range(games)
        ]
        while going:
            searching = [each for each in going if not each.root.is_proved]
            for episode, cost in zip(
                searching, forest.grow([each.root for each in searching]), strict=True
            ):
                episode.spent += cost
            for episode in going:
                if episode.spent >= nodes or episode.root.is_proved:
                    self._move(episode, forest, epsilon, rng)
            going = [episode for episode in going if not episode.outcome]
        return self._experience(episodes, evaluator)

    def duel(self, a: Side, b: Side, pairs: int, seed: int) -> np.ndarray:
        rng = random.Random(seed)
        plies = min(DUEL_OPENING_PLIES, int(survey(self._game).length / 3))
        openings = [random_opening(self._game, plies, rng) for _ in range(pairs)]
        positions, seats = [each for each in openings for _ in "xo"], "xo" * pairs
        movers = [self._mover(side.player, rng) for side in (a, b)]
        while not all(position.outcome for position in positions):
            for is_a, move in zip((True, False), movers, strict=True):
                games = [
                    number
                    for number, position in enumerate(positions)
                    if not position.outcome and (position.turn == seats[number]) == is_a
                ]
                for number, chosen in zip(
                    games, move([positions[at] for at in games]), strict=True
                ):
                    positions[number] = positions[number].after(chosen)
        ends = zip(seats, positions, strict=True)
        return np.array([(1 + result_for(seat, str(end.outcome))) / 2 for seat, end in ends])

    def close(self) -> None:
        """It holds nothing but memory."""

    def _evaluator(self, weights: Weights) -> Evaluator:
        return Evaluator(self._game, self._graph.with_weights(list(weights.values())), Output.VALUE)

    def _mover(
        self, player: Weights | str, rng: random.Random
    ) -> Callable[[Sequence[Position]], list[int]]:
        if isinstance(player, str):
            agent = (GreedyAgent if player == "greedy" else RandomAgent)(player, self._game)
            agent.new_game(rng.getrandbits(63))
            return lambda positions: list(map(agent.move, positions))
        evaluator = self._evaluator(player)
        return lambda positions: [
            max(each, key=each.__getitem__) for each in evaluator.scores(positions)
        ]

    def _move(self, episode: _Episode, forest: Forest, epsilon: float, rng: random.Random) -> None:
        """Makes the best move or a random one, and keeps the tree below it."""
        root, rules = episode.root, self._game.rules
        at = best = root.best()
        if root.plies < episode.opening_plies or rng.random() < epsilon:
            at = rng.randrange(len(root.moves))
        with self._game.blamed():
            episode.outcome = rules.outcome(root.states[at])
            if not episode.outcome and root.plies + 1 >= rules.max_plies:
                episode.outcome, episode.is_cut_off = "draw", True
            if not episode.outcome:
                episode.root, episode.spent = forest.child(root, at), 0
        side_lines = list(root.descendants(but=at))
        episode.side_lines += side_lines
        episode.turns.append(root)
        sign = 1 if episode.root.turn == root.turn else -1
        episode.carries.append(0 if episode.outcome or at != best else sign)
        for node in [root, *side_lines]:
            node.states = []  # they are most of the memory

    def _experience(self, episodes: list[_Episode], evaluator: Evaluator) -> Experience:
        settings = self._settings
        turns = [node for episode in episodes for node in episode.turns]
        nodes = turns + [node for episode in episodes for node in episode.side_lines]
        carries = np.zeros(len(nodes), int)
        carries[: len(turns)] = [carry for episode in episodes for carry in episode.carries]
        states, best = [node.state for node in nodes], np.array(list(map(self._worth, nodes)))
        estimates = evaluator(states)[:, 0] if settings.alpha < 1 else best

        rows = np.zeros(len(nodes), self._dtype)
        rows["planes"], rows["policy"] = self._game.planes_of(states), -1
        for policy, node in zip(rows["policy"], nodes, strict=True) if rows["policy"].size else ():
            values = np.clip(node.values, -1.1, 1.1)
            odds = np.exp((values - values.max()) / POLICY_TEMPERATURE)
            policy[node.moves] = odds / odds.sum()
        return Experience(
            rows,
            td_targets(estimates, best, carries, settings),
            games=len(episodes),
            plies=len(turns),
            draws=sum(episode.outcome == "draw" for episode in episodes),
            cut_off=sum(episode.is_cut_off for episode in episodes),
        )

    def _worth(self, node: Node) -> float:
        """A node's value as a target: a forced end is worth less, the longer the whole game."""
        if abs(node.value) <= 1:
            return node.value
        length = node.plies + (2 - abs(node.value)) / PLY_VALUE
        share = length / self._game.rules.max_plies
        return math.copysign(1 - self._settings.length_scaling * share, node.value)
