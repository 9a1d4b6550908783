"""Q-learning: a table of move values, backed up through each game in reverse."""

import random
from collections import Counter
from typing import Any

import numpy as np

from tictac.core.enumeration import FINISHED
from tictac.games.ttt.networks import table_network
from tictac.games.ttt.tree import tree
from tictac.learners.ttt.grading import Grader
from tictac.learners.ttt.settings import QLearn
from tictac.runs.session import Session
from tictac.runs.settings import decayed

_GAMES_PER_TURN = 100
_RESULTS = {1: "wins", 0: "draws", -1: "losses"}


def train(settings: QLearn, session: Session) -> None:
    """Plays the table against itself, or against an older copy."""
    network = session.adopt(table_network(settings.symmetric))
    table, grade = network.get_layer("table"), Grader(network)
    moves = _Moves(np.asarray(table.slots(tree().planes)))
    values: list[float] = session.saved.get("values", table.table.numpy()).tolist()
    results: Counter[int] = Counter()

    def state() -> dict[str, np.ndarray]:
        table.table.assign(values)
        return {"values": np.array(values)}  # unrounded, so that a resumed run is the same run

    def measure() -> dict[str, Any]:
        state()
        games = results.total()
        shares = {name: results[end] / games if games else None for end, name in _RESULTS.items()}
        results.clear()
        return grade() | shares

    for _ in session.loop(state, measure):
        rng = random.Random(int(session.rng.integers(2**63)))
        epsilon = decayed(settings.epsilon, settings.epsilon_half_life, session.counters.games)
        games = session.left("games", settings.opponent_lag or _GAMES_PER_TURN)
        opponent = values.copy() if settings.opponent_lag else values
        errors = []
        for _ in range(games):
            seat = rng.randrange(2)
            players = (values, opponent) if seat == 0 else (opponent, values)
            game, last_result = _play(moves, players, epsilon, rng)
            learners = (seat,) if settings.opponent_lag else (0, 1)
            errors += _back_up(values, moves, game, last_result, learners, settings)
            results[last_result if (len(game) - 1) % 2 == seat else -last_result] += 1
        session.count(games, games, loss=float(np.mean(np.square(errors))))
    session.export(network, grade())


class _Moves:
    """The tree as lists, which Python reads faster than arrays: an entry for each legal move."""

    def __init__(self, slots: np.ndarray) -> None:
        def legal_only(table: np.ndarray) -> list[list[int]]:
            return [row[legal].tolist() for row, legal in zip(table, tree().legal, strict=True)]

        self.slots = legal_only(slots)
        self.successors = legal_only(tree().successors)
        self.wins = legal_only(tree().wins)


def _play(
    moves: _Moves, players: tuple[list[float], list[float]], epsilon: float, rng: random.Random
) -> tuple[list[tuple[int, int]], int]:
    """One epsilon-greedy game: each turn's position and slot, and 1 if the last move won."""
    game: list[tuple[int, int]] = []
    position = 0
    while True:
        values, slots = players[len(game) % 2], moves.slots[position]
        if rng.random() < epsilon:
            choice = rng.randrange(len(slots))
        else:
            best = max(values[slot] for slot in slots)
            choice = rng.choice([at for at, slot in enumerate(slots) if values[slot] == best])
        game.append((position, slots[choice]))
        if moves.successors[position][choice] == FINISHED:
            return game, int(moves.wins[position][choice])
        position = moves.successors[position][choice]


def _back_up(
    values: list[float],
    moves: _Moves,
    game: list[tuple[int, int]],
    last_result: int,
    learners: tuple[int, ...],
    settings: QLearn,
) -> list[float]:
    """Updates the moves of the seats in `learners`, last first, and returns the errors."""
    errors = []
    target = float(last_result)  # for whoever made the move in hand
    for ply, (position, slot) in reversed(list(enumerate(game))):
        if ply % 2 in learners:
            errors.append(target - values[slot])
            values[slot] += settings.alpha * errors[-1]
            target = settings.discount * max(values[each] for each in moves.slots[position])
        target = -target
    return errors
