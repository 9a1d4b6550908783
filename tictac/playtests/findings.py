"""What the figures allow to be said, in plain sentences.

A sentence quotes a 95% interval, but it appears only if a wider one supports it: the risk of 5% is
shared among the variants and the seats (Bonferroni). So a longer report makes no more false claims.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tictac.arena.match import figure
from tictac.arena.ratings import RISK
from tictac.core.rules import titled
from tictac.playtests.measures import Measures
from tictac.playtests.samples import over_players
from tictac.playtests.sessions import VS_HALFWAY, VS_RANDOM, VS_TENTH, WEAKER
from tictac.support.errors import listed

MARGIN = 0.05
"""A share that is this near to an even one is fair."""

_SLIGHT = 0.02  # of the points: a difference that deserves no warning
_OFTEN_LEGAL = 60  # games, after which a move that is never chosen is so in under 5% of them
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"


class Findings:
    """What can be said of one variant, in a report that has `count` of them."""

    def __init__(self, measures: Measures, count: int) -> None:
        self._measures, self._risk = measures, RISK / count
        self._game, self._exact, self._fair = measures.game, measures.exact, measures.fair_share
        self._seats = range(measures.seat_count * (measures.seat_count > 1))
        self.has_rivals = bool(self._seats)
        """Whether several play. A game for one is neither fair nor unfair."""
        self._shares = [measures.share(seat) for seat in self._seats]
        self._seat_risk = self._risk / (len(self._seats) if len(self._seats) > 2 else 1)
        self._edges = [np.subtract(s.estimate(self._seat_risk), self._fair) for s in self._shares]
        """Each seat's estimate, less an even share."""

    @property
    def unfairness(self) -> tuple[float, float]:
        """A lower and an upper bound on the largest distance of any seat from an even share."""
        if self._exact:
            return (max(abs(share - self._fair) for share in self._exact.shares),) * 2
        least = max(max(low, -high, 0) for _, low, high in self._edges)
        return least, float(np.abs(self._edges).max())

    @property
    def verdict(self) -> str | None:
        """`unfair` if a seat is surely favoured, else `fair` if none can be by much, else None."""
        if not self.has_rivals:
            return None
        if self._exact:
            return "unfair" if self.unfairness[0] > 0.005 else "fair"
        if self._uneven_seats():
            return "unfair"
        return "fair" if self.unfairness[1] <= MARGIN else None

    @property
    def is_still_improving(self) -> bool:
        """Whether the players surely beat what they were half way through their training."""
        return bool(self._measures.skill(VS_HALFWAY).low > self._fair)

    def sentences(self) -> list[str]:
        """All the findings, with the most important first."""
        topics = self._fairness, self._endings, self._skill, self._first_moves, self._idle_moves
        return [sentence for topic in (*topics, self._warnings) for sentence in topic()]

    def _fairness(self) -> Iterator[str]:
        exact = self._exact
        if not self.has_rivals:
            mean = ranged(self._measures.mean_return(0).estimate(), False)
            best = f", and perfect play {figure(exact.returns[0])}" if exact else ""
            yield f"The trained players get a mean return of {mean}{best}."
        elif exact:
            top = int(np.argmax(exact.shares))
            if exact.draw_rate == 1:
                yield "With perfect play the game is a draw."
            elif self.verdict == "fair":
                yield "With perfect play the seats are even."
            elif exact.shares[top] == 1:
                yield f"With perfect play {self._who(top)} always wins."
            else:
                share = f"{exact.shares[top]:.1%} of the points{self._even}"
                yield f"With perfect play {self._who(top)} wins {share}."
        elif self.verdict == "fair":
            points = max(math.ceil(100 * self.unfairness[1]), 2)
            yield f"The seats are even, to within {points} points."
        elif not self.verdict:
            _, low, high = self._shares[0].of_these_players()
            remedy = "--games" if high - low > 2 * MARGIN else "--minutes or --seeds"
            yield f"These games do not settle whether the seats are even. Give more {remedy}."
            for seat, (_, low, _) in enumerate(self._edges):
                if low <= 0 < self._shares[seat].estimate().low - self._fair:
                    yield f"{self._takes(seat)} Among so many figures, that may be chance."
        if self.verdict == "unfair":
            yield from map(self._takes, self._uneven_seats())

    def _takes(self, seat: int) -> str:
        share = self._shares[seat].estimate()
        only = "only " * (share.score < self._fair)
        return f"{titled(self._who(seat))} wins {only}{ranged(share)} of the points{self._even}."

    @property
    def _even(self) -> str:
        return f", where an even share is {self._fair:.0%}" * (len(self._seats) > 2)

    def _uneven_seats(self) -> list[int]:
        """The seats that are surely off an even share.

        An edge that has shrunk since the weaker players' games does not count, if shrinking by as
        much again would wipe it out.
        """
        seats = []
        for seat, (edge, low, high) in enumerate(self._edges):
            is_sure = (low > 0 or high < 0) and edge * (edge + self._drift(seat)) > 0
            agrees = not self._exact or edge * (self._exact.shares[seat] - self._fair) > 0
            seats += [seat] * bool(is_sure and agrees and (edge > 0 or len(self._seats) > 2))
        return seats

    def _drift(self, seat: int) -> float:
        """What a seat's share gains as the play gets stronger, if it surely gains or loses."""
        gains = self._shares[seat].means() - self._measures.share(seat, WEAKER).means()
        gain, low, high = over_players(gains)
        return gain if (low > 0 or high < 0) and abs(gain) > _SLIGHT else 0

    def _endings(self) -> Iterator[str]:
        measures = self._measures
        draws, cut_off = (measures.sample(measures.games[key]) for key in ("is_draw", "is_cut_off"))
        if self.has_rivals and draws.estimate(self._risk).low > 1 / 3:
            yield f"{ranged(draws.estimate())} of the games are drawn."
        if cut_off.estimate(self._risk).low > 0.01:
            yield f"{ranged(cut_off.estimate())} of the games go on until max_plies cuts them off."
        if self.verdict != "unfair" and (late := measures.decided(self._risk).high) <= 1 / 3:
            yield f"Games are decided early: whoever leads after {late:.0%} of one wins 9 in 10."
        if self._game.has_chance and measures.luck.estimate(self._risk).low > 0.5:
            luck = ranged(measures.luck.estimate())
            yield f"Between equal players, {luck} of the result is luck."

    def _skill(self) -> Iterator[str]:
        skill = self._measures.skill
        _, low, high = skill(VS_RANDOM, self._risk)
        taken = f"the players take {ranged(skill(VS_RANDOM))} of the points from random play"
        if self.has_rivals and self._exact and self._exact.vs_random < self._fair + 0.005:
            yield "There is no skill in it: perfect play does no better than random play."
        elif high < self._fair + MARGIN:
            yield f"No skill shows: {taken}. Either it is all luck, or they have learned nothing."
        elif low > self._fair:
            yield f"Skill matters: {taken}."
            if skill(VS_TENTH, self._risk).low > self._fair:
                deeper = ranged(skill(VS_TENTH))
                yield f"Thinking pays: they take {deeper} from themselves at a tenth of the search."

    def _first_moves(self) -> Iterator[str]:
        """Names the moves that may be best. A paired test over the players rules the others out."""
        start, values = self._game.start(), self._measures.first_moves
        if start.chances() or len(values) == 1:
            return
        if self._exact:
            exact = self._exact.first_moves
            best = [move for move, value in exact.items() if value >= max(exact.values()) - 1e-6]
        else:
            top, *_ = moves = sorted(values, key=lambda move: -values[move].mean())
            best = [m for m in moves if over_players(values[top] - values[m], self._risk).low <= 0]
        if len(best) == 1:
            yield f"The best first move is {start.move_name(best[0])}."
        elif len(best) <= len(values) / 2:
            claim = "moves are" if self._exact else "move is one of"
            yield f"The best first {claim} {listed(list(map(start.move_name, best)))}."

    def _idle_moves(self) -> Iterator[str]:
        measures, name = self._measures, self._game.move_name
        if self._exact and measures.never_legal:
            yield f"Never legal, in any game: {listed(list(map(name, measures.never_legal)))}."
        if idle := [name(m) for m in measures.never_chosen if measures.offered[m] >= _OFTEN_LEGAL]:
            yield f"Often legal, but never chosen: {listed(idle)}."

    def _warnings(self) -> Iterator[str]:
        if self.has_rivals and self._exact:
            misses = np.subtract(self._exact.shares, self._fair)[:, None] - self._edges
            if (np.maximum(misses[:, 2], -misses[:, 1]) > _SLIGHT).any():
                yield "The trained players fall short of perfect play, so trust the exact figures."
        elif self.has_rivals and self._drift(seat := int(np.argmax([e[0] for e in self._edges]))):
            weaker = ranged(self._measures.share(seat, WEAKER).estimate())
            yield (
                f"The balance moves with the level of play: among weaker players {self._who(seat)} "
                f"wins {weaker}. Stronger ones may move it further."
            )
        if self.is_still_improving:
            gain = ranged(self._measures.skill(VS_HALFWAY))
            yield (
                f"The players were still improving when training ended: they take {gain} from "
                "themselves at half of it. More minutes may change the figures."
            )

    def _who(self, seat: int) -> str:
        is_in_order = self._game.start().seat == 0
        return f"the {_ORDINALS[seat]} player" if is_in_order else titled(self._game.players[seat])


