"""One player's part of a playtest: it is trained, and then meets itself and weaker opponents."""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from tictac.agents.loading import load
from tictac.agents.searcher import SearchAgent
from tictac.arena.referee import round_size, seating
from tictac.arena.tally import digest_of
from tictac.core.dynamics import DRAW, shares_of_the_win
from tictac.core.game import Game
from tictac.core.survey import survey
from tictac.engine.tree import Forest
from tictac.learners.sweeps.finishing import finish_run
from tictac.playtests import exact
from tictac.playtests.lockstep import Player, Playout, Seating, play_out, stakes
from tictac.store.atomic import replacing
from tictac.store.formats import MEGABYTE, read_arrays
from tictac.support.errors import RunError

HALFWAY = "halfway.keras"
SELF, WEAKER, VS_RANDOM, VS_TENTH, VS_HALFWAY = range(5)
"""The kinds of game. In `WEAKER`, every seat has half the training and a tenth of the search."""
STAGES = np.linspace(0, 1, 21)
"""The parts of a game's length at which its leader is noted."""

_SELF_PLAY_SHARE = 3  # games of `SELF` for each one of any other kind
_ENOUGH_GAMES = 1000  # of one player, however much time is left
_TIME_TO_BEGIN = 0.8  # of a player's seconds: the rest is for the games to end in
_CLEAR_LEAD = 0.4  # in `stakes`: of two seats, 60 points to 40
_FIRST_MOVE_SEARCHES, _FIRST_MOVE_NODES = 200, 400_000  # for all the first moves together


class Terms(NamedTuple):
    """How much one player plays."""

    nodes: int
    games: int | None
    """How many games it plays against itself. With None it plays for about its `seconds`."""
    seconds: float
    seed: int

    @property
    def file(self) -> str:
        """Where its `Notes` are kept, in its run's folder."""
        return f"playtest-{self.nodes}-nodes-{self.games or 'timed'}-games.npz"


class Notes(NamedTuple):
    """What one player's games have shown."""

    games: np.ndarray
    """A `_row` for each, in the order in which they began."""
    offered: np.ndarray
    """For each move, the number of games of `SELF` in which it was legal."""
    chosen: np.ndarray
    """For each move, the number of those games in which it was made."""
    seen: np.ndarray
    """For each move, whether any game had it as a legal move or a roll."""
    first_moves: np.ndarray
    """The searched return of each move of the start, for its player."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads what `write` has saved."""
        arrays = read_arrays(path, 4096 * MEGABYTE, RunError)
        if arrays.keys() != set(cls._fields):
            raise RunError(f"{path} holds no notes of a playtest. Move it away.")
        return cls(**arrays)

    def write(self, path: Path) -> None:
        """Saves them whole, or not at all."""
        with replacing(path) as file:
            np.savez_compressed(file, **self._asdict())


class Playtester:
    """A worker. It is given each game's recipe, since two variants may have one fingerprint."""

    def solve(self, recipe: Callable[[], Game]) -> exact.Exact | None:
        """The exact values, if the game is small enough."""
        return exact.solve(recipe())

    def playtest(
        self, recipe: Callable[[], Game], run: Path, options: dict[str, Any], terms: Terms
    ) -> Notes:
        """Finishes a run, and plays its games.

        The caller saves the notes. If the caller is killed, the training here is cut short, and
        the notes of such a player must not be kept.
        """
        game = recipe()
        finish_run("td", run, game, options, _halfway_saver(run / HALFWAY, options))
        return play(game, _forest(run, game), _forest(run / HALFWAY, game), terms)

    def close(self) -> None:
        """Every worker has this method. There is nothing to release."""


