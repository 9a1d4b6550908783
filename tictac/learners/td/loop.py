"""The TD loop. Actors play and compare in the background while this thread learns."""

import math
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

import keras

from tictac.core.scoring import Output
from tictac.engine.c_rules import CRules
from tictac.engine.kernel import Weights
from tictac.learners.td.actors import actors
from tictac.learners.td.ladder import Comparison, Ladder
from tictac.learners.td.learner import Learner
from tictac.learners.td.network import network_for
from tictac.learners.td.pacing import Pacing
from tictac.learners.td.replay import ROWS, Replay
from tictac.learners.td.rows import Boards, Planes, Rows, States
from tictac.learners.td.self_play import Assignment, Experience
from tictac.learners.td.settings import TD
from tictac.networks.files import reloaded
from tictac.networks.graph import ValueGraph
from tictac.networks.interface import label, value_width
from tictac.networks.lowering import lowered_if_quicker
from tictac.networks.pattern import is_pattern_network
from tictac.runs.checkpoint import Arrays
from tictac.runs.session import Session
from tictac.runs.settings import decayed
from tictac.store import migrations
from tictac.support.pool import Callee, Pool

_FIRST_NODES = 0.15  # of the final budget per move: a young network gains little from search
_WARM_UP_STEPS = 20
_TURN_SECONDS, _JOB_SECONDS = 0.5, 3
_REST = 5  # between two comparisons, in times as long as one takes
_FIRST_EXPORT_SECONDS, _MOST_EXPORT_SECONDS = 45, 600
_LAST_SECONDS = 20  # in which only the last export is made


def train(settings: TD, session: Session) -> None:
    """Trains by self-play, and exports the best snapshot from time to time and at the end."""
    game = session.game
    migrations.td_checkpoint(session.saved, bool(settings.init))
    network, output, design = network_for(settings, session)
    rows = _rows_for(session, network, output)
    graph = None
    if not is_pattern_network(network):
        graph = lowered_if_quicker(network) or ValueGraph(network, game)
    with actors(settings, rows, graph) as pool:  # which start up meanwhile
        is_trained = bool(settings.init or session.user_network)
        learner = Learner(network, output, session.optimizer, session.saved, is_trained)
        pacing = Pacing.of(settings, rows, graph)
        exported = label(reloaded(network), (game.name, game.fingerprint), output)
        training = _Training(settings, session, learner, rows, pacing, pool, exported)
        for progress in session.loop(lambda: training.state() | design, finish=training.finish):
            training.learn(progress)
            training.follow_comparison()


def _rows_for(session: Session, network: keras.Model, output: Output) -> Rows:
    """The smallest that will do. A run that has planes goes on with them."""
    game, saved = session.game, session.saved[ROWS].dtype if session.saved else None
    if output.policy_head or (saved and "planes" in (saved.names or ())):
        return Planes(game, bool(output.policy_head), saved)
    if game.parts.kernel:
        return Boards(game, as_patterns=is_pattern_network(network))
    return States(game) if isinstance(game.rules, CRules) else Planes(game, has_policy=False)