def fairest(findings: dict[str, Findings]) -> list[str]:
    """A sentence on which variant is the fairest, or else on which are fair, if they differ."""
    bounds = {name: each.unfairness for name, each in findings.items() if each.has_rivals}
    bar = min((most for _, most in bounds.values()), default=0)
    names = [name for name, (least, _) in bounds.items() if least <= bar + 1e-6]
    if len(names) < len(bounds):
        return [f"The fairest variant is {'one of ' * (len(names) > 1)}{listed(names)}."]
    if {findings[name].verdict for name in names} == {"fair", "unfair"}:
        fair = [name for name in names if findings[name].verdict == "fair"]
        return [f"Only {listed(fair)} can be called fair."]
    return []


def ranged(estimate: Sequence[float], is_share: bool = True) -> str:
    """An estimate as text, such as `78% (74 to 82)`. A narrow share gets one more digit."""
    score, low, high = estimate
    if not is_share:
        digits = int(np.clip(np.ceil(-np.log10(max(high - low, 1e-9) / 2)), 0, 2)) * (high > low)
        return "{:,.{n}f} ({:,.{n}f} to {:,.{n}f})".format(score, low, high, n=digits)
    digits = int(high - low < 0.049 and high < 0.995 and low > 0.005)
    if not digits:  # rounding must not make it look certain
        low, high = min(low, 0.99), max(high, 0.01)
    return f"{score:.{digits}%} ({100 * low:.{digits}f} to {100 * high:.{digits}f})"
