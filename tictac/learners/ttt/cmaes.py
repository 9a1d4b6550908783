"""CMA-ES: evolves the weights of a value network so that it loses ever less often."""

from collections import deque
from typing import Any

import numpy as np

from tictac.core.enumeration import FINISHED
from tictac.core.scoring import MAX_ESTIMATE, OPENING_MARGIN, Output
from tictac.games.ttt.networks import evolved_network
from tictac.games.ttt.tree import Tree, tree
from tictac.learners.ttt import cmaes_opponents
from tictac.learners.ttt.cmaes_strategy import Evolution
from tictac.learners.ttt.grading import Grader
from tictac.learners.ttt.settings import CMAES
from tictac.networks.interface import label
from tictac.runs.checkpoint import Arrays
from tictac.runs.session import Session

_HALL_SIZE = 8
_DOUBT = 1.1 * OPENING_MARGIN
"""Moves this close to the best count as played, since the top level may open with any of them."""


def train(settings: CMAES, session: Session) -> None:
    """Runs generations until the favourite, the strategy's mean, cannot be beaten by its copy."""
    size = settings.width, settings.depth
    network = session.adopt(evolved_network(*size, canonical=settings.symmetric, seed=session.rng))
    # Evolution selects only for the order of its outputs, so they are no values.
    label(network, (session.game.name, ""), Output.RANKING)
    moves = tree().by_class() if settings.symmetric else tree()
    grade, play = Grader(network), _Players(moves, network)
    start = np.concatenate([weights.ravel() for weights in network.get_weights()]).astype(float)
    evolution = Evolution(settings, session.saved.get("start", start), session.saved)
    champions = deque(session.saved.get("champions", [start]), maxlen=_HALL_SIZE)
    opponents = _opponents(moves, settings, play(np.array(champions)))

    def state() -> Arrays:
        network.set_weights([weights[0] for weights in play.unflatten(evolution.favourite[None])])
        return evolution.state() | {"champions": np.array(champions)}

    def measure() -> dict[str, Any]:
        state()
        return grade() | {"sigma": evolution.sigma}

    for _ in session.loop(state, measure):
        candidates = play(evolution.ask())
        if games := settings.sampled_games or 0:
            losses = _sampled_losses(moves, candidates, opponents, games, session.rng)
        else:
            losses = _exact_losses(moves, candidates, opponents)
        evolution.tell(losses)
        session.count(1, len(losses) * games, float(losses.mean()))
        if session.counters.step % settings.refresh == 0:
            champions.append(evolution.favourite)
            players = play(np.array(champions))
            opponents = _opponents(moves, settings, players)
            # Only the omniscient opponent tries every way to win, so only it can end the run.
            is_tested = settings.opponent == "omniscient"
            if is_tested and not _exact_losses(moves, players[-1:], opponents)[0]:
                session.stop.set()
    session.export(
        network, grade(), opponent=settings.opponent, saw_the_solver=settings.opponent == "minimax"
    )


class _Players:
    """Turns weight vectors into ways of playing, for a whole population at once."""

    def __init__(self, moves: Tree, network: Any) -> None:
        self._shapes = [tuple(weights.shape) for weights in network.weights]
        self._moves, self._inputs = moves, np.asarray(network.layers[0](moves.planes))

    def unflatten(self, vectors: np.ndarray) -> list[np.ndarray]:
        """The layers' kernels and biases, each with the population as its first dimension."""
        ends = np.cumsum([np.prod(shape) for shape in self._shapes])
        parts = np.split(vectors, ends[:-1], axis=1)
        return [part.reshape(-1, *shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """The chance of each move: `[population, positions, 9]`."""
        weights, values = self.unflatten(vectors.astype(np.float32)), self._inputs
        for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
            values = np.tanh(values @ kernel + bias[:, None])
        values = values[..., 0].clip(-MAX_ESTIMATE, MAX_ESTIMATE)
        return self._moves.best_chances(self._moves.move_scores(values), _DOUBT)


def _opponents(moves: Tree, settings: CMAES, champions: np.ndarray) -> np.ndarray:
    """`[opponents, positions, 9]`, given how the favourites have played, the latest last."""
    match settings.opponent:
        case "omniscient":
            return cmaes_opponents.omniscient(moves, champions[-1], settings.sims)[None]
        case "minimax":
            return cmaes_opponents.minimax(moves)[None]
        case "champion":
            return champions[-1:]
    return champions


def _exact_losses(moves: Tree, candidates: np.ndarray, opponents: np.ndarray) -> np.ndarray:
    """Each candidate's chance of losing, over both seats and all the opponents."""
    by_seat = [
        moves.chances_of(-1, candidates[:, None], opponents, seat)[..., 0] for seat in (0, 1)
    ]
    return np.mean(by_seat, axis=(0, 2))


def _sampled_losses(
    moves: Tree, candidates: np.ndarray, opponents: np.ndarray, games: int, rng: np.random.Generator
) -> np.ndarray:
    """The share of `games` that each candidate loses, with the seats taken in turn."""
    shape = (len(candidates), games)
    player, number = np.indices(shape)
    rival = rng.integers(len(opponents), size=shape)
    position, lost = np.zeros(shape, int), np.zeros(shape, bool)
    for ply in range(9):
        my_turn, going = (ply + number) % 2 == 0, position != FINISHED
        chances = np.where(
            my_turn[..., None], candidates[player, position], opponents[rival, position]
        )
        move = (chances / rng.exponential(size=chances.shape)).argmax(axis=-1)  # a weighted draw
        lost |= going & ~my_turn & moves.wins[position, move]
        position = np.where(going, moves.successors[position, move], FINISHED)
    return lost.mean(axis=1)
