"""From the notes of a variant's players to its figures."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tictac.arena.ratings import RISK, Estimate
from tictac.arena.referee import round_size
from tictac.core import registry
from tictac.playtests.exact import Exact
from tictac.playtests.samples import FEWEST_TO_FIT, Sample, over_players
from tictac.playtests.sessions import SELF, STAGES, VS_HALFWAY, VS_RANDOM, VS_TENTH, WEAKER, Notes
from tictac.playtests.variants import Variant

DECIDED = 0.9
"""Games are decided at the stage from which the leader goes on to win this share of them."""
OPPONENTS = {"vs_random": VS_RANDOM, "vs_tenth": VS_TENTH, "vs_halfway": VS_HALFWAY}


class Measures:
    """The figures of one variant. Most come from its players' games against themselves."""

    def __init__(self, variant: Variant, notes: Sequence[Notes], exact: Exact | None) -> None:
        self.variant, self.game, self.exact, self._notes = variant, variant.game, exact, notes
        self.seat_count = len(self.game.players)
        self.fair_share = 1 / round_size(self.game)
        self.is_scored = self.game.has_returns or self.seat_count == 1
        """Whether a value is a return, and not a share of the points."""
        self._all = np.concatenate([each.games for each in notes])
        self._players = np.repeat(range(len(notes)), [len(each.games) for each in notes])
        self.games = self._of(SELF)
        self.offered = np.sum([each.offered for each in notes], axis=0)
        """For each move, the number of games in which it was legal."""

    def sample(self, values: np.ndarray, is_share: bool = True, kind: int = SELF) -> Sample:
        """A sample that has one of the `values` for each game of a kind, or for each round.

        As in a match, a game that repeats without luck counts only once. In a solved game every
        repeat counts, since the exact value exposes any line that all the players misjudge.
        """
        players, games = self._players[self._all["kind"] == kind], self._of(kind)
        distinct = len(set(zip(players.tolist(), games["digest"].tolist(), strict=True)))
        novelty = 1 if self.exact or self.game.has_chance else distinct / len(games)
        return Sample(
            values.astype(float), players[:: len(games) // len(values)], is_share, novelty
        )

    def share(self, seat: int, kind: int = SELF) -> Sample:
        """A seat's share of the points, with the luck taken out."""
        games = self._of(kind)
        return self.sample(games["shares"][:, seat], kind=kind).less_luck(games["luck"])

    def mean_return(self, seat: int) -> Sample:
        """A seat's final return in the game's own units, with the luck taken out."""
        return self.sample(self.games["returns"][:, seat], False).less_luck(self.games["luck"])

    def skill(self, kind: int, risk: float = RISK) -> Estimate:
        """The players' share of the points against a weaker side, with each seat taken in turn."""
        rounds = self._of(kind).reshape(-1, round_size(self.game))
        if self.seat_count == 1:  # each plays alone, and the higher return wins
            a, b = rounds.T
            points, luck = (1 + np.sign(a["returns"] - b["returns"])) / 2, a["luck"] - b["luck"]
        else:
            points, luck = (rounds[key].diagonal(0, 1, 2) for key in ("shares", "luck"))
        sample = self.sample(points.mean(axis=1), kind=kind)
        return sample.less_luck(luck.mean(axis=1, keepdims=True)).of_these_players(risk)

    @cached_property
    def luck(self) -> Sample:
        """The part of the variance of the results that the luck of the rolls accounts for."""
        results = self.games["shares" if self.seat_count > 1 else "returns"]
        raw = [self.sample(each) for each in results.T]
        whole = sum(each.deviations() ** 2 for each in raw)
        left = sum(each.less_luck(self.games["luck"]).deviations() ** 2 for each in raw)
        return self.sample(np.asarray(whole - left)).per(np.asarray(whole), is_share=True)

    def leader_wins(self, risk: float = RISK) -> list[Estimate]:
        """At each of the `STAGES`, how often the seat that is ahead wins. Draws are left out."""
        is_won = ~self.games["is_draw"] & (self.seat_count > 1)
        samples = map(self.sample, self.games["winner_led"].T)
        return [
            replace(each, values=each.values[is_won], players=each.players[is_won]).estimate(risk)
            for each in samples
        ]

    def decided(self, risk: float = RISK) -> Estimate:
        """The part of a game's length after which the leader nearly always wins."""
        curve, lows, highs = np.transpose(self.leader_wins(risk))
        if np.isnan(curve).any():
            return Estimate(math.nan, math.nan, math.nan)

        def stage(shares: np.ndarray) -> float:
            """The first stage from which the leader always wins often enough."""
            too_early = STAGES[shares < DECIDED]
            return min(too_early[-1] + STAGES[1], 1) if len(too_early) else 0

        return Estimate(stage(curve), max(stage(highs) - STAGES[1], 0), stage(lows))

    @cached_property
    def first_moves(self) -> dict[int, np.ndarray]:
        """What each player's search makes of each move, or each roll, of the start."""
        values = self.worth(np.transpose([each.first_moves for each in self._notes]))
        return dict(zip(self.game.start().legal_moves(), values, strict=True))

    def worth(self, returns: Any) -> Any:
        """Turns a return into a share of the points, unless the game has a score."""
        loss = self.game.dynamics.loss
        return returns if self.is_scored else (returns - loss) / (1 - loss)

    @cached_property
    def never_legal(self) -> list[int]:
        """The moves that were legal in no game that was played or, if it is solved, in none."""
        seen = np.flatnonzero(np.any([each.seen for each in self._notes], axis=0)).tolist()
        return sorted(
            set(range(self.game.move_count)) - (self.exact.moves if self.exact else {*seen})
        )

    @cached_property
    def never_chosen(self) -> list[int]:
        """The moves that were legal at times, but that no player chose."""
        chosen = np.any([each.chosen for each in self._notes], axis=0)
        return np.flatnonzero((self.offered > 0) & ~chosen).tolist()

    def row(self) -> dict[str, Any]:
        """The variant's entry in the JSON."""
        game, games, exact = self.game, self.games, self.exact
        rates = {"draw_rate": "is_draw", "cut_off_rate": "is_cut_off"}
        means = {"mean_plies": "plies", "lead_changes": "lead_changes"}
        figures = {name: self.sample(games[key]).estimate() for name, key in rates.items()}
        figures |= {name: self.sample(games[key], False).estimate() for name, key in means.items()}
        figures["mean_moves"] = self.sample(games["offers"]).per(games["turns"]).estimate()
        figures = {name: each._replace(low=max(each.low, 0)) for name, each in figures.items()}
        figures |= {"decided": self.decided(), "luck": self.luck.estimate()}
        if not game.has_chance or len(games) < FEWEST_TO_FIT * self.seat_count:
            figures["luck"] = Estimate(math.nan, math.nan, math.nan)
        skill = {name: self.skill(kind) for name, kind in OPPONENTS.items()}
        return {
            "game": game.name if game.text == registry.UNNAMED else game.text,
            "variant": self.variant.name,
            "parameters": self.variant.parameters,
            "games": len(games),
            "distinct_games": len(set(games["digest"].tolist())),
            "fair_share": self.fair_share,
            "seats": [self._seat(seat) for seat in range(self.seat_count)],
            "draws": int(games["is_draw"].sum()),
            "cut_off": int(games["is_cut_off"].sum()),
            **_flat(figures),
            "skill": _flat(skill) | {"games": len(self._of(VS_RANDOM))},
            "first_moves": [self._first_move(move) for move in self.first_moves],
            "never_legal": list(map(game.move_name, self.never_legal)),
            "never_chosen": list(map(game.move_name, self.never_chosen)),
            "exact": exact
            and {name: getattr(exact, name) for name in ("shares", "returns", "draw_rate")}
            | {"vs_random": exact.vs_random if self.seat_count > 1 else None},
        }

    def _seat(self, seat: int) -> dict[str, Any]:
        share = self.share(seat)
        return {
            "player": self.game.players[seat],
            **dict(zip(("share", "low", "high"), _plain(share.estimate()), strict=True)),
            "wins": int((self.games["shares"][:, seat] == 1).sum()),
            "by_seed": share.means().clip(0, 1).tolist(),
            **_flat({"weaker_share": self.share(seat, WEAKER).estimate()}),
            **_flat({"mean_return": self.mean_return(seat).estimate()}),
        }

    def _first_move(self, move: int) -> dict[str, Any]:
        value = np.array(over_players(self.first_moves[move]))
        value = value if self.is_scored else value.clip(0, 1)
        return {
            "move": self.game.start().move_name(move),
            **dict(zip(("value", "low", "high"), value.tolist(), strict=True)),
            "played": float((self.games["first_move"] == move).mean()),
            "exact": self.exact and self.worth(self.exact.first_moves[move]),
        }

    def _of(self, kind: int) -> np.ndarray:
        return self._all[self._all["kind"] == kind]


def _plain(estimate: Estimate) -> list[float | None]:
    return [round(float(each), 9) if math.isfinite(each) else None for each in estimate]


def _flat(figures: dict[str, Estimate]) -> dict[str, Any]:
    return {
        name + end: figure
        for name, estimate in figures.items()
        for end, figure in zip(("", "_low", "_high"), _plain(estimate), strict=True)
    }