class _Training:
    """The state of the loop. Only the learner's thread touches it."""

    def __init__(
        self,
        settings: TD,
        session: Session,
        learner: Learner,
        rows: Rows,
        pacing: Pacing,
        pool: Pool,
        exported: keras.Model,
    ) -> None:
        self._settings, self._session, self._learner = settings, session, learner
        self._rows, self._pacing, self._pool, self._exported = rows, pacing, pool, exported
        self._tries = pool.size if settings.ray else 1  # a cluster may lose a machine
        values = value_width(exported, session.game)
        self._replay = Replay(settings.replay, rows.dtype, values, session.saved)
        parent = _parents_strength(settings, session)
        self._ladder = Ladder(session.game, session.saved, pacing, bool(settings.init), parent)
        self._jobs: dict[Future[tuple[Callee, Experience]], tuple[int, int]] = {}
        """How many games each may begin, and the training step of its weights."""
        self._unfinished: dict[Callee, int] = {}
        self._comparison: Future[Comparison] | None = None
        self._tally: Counter[str] = Counter()  # since the last report
        self._last_report, self._last_duration = session.counters.seconds, 0.0
        self._next_export = session.counters.seconds + _FIRST_EXPORT_SECONDS
        self._next_comparison = pacing.next_comparison(self._replay.total)
        self._progress = session.budget.progress(session.counters)
        self._exported_weights: Weights | None = None
        if not session.saved:
            self._report(self._compare().result())

    def learn(self, progress: float) -> None:
        """Takes in what has been played, and trains on `reuse` times as many positions."""
        settings, session = self._settings, self._session
        if self._steps_owed() <= 0 or settings.minutes:
            self._progress = progress  # so that a seeded run repeats, wherever its turns end
        if self._steps_owed() <= 0:
            self._hand_out_games(progress)
            self._take_in_games()
            if self._pool.size:
                self._hand_out_games(progress)
        deadline = time.monotonic() + _TURN_SECONDS
        while self._steps_owed() > 0 and not session.must_stop():
            # With the last games in, the loop will not come round again, so this turn goes on.
            if time.monotonic() > deadline and session.left("games", 1):
                return
            step, count = session.counters.step, self._pacing.steps_at_once
            count = 1 if step < _WARM_UP_STEPS else min(count, self._steps_owed())
            rows, targets, birth = self._replay.sample(count * settings.batch, session.rng)
            inputs, shares = self._rows.examples(rows, session.rng)
            rate = settings.lr * min(1, (step + 1) / _WARM_UP_STEPS) * max(1 - self._progress, 0.01)
            session.optimizer.schedule(rate)
            session.count(steps=count, loss=self._learner.steps(count, inputs, targets, shares))
            self._tally.update(steps=count, age=round(count * (step - birth)))

    def follow_comparison(self) -> None:
        """Reports the comparison that has ended, exports if it is time, and starts the next."""
        session = self._session
        if self._comparison and self._comparison.done():
            self._report(self._comparison.result())
            self._comparison = None
            seconds, is_ending = session.counters.seconds, session.seconds_left() < _LAST_SECONDS
            if seconds >= self._next_export and not is_ending:
                self._next_export = seconds + min(2 * seconds, _MOST_EXPORT_SECONDS)
                self._export()
        # Paced by positions and steps, so that a seeded run picks the same best twice.
        is_due = self._replay.total >= self._next_comparison and self._steps_owed() <= 0
        if self._settings.minutes:  # they take little of the time, and the last is still to come
            has_rested = session.tick() - self._last_report >= _REST * self._last_duration
            is_due &= has_rested and session.seconds_left() > _REST * self._last_duration
        if is_due and not (self._comparison or session.must_stop()):
            self._comparison = self._compare(session.seconds_left())

    def finish(self) -> None:
        """Rates the last snapshot, and exports the best, or the one that a callback restores."""
        for job in self._jobs:
            job.cancel()
        if self._comparison:
            self._report(self._comparison.result())
        self._report(self._compare().result(), is_last=True)
        self._session.checkpoint()
        if self._session.end():
            self._ladder.crown(self._compare().result())
        self._session.draw_curves()  # an earlier export may already hold the best
        self._export()

    def state(self) -> Arrays:
        """Everything but the games in progress."""
        return self._learner.state() | self._replay.state() | self._ladder.state()

    def _hand_out_games(self, progress: float) -> None:
        """Keeps the actors busy. Jobs are few, so they wait when the learner falls behind."""
        settings, session, step = self._settings, self._session, self._session.counters.step
        nodes = max(1, round(settings.nodes * (_FIRST_NODES + (1 - _FIRST_NODES) * progress)))
        epsilon = decayed(settings.epsilon, settings.epsilon_half_life, session.counters.games)
        width, plies = self._pacing.job_size(self._replay.total, nodes)
        seconds = min(_JOB_SECONDS, session.seconds_left()) if settings.minutes else math.inf
        # One more than can run, so that no actor waits for the learner to hand one out.
        while len(self._jobs) <= self._pool.size:
            begun = sum(self._unfinished.get(actor, 0) for actor in list(self._pool.workers))
            begun += sum(games for games, _ in self._jobs.values())
            games = max(session.left("games", begun + width * plies) - begun, 0)
            if not games and len(self._jobs) >= max(sum(map(bool, self._unfinished.values())), 1):
                return
            seed = int(session.rng.integers(2**62))
            assignment = Assignment(width, games, plies, nodes, epsilon, seed, seconds, step)
            job = partial(_play, self._learner.playing_weights(step), assignment)
            self._jobs[self._pool.submit(job, self._tries)] = games, step

    def _steps_owed(self) -> int:
        allowed = self._replay.total * self._settings.reuse / self._settings.batch
        return math.ceil(allowed) - self._session.counters.step if len(self._replay) else 0

    def _take_in_games(self) -> None:
        done, _ = wait(self._jobs, _TURN_SECONDS, FIRST_COMPLETED)
        for future in sorted(done, key=lambda each: each.result()[1].number):
            (_, step), (actor, played) = self._jobs.pop(future), future.result()
            self._replay.add(played.rows, played.targets, step)
            self._unfinished[actor] = played.unfinished
            self._session.count(games=played.tally["games"])
            self._tally.update(played.tally)

    def _compare(self, seconds: float = math.inf) -> Future[Comparison]:
        self._next_comparison = self._pacing.next_comparison(self._replay.total)
        weights, seed = self._learner.weights(), int(self._session.rng.integers(2**62))
        cost = self._session.cost() | {"positions": self._replay.total}
        rounds = self._pacing.rounds_for(self._tally["plies"] / max(self._tally["games"], 1))
        job = self._ladder.comparison(weights, cost, seed, seconds, rounds)
        return self._pool.submit(job, self._tries)

    def _report(self, comparison: Comparison, is_last: bool = False) -> None:
        tally, seconds = self._tally, self._session.tick()
        elapsed = seconds - self._last_report
        self._tally, self._last_report = Counter(), seconds
        self._last_duration, seats = comparison.seconds, len(self._session.game.players)

        def ratio(part: str, whole: float) -> float | None:
            return tally[part] / whole if part in tally and whole else None

        self._session.report(
            {
                **self._ladder.judge(comparison, is_last),
                **({"fair_share": 1 / seats} if seats > 2 else {}),
                "positions": self._replay.total,
                "games_per_second": ratio("games", elapsed),
                "game_length": ratio("plies", tally["games"]),
                "draws": ratio("draws", tally["games"]),
                "cut_off": ratio("cut_off", tally["games"]),
                "data_age": ratio("age", tally["steps"]),
            },
            list(comparison.weights.values()),
        )

    def _export(self) -> None:
        """Publishes the best snapshot, unless this call has already published it."""
        best = self._ladder.best
        if best is not self._exported_weights:
            self._exported.set_weights(list(best.values()))
            ladder = self._ladder
            self._session.export(self._exported, ladder.best_measures, cost=ladder.best_cost)
            self._exported_weights = best


def _play(weights: Weights, assignment: Assignment, actor: Callee) -> tuple[Callee, Experience]:
    return actor, actor.call("play", weights, assignment)


def _parents_strength(settings: TD, session: Session) -> dict[str, Any] | None:
    """What the card of the model that this run starts from says, if it is about this game."""
    if not settings.init and session.user_network is None:
        return None
    parent = session.parent
    is_alike = parent and session.game.is_saved_as(*parent.identity)
    strength = parent.card.get("strength") if parent and is_alike else None
    return strength if isinstance(strength, dict) else {}
