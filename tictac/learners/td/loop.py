"""The TD loop. Workers play and compare in the background while this thread learns."""

import math
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import keras

from tictac.core.scoring import Output
from tictac.engine.kernel import Weights
from tictac.learners.td.crew import Crew
from tictac.learners.td.ladder import Comparison, Ladder
from tictac.learners.td.learner import Learner
from tictac.learners.td.replay import Replay
from tictac.learners.td.settings import TD
from tictac.learners.td.staffing import Staffing
from tictac.networks.default import new_network
from tictac.networks.files import reloaded
from tictac.networks.interface import label, output_of
from tictac.runs.checkpoint import Arrays
from tictac.runs.session import Session
from tictac.runs.settings import decayed
from tictac.support.errors import ModelError

_FIRST_NODES = 0.15  # of the final budget per move: a young network gains little from search
_MOST_RATED_GAMES = 20  # times the fewest, between two comparisons
_WARM_UP_STEPS = 20
_TURN_SECONDS = 0.5
_FIRST_EXPORT_SECONDS, _MOST_EXPORT_SECONDS = 45, 600


class _Job(NamedTuple):
    """Games that a worker is playing, and the training step of its weights."""

    games: int
    step: int


def train(settings: TD, session: Session) -> None:
    """Trains by self-play, and exports the best snapshot from time to time and at the end."""
    game = session.game
    size = {name: each for name in ("width", "depth") if (each := getattr(settings, name))}
    network = session.user_network or new_network(game, settings.net, session.rng, **size)
    session.adopt(network)
    output = output_of(network, game, settings.output)
    if output != Output.VALUE and not output.policy_head:
        raise ModelError(
            f"td trains a network that returns a value, [batch, 1], with or without a policy, "
            f"not {output}."
        )
    is_trained = bool(settings.init or session.user_network)
    learner = Learner(network, output, session.optimizer, session.saved, is_trained)
    staffing = Staffing.choose(settings, game, network, bool(output.policy_head), session.saved)
    exported = label(reloaded(network), (game.name, game.fingerprint), output)
    with staffing.crew(settings) as crew:
        training = _Training(settings, session, learner, staffing, crew, exported)
        for progress in session.loop(training.state):
            training.learn(progress)
            training.follow_comparison()
        training.finish()