def play(game: Game, trained: Forest, halfway: Forest, terms: Terms) -> Notes:
    """Plays the games of every kind side by side, so that they share the network's batches."""
    began, tenth, sample = time.monotonic(), max(terms.nodes // 10, 1), survey(game)
    full, weaker = Player(trained, terms.nodes), Player(halfway, tenth)
    sides = {
        SELF: (full, full),
        WEAKER: (weaker, weaker),
        VS_RANDOM: (full, None),
        VS_TENTH: (full, Player(trained, tenth)),
        VS_HALFWAY: (full, Player(halfway, terms.nodes)),
    }
    kinds: list[int] = []

    def seatings() -> Iterator[Seating]:
        for kind, number in _schedule(game, terms, began):
            kinds.append(kind)
            yield [sides[kind][side] for side in seating(game, number)]

    start, moves = game.start(), game.start().legal_moves()
    budget = min(_FIRST_MOVE_SEARCHES * terms.nodes, _FIRST_MOVE_NODES)
    analyst = Player(trained, max(budget // len(moves), terms.nodes))
    first_moves = analyst.values([start.after(move) for move in moves])[:, start.seat]

    # So few at once that the first ones end in good time, however slow the rules are.
    cost = terms.nodes * sample.length
    width = terms.games or int(np.clip(sample.affordable(8 * cost / terms.seconds), 8, 128))
    rows, (offered, chosen, seen) = {}, np.zeros((3, game.move_count), int)
    for each in play_out(game, seatings(), Player(trained, 1), width, random.Random(terms.seed)):
        rows[each.number], legal = _row(each, kinds[each.number]), set().union(*each.offers)
        seen[list(legal | each.rolls)] = True
        if kinds[each.number] == SELF:
            offered[list(legal)] += 1
            chosen[list(each.chosen)] += 1
    games = np.array([rows[number] for number in range(len(rows))], _row_type(game))
    return Notes(games, offered, chosen, seen > 0, first_moves)


def _schedule(game: Game, terms: Terms, began: float) -> Iterator[tuple[int, int]]:
    """Each game's kind, and its number in its round. A round that is begun is played to its end."""
    size, games = round_size(game), terms.games or _ENOUGH_GAMES
    for played in range(0, games, _SELF_PLAY_SHARE * size):
        yield from [(SELF, 0)] * min(_SELF_PLAY_SHARE * size, games - played)
        yield from itertools.product((WEAKER, VS_RANDOM, VS_TENTH, VS_HALFWAY), range(size))
        if not terms.games and time.monotonic() - began > _TIME_TO_BEGIN * terms.seconds:
            return


def _row_type(game: Game) -> np.dtype:
    by_seat = [(name, float, (len(game.players),)) for name in ("shares", "returns", "luck")]
    counts = "kind", "plies", "turns", "offers", "first_move", "lead_changes"
    flags = [("is_draw", bool), ("is_cut_off", bool)]
    course = [("winner_led", np.float32, STAGES.shape), ("digest", np.uint64)]
    return np.dtype([*by_seat, *((name, np.int32) for name in counts), *flags, *course])


def _row(playout: Playout, kind: int) -> tuple[Any, ...]:
    """What is kept of a game, in the order of `_row_type`."""
    end, moves = playout.position, playout.position.retrace()
    assert end.ending
    shares = shares_of_the_win(end.ending, end.game.players)
    prospects = np.array([*playout.prospects[:-1], end.returns])
    leaders, ranked = prospects.argmax(axis=1), np.sort(prospects)[:, -2:]
    margins = ranked[:, -1] - ranked[:, 0]
    lead_changes = np.count_nonzero(np.diff(leaders[margins > _CLEAR_LEAD * stakes(end.game)]))
    leads = prospects == ranked[:, -1:]
    winner_led = leads[:, np.argmax(shares)] / leads.sum(axis=1)  # a shared lead counts in part
    winner_led[-1] = 1  # even if a tie was broken
    return (
        *(shares, end.returns, playout.luck),
        *(kind, end.plies, len(playout.offers), sum(map(len, playout.offers))),
        *(moves[0], lead_changes, end.outcome == DRAW, end.is_cut_off),
        winner_led[(STAGES * (end.plies - 1)).astype(int)],
        digest_of(moves),
    )


def _halfway_saver(path: Path, options: dict[str, Any]) -> Any:
    """A callback that keeps a network from about the middle of a run, whose reports are few."""
    from tictac.networks.files import to_bytes  # first, since it loads TensorFlow quietly

    import keras  # isort: skip

    def save(epoch: int, report: dict[str, float]) -> None:
        done = {"minutes": report["seconds"] / 60, "games": report["games"]}
        if not epoch or all(done[name] <= 0.65 * options[name] for name in done.keys() & options):
            with replacing(path) as file:
                file.write(to_bytes(callback.model))

    callback = keras.callbacks.LambdaCallback(on_epoch_end=save)
    return callback


def _forest(source: Path, game: Game) -> Forest:
    agent = load(source, game)
    assert isinstance(agent, SearchAgent)
    return agent.forest()
