"""Self-play: many games in step, each with a tree of the best-first search.

The games go on from one call to the next, so a network learns from a long one before it ends.
"""

import time
from collections import Counter
from itertools import count
from typing import NamedTuple

import numpy as np

from tictac.core.scoring import POLICY_TEMPERATURE
from tictac.core.survey import scale_of, survey
from tictac.engine.simulator import CUT_OFF, DRAWN, GOES_ON, Batch
from tictac.engine.tree import Forest
from tictac.learners.td.rows import Rows
from tictac.learners.td.settings import TD
from tictac.learners.td.targets import lambda_returns

_FEWEST_OPENING_PLIES = 2


class Assignment(NamedTuple):
    """How much to play, and how. It ends after its `plies`, or its `seconds`."""

    width: int
    """How many games to play in step."""
    new_games: int
    """The most that may be begun."""
    plies: int
    nodes: int
    epsilon: float
    seed: int
    seconds: float = np.inf
    step: int = 0
    """How many steps of training the network has had."""


class Experience(NamedTuple):
    """What a stretch of self-play has to teach."""

    rows: np.ndarray
    targets: np.ndarray
    """What each player went on to win, from the player to move on: `[rows, players]`."""
    tally: Counter[str]
    """The `games` that have ended, and their `plies`, `draws` and `cut_off`."""
    unfinished: int
    number: int
    """How many such stretches came before it."""


class _Lessons(NamedTuple):
    """Positions to learn from, with the searched value of what is still to be won in each."""

    positions: Batch
    values: np.ndarray
    is_taught: np.ndarray
    policies: np.ndarray