class _Training:
    """The state of the loop. Only the learner's thread touches it."""

    def __init__(
        self,
        settings: TD,
        session: Session,
        learner: Learner,
        staffing: Staffing,
        crew: Crew,
        exported: keras.Model,
    ) -> None:
        self._settings, self._session, self._learner, self._crew = settings, session, learner, crew
        self._format, self._pace = staffing.format, staffing.pace
        self._replay = Replay(settings.replay, self._format, session.saved)
        self._ladder = Ladder(
            session.saved,
            self._pace.pairs,
            bool(settings.init),
            _parents_strength(settings, session),
        )
        self._jobs: dict[Future[Any], _Job] = {}
        self._comparison: Future[Comparison] | None = None
        self._tally: Counter[str] = Counter()  # since the last report
        self._last_report = session.counters.seconds
        self._next_export = session.counters.seconds + _FIRST_EXPORT_SECONDS
        self._next_comparison = session.counters.games + self._pace.rated_games
        self._exported = exported
        self._exported_weights: Weights | None = None
        if not session.saved:
            self._report(self._compare().result())

    def learn(self, progress: float) -> None:
        """Takes in finished games, and trains `reuse` times as many positions as they hold."""
        settings, session = self._settings, self._session
        if self._steps_owed() <= 0:
            self._hand_out_games(progress)
            self._take_in_games()
            if self._crew.is_threaded:
                self._hand_out_games(progress)
        deadline = time.monotonic() + _TURN_SECONDS
        while self._steps_owed() > 0 and not session.must_stop():
            # With the last games in, the loop will not come round again, so this turn goes on.
            if time.monotonic() > deadline and session.left("games", 1):
                return
            step = session.counters.step
            rows, targets, birth = self._replay.sample(settings.batch, session.rng)
            inputs, shares = self._format.examples(rows, session.rng)
            rate = settings.lr * min(1, (step + 1) / _WARM_UP_STEPS) * max(1 - progress, 0.01)
            session.optimizer.schedule(rate)
            session.count(steps=1, loss=self._learner.step(inputs, targets, shares))
            self._tally.update(steps=1, age=round(step - birth))

    def follow_comparison(self) -> None:
        """Reports the comparison that has ended, exports if it is time, and starts the next."""
        session = self._session
        if self._comparison and self._comparison.done():
            self._report(self._comparison.result())
            self._comparison = None
            if (seconds := session.counters.seconds) >= self._next_export:
                self._next_export = seconds + min(2 * seconds, _MOST_EXPORT_SECONDS)
                self._export()
        if self._comparison is None and session.counters.games >= self._next_comparison:
            self._comparison = self._compare()

    def finish(self) -> None:
        """Rates the last snapshot, and exports the best, or the one that a callback restores."""
        if self._comparison:
            self._report(self._comparison.result())
        self._report(self._compare().result(), is_last=True)
        self._session.checkpoint()
        if self._session.end():
            chosen = self._compare().result()
            del chosen.points["best"]  # with no rival, it becomes the best
            self._ladder.judge(chosen)
        self._session.draw_curves()  # an earlier export may already hold the best
        self._export()

    def state(self) -> Arrays:
        """Everything but the games in progress."""
        return self._learner.state() | self._replay.state() | self._ladder.state()

    def _hand_out_games(self, progress: float) -> None:
        """Keeps the workers busy. Jobs are few, so they wait when the learner falls behind."""
        settings, session = self._settings, self._session
        nodes = max(1, round(settings.nodes * (_FIRST_NODES + (1 - _FIRST_NODES) * progress)))
        epsilon = decayed(settings.epsilon, settings.epsilon_half_life, session.counters.games)
        # Small jobs at first, when every update makes the network much better.
        pace = self._pace
        size = min(session.counters.games // 32, pace.most_games, -(-pace.job_nodes // nodes))
        size = max(size, min(pace.fewest_games, -(-4 * pace.job_nodes // nodes)))
        while len(self._jobs) < self._crew.most_jobs:
            ordered = sum(job.games for job in self._jobs.values())
            games = session.left("games", ordered + size) - ordered
            if games <= 0:
                return
            seed = int(session.rng.integers(2**62))
            job = methodcaller("self_play", self._learner.weights(), games, nodes, epsilon, seed)
            self._jobs[self._crew.submit(job)] = _Job(games, session.counters.step)

    def _steps_owed(self) -> int:
        allowed = self._replay.total * self._settings.reuse / self._settings.batch
        return math.ceil(allowed) - self._session.counters.step

    def _take_in_games(self) -> None:
        done, _ = wait(self._jobs, _TURN_SECONDS, FIRST_COMPLETED)
        for future in done:
            job, played = self._jobs.pop(future), future.result()
            self._replay.add(played.rows, played.targets, job.step)
            self._session.count(games=played.games)
            self._tally.update(games=played.games, plies=played.plies, draws=played.draws)
            self._tally.update(cut_off=played.cut_off)

    def _compare(self) -> Future[Comparison]:
        # Paced by games and not by the clock, so that a seeded run picks the same best twice.
        games, fewest = self._session.counters.games, self._pace.rated_games
        self._next_comparison = games + min(max(games // 2, fewest), _MOST_RATED_GAMES * fewest)
        weights, seed = self._learner.weights(), int(self._session.rng.integers(2**62))
        cost = self._session.cost() | {"positions": self._replay.total}
        job = partial(self._ladder.compare, weights=weights, cost=cost, seed=seed)
        return self._crew.submit(job)

    def _report(self, comparison: Comparison, is_last: bool = False) -> None:
        tally, seconds = self._tally, self._session.tick()
        elapsed = seconds - self._last_report
        self._tally, self._last_report = Counter(), seconds

        def ratio(part: str, whole: float) -> float | None:
            return tally[part] / whole if part in tally else None

        measures = self._ladder.judge(comparison, is_last)
        for end in ("", "_low", "_high"):  # the first snapshot has no best to play
            measures.setdefault(f"score_vs_best{end}", None)
        self._session.report(
            {
                **measures,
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
            strength = self._ladder.best_measures | {"games_per_figure": 2 * self._pace.pairs}
            self._session.export(self._exported, strength, cost=self._ladder.best_cost)
            self._exported_weights = best


def _parents_strength(settings: TD, session: Session) -> dict[str, Any] | None:
    """What the card of the model that this run starts from says, if it is about this game."""
    if not settings.init and session.user_network is None:
        return None
    parent, game = session.parent, session.game
    is_alike = parent and parent.identity == (game.name, game.fingerprint)
    strength = parent.card.get("strength") if parent and is_alike else None
    return strength if isinstance(strength, dict) else {}
