"""How far a run has come, from 0 to 1. Learning rates and search budgets follow this."""

import math
from dataclasses import dataclass, replace
from typing import Self

from tictac.runs.settings import Settings


@dataclass
class Counters:
    """What a run has done, over all its calls."""

    seconds: float = 0.0
    step: int = 0
    games: int = 0


@dataclass(frozen=True)
class Budget:
    """Where one call begins, and where it must end. It ends at the first limit that it reaches."""

    start: Counters
    limits: dict[str, float]
    """The value at which each of the `Counters` ends the call, by its name."""
    first_progress: float

    @classmethod
    def plan(cls, settings: Settings, done: Counters, progress: float) -> Self:
        """This call's budget, for a run that has got as far as `progress`.

        An interrupted run takes its schedule up where it stopped. For a finished run, the schedule
        is stretched over both budgets: one more minute after a first begins half way through it.
        """
        allowed = {
            "seconds": settings.minutes and 60 * settings.minutes,
            "games": getattr(settings, "games", None),
            "step": getattr(settings, "steps", None),
        }
        if allowed["step"] and progress < 1:
            allowed["step"] -= done.step % allowed["step"]
        amounts = {name: amount for name, amount in allowed.items() if amount}
        limits = {name: getattr(done, name) + amount for name, amount in amounts.items()}
        if progress >= 1:
            progress = max(getattr(done, name) / limit for name, limit in limits.items())
        return cls(Counters(**vars(done)), limits, progress)

    def after_start_up(self, seconds: float) -> Self:
        """Takes a slow start-up out of a budget of time: what exceeds 5% of it, up to a half."""
        if "seconds" not in self.limits:
            return self
        allowed = self.limits["seconds"] - self.start.seconds
        charged = min(max(seconds - 0.05 * allowed, 0), allowed / 2)
        return replace(self, start=replace(self.start, seconds=self.start.seconds + charged))

    def totals(self) -> dict[str, float]:
        """The limits under the names of their settings: what all the calls add up to."""
        names = {"seconds": "minutes", "games": "games", "step": "steps"}
        return {
            names[name]: round(limit / 60, 9) if name == "seconds" else limit
            for name, limit in self.limits.items()
        }

    def spent(self, now: Counters) -> float:
        """The share of this call's budget that is used up."""
        return min(1.0, max(self._share(now, name) for name in self.limits))

    def progress(self, now: Counters) -> float:
        """The run's place in its schedule."""
        spent = self.spent(now)
        return 1.0 if spent >= 1 else self.first_progress + (1 - self.first_progress) * spent

    def left(self, now: Counters, name: str, at_most: int) -> int:
        """How many more steps or games are allowed, up to `at_most`."""
        return int(min(at_most, self.limits.get(name, math.inf) - getattr(now, name)))

    def _share(self, now: Counters, name: str) -> float:
        start = getattr(self.start, name)
        return float((getattr(now, name) - start) / (self.limits[name] - start))


def warm_cosine(progress: float, warm_up: float = 0.04) -> float:
    """A factor for the learning rate that rises quickly to 1, and then falls to 0."""
    return min(1, (progress + warm_up / 10) / warm_up) * (1 + math.cos(math.pi * progress)) / 2