class SelfPlay:
    """It learns from the positions that were played, by TD(λ), and from every other position that
    a search has expanded, by its backed-up value. A policy learns the searched values too.
    """

    def __init__(self, settings: TD, forest: Forest, rows: Rows) -> None:
        self._settings, self._forest, self._rows = settings, forest, rows
        self._game = game = forest.simulator.game
        self._start = forest.simulator.batch([game.start()])
        self._longest = min(game.rules.max_plies, 2 * survey(game).length)
        self._opening_plies = np.zeros(0, int)  # of each game that is going on
        self._numbers = count()
        # Several rivals can stop any threat, so only their slips show what one is worth.
        self._is_on_policy = len(game.players) > 2

    def play(self, job: Assignment) -> Experience:
        """Plays on, with whatever weights the forest now has."""
        forest, rng = self._forest, np.random.default_rng(job.seed)
        deadline, new_games = time.monotonic() + job.seconds, job.new_games
        width, lam = max(job.width, len(self._opening_plies)), self._settings.lam_at(job.step)
        played, side_lines, ends, lanes = [], [], [], []
        # What `lambda_returns` takes. A game keeps to one lane, and the next one takes it over.
        values, baselines, rewards = np.zeros((3, job.plies, width, len(self._game.players)))
        traces, discounts = np.zeros((2, job.plies, width, 1))
        children = lane = np.arange(len(self._opening_plies))
        after = forest.roots

        for ply in range(job.plies):
            # 1. Keep the tree below each move that was made, and begin new games in the free lanes.
            free = np.flatnonzero(np.bincount(lane, minlength=width) == 0)[:new_games]
            new_games, lane = new_games - len(free), np.concatenate([lane, free])
            self._begin(children, after, len(free), rng)
            if not len(lane) or (ply and time.monotonic() > deadline):
                break

            # 2. Search, and then make the best move, a random one, or a roll.
            forest.grow(job.nodes)
            before, roots = forest.roots, np.arange(len(lane))
            children, is_best = self._choose(job.epsilon, rng)
            after = forest.after(children)
            goes_on, is_roll = after.ends == GOES_ON, before.rolls > 0

            # 3. Note what there is to learn.
            played.append(self._lessons(roots, before))
            if left_behind := forest.side_lines(children):
                side_lines.append(self._lessons(*left_behind))
            values[ply, lane] = baselines[ply, lane] = played[-1].values
            rolled = forest.values(children[is_roll]) - before.returns[is_roll]
            baselines[ply, lane[is_roll]] = rolled
            rewards[ply, lane] = after.returns - before.returns
            is_traced = is_best | self._is_on_policy
            traces[ply, lane, 0] = goes_on * np.where(is_roll, 1, lam * is_traced)
            discounts[ply, lane, 0] = np.where(is_roll, 1, self._settings.discount)
            lanes.append(lane)
            ends.append(after.take(np.flatnonzero(~goes_on)))

            kept = np.flatnonzero(goes_on)
            children, after, lane = children[kept], after.take(kept), lane[kept]
            self._opening_plies = self._opening_plies[kept]
        else:
            self._begin(children, after, 0, rng)

        traces[len(lanes) - 1] = 0  # what follows is not known yet
        returns = lambda_returns(values, baselines, rewards, traces, discounts)
        played = [each._replace(values=returns[ply, lanes[ply]]) for ply, each in enumerate(played)]
        side_lines = [
            each._replace(values=self._settings.discount * each.values) for each in side_lines
        ]
        return self._experience(played + side_lines, ends)

    def _begin(
        self, children: np.ndarray, after: Batch, games: int, rng: np.random.Generator
    ) -> None:
        longest = self._settings.opening_plies
        openings = rng.integers(min(_FEWEST_OPENING_PLIES, longest), longest + 1, games)
        self._opening_plies = np.concatenate([self._opening_plies, openings])
        self._forest.follow(children, after, self._start.take(np.zeros(games, int)))

    def _choose(self, epsilon: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A child of each root, and whether it is the best."""
        forest, before = self._forest, self._forest.roots
        roots = forest.nodes[: len(before.plies)]
        best, draws = forest.choose(np.arange(len(roots))), rng.random((2, len(roots)))
        explores = (before.plies < self._opening_plies) | (draws[0] < epsilon)
        chosen = np.where(explores, roots["first"] + (draws[1] * roots["count"]).astype(int), best)
        if len(rolls := np.flatnonzero(before.rolls)):
            faces, _ = forest.children(rolls)
            totals = forest.nodes["prior"][faces].cumsum(dtype=float)  # each root's add up to 1
            places = np.searchsorted(totals, np.arange(len(rolls)) + draws[1, rolls], "right")
            first, last = roots["first"][rolls], (roots["first"] + roots["count"] - 1)[rolls]
            chosen[rolls] = faces.take(places, mode="clip").clip(first, last)
        return chosen, chosen == best

    def _lessons(self, nodes: np.ndarray, positions: Batch) -> _Lessons:
        """Of some expanded nodes. A search never asks for the value of a choice after a roll."""
        forest, found = self._forest, self._forest.nodes.take(nodes)
        values = forest.values(nodes) - positions.returns
        if not self._game.has_returns:  # a forced end is worth less, the longer the whole game
            share = ((positions.plies + found["plies"]) / self._longest).clip(max=1)
            values *= (1 - self._settings.length_scaling * share * found["is_proved"])[:, None]
        is_taught = ~found["is_rolled"] | (positions.rolls > 0) | self._rows.has_policy
        return _Lessons(positions, values, is_taught, self._policies(nodes, positions))

    def _policies(self, nodes: np.ndarray, positions: Batch) -> np.ndarray:
        """A softmax of the searched values of each node's moves, and -1 for any other move."""
        if not self._rows.has_policy:
            return np.zeros((len(nodes), 0), np.float16)
        children, origins = self._forest.children(nodes)
        values = np.full((len(nodes), self._game.move_count), -np.inf)
        own = self._forest.values(children)[np.arange(len(children)), positions.seats[origins]]
        values[origins, self._forest.nodes["move"][children]] = own
        temperature = POLICY_TEMPERATURE * scale_of(self._game)
        odds = np.exp((values - values.max(axis=1, keepdims=True)) / temperature)
        is_choice = np.isfinite(values) & (positions.rolls == 0)[:, None]
        return np.where(is_choice, odds / odds.sum(axis=1, keepdims=True), -1).astype(np.float16)

    def _experience(self, lessons: list[_Lessons], ends: list[Batch]) -> Experience:
        nothing = self._start.take(np.zeros(0, int))
        lessons = lessons or [self._lessons(np.zeros(0, int), nothing)]
        positions, *columns = zip(*lessons, strict=True)
        targets, is_taught, policies = map(np.concatenate, columns)
        taught = np.flatnonzero(is_taught)
        positions, targets = nothing.joined(*positions).take(taught), targets[taught]

        if (alpha := self._settings.alpha) < 1 and len(targets):
            estimates = self._forest.estimates(positions) - positions.returns
            targets = estimates + alpha * (targets - estimates)
        players = np.arange(targets.shape[1])
        targets = np.take_along_axis(
            targets, (positions.seats[:, None] + players) % len(players), 1
        )
        rows = self._rows.of(positions.states)
        if self._rows.has_policy:
            rows["policy"] = policies[taught]
        last = nothing.joined(*ends)
        tally = Counter(games=len(last.ends), plies=int(last.plies.sum()))
        tally.update(
            draws=int((last.ends >= DRAWN).sum()), cut_off=int((last.ends == CUT_OFF).sum())
        )
        unfinished = len(self._opening_plies)
        return Experience(rows, targets.astype(np.float32), tally, unfinished, next(self._numbers))
