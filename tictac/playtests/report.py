"""What a playtest has found: its rows, its table and its page."""

import html
import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tictac.arena.match import figure
from tictac.core.rules import titled
from tictac.playtests import plots
from tictac.playtests.findings import Findings, fairest, ranged
from tictac.playtests.measures import Measures
from tictac.playtests.sessions import Terms
from tictac.support import tables
from tictac.support.errors import listed, printable

REPORT, RESULTS = "report.html", "results.json"

_WIDTH = 100  # of a terminal
_STYLE = """
.playtest { font: 15px/1.45 system-ui, sans-serif; color: #1d2430; background: #fff;
  max-width: 1080px; margin: auto; padding: 8px 20px 32px; }
.playtest h1 { font-size: 1.7em; margin-bottom: .2em; }
.playtest h2 { font-size: 1.2em; margin: 1.8em 0 .2em; }
.playtest h3 { font-size: 1em; margin: 0 0 .4em; }
.playtest p { color: #566070; margin: .2em 0 .8em; }
.playtest .answer { color: inherit; font-size: 1.2em; font-weight: 600; }
.playtest .cards { display: grid; gap: 12px;
  grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); }
.playtest section { border: 1px solid #dde1e7; border-top: 4px solid; border-radius: 6px;
  padding: 12px 14px; overflow-wrap: anywhere; }
.playtest ul { margin: 0; padding-left: 1.1em; }
.playtest li { margin: .25em 0; }
.playtest li:first-child { font-weight: 600; }
.playtest .wide { overflow-x: auto; }
.playtest table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
.playtest th, .playtest td { padding: 4px 10px; text-align: right; white-space: pre;
  border-bottom: 1px solid #e9ecf0; }
.playtest tr > :first-child { text-align: left; }
.playtest img { max-width: 100%; }
"""


@dataclass(frozen=True, repr=False)
class Balance:
    """The result of a playtest. It prints as a table, and draws itself in a notebook.

    >>> result = tictac.balance("ttt", "runs/ttt", minutes=0.01, games=10, seeds=2, jobs=1)
    >>> [seat["player"] for seat in result.rows[0]["seats"]], result.rows[0]["verdict"]
    (['x', 'o'], 'fair')
    """

    path: Path
    rows: list[dict[str, Any]]
    """For each variant, its entry in the command's JSON."""
    findings: list[str]
    """What can be said of the variants together. Each row has its own too."""
    failures: dict[str, str]
    """Maps the name of each variant that has no row to the reason why it failed."""
    _measures: Sequence[Measures] = field(compare=False)

    @classmethod
    def of(
        cls,
        folder: Path,
        measures: list[Measures],
        failures: dict[str, str],
        players: list[Terms],
    ) -> Self:
        """Judges the variants that were played."""
        found = {each.variant.name: Findings(each, len(measures)) for each in measures}
        rows = [
            each.row()
            | {"verdict": own.verdict, "still_improving": own.is_still_improving}
            | {"findings": own.sentences(), "nodes": players[0].nodes}
            | {"runs": [str(folder / each.variant.run(terms.seed)) for terms in players]}
            for each, own in zip(measures, found.values(), strict=True)
        ]
        return cls(folder, rows, fairest(found), failures, measures)

    def files(self) -> dict[str, bytes]:
        """The contents of `report.html` and `results.json`."""
        page = (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{html.escape(self._title)}</title>\n{self._repr_html_()}\n</html>\n"
        )
        results = json.dumps(self.rows, indent=1) + "\n"
        return {REPORT: page.encode(errors="replace"), RESULTS: results.encode()}

    @property
    def _title(self) -> str:
        games = [titled(each.game.guide.title) for each in self._measures]
        title = f"A playtest of {listed(list(dict.fromkeys(games)))}"
        constants = self._measures[0].variant.constants
        return f"{title}, with {constants}" if constants else title

    @property
    def _method(self) -> str:
        row, shares = self.rows[0], {each["fair_share"] for each in self.rows}
        even = f" An even share of the points is {min(shares):.0%}." * (max(shares) < 0.5)
        return (
            f"Each variant has {len(row['runs'])} trained players. Each fills all the seats of its "
            f"own games, and searches {row['nodes']:,} nodes a move. In brackets are 95% intervals."
        ) + even * (len(shares) == 1)

    def _table(self, most_moves: int) -> list[list[str]]:
        """A column for each variant. A line is left out if no variant has it."""
        variants = zip(self.rows, self._measures, strict=True)
        columns = [list(_cells(*each, most_moves)) for each in variants]
        places = {key: place for column in columns for place, key, _ in column}
        cells = [{key: text for _, key, text in column} for column in columns]
        keys = sorted(places, key=places.__getitem__)
        lines = [[key, *(each.get(key, "-") for each in cells)] for key in keys]
        return [["", *(row["variant"] for row in self.rows)], *lines]

    def __repr__(self) -> str:
        table = self._table(most_moves=2)
        labels, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        across = max(1, (_WIDTH - labels) // (max(widths) + 2))  # variants that fit side by side
        blocks = [
            tables.as_text([[line[0], *line[first : first + across]] for line in table], left=0)
            for first in range(1, len(table[0]), across)
        ]
        blocks[-1] += f"\n{textwrap.fill(self._method, _WIDTH)}"
        for row in self.rows:
            lines = (
                textwrap.fill(
                    printable(each), _WIDTH, initial_indent="  ", subsequent_indent="    "
                )
                for each in row["findings"]
            )
            blocks.append("\n".join([printable(row["variant"]), *lines]))
        return "\n\n".join([printable(self._title), *blocks, *map(printable, self._conclusions())])

    def _conclusions(self) -> list[str]:
        return self.findings + [f"{name} failed: {why}" for name, why in self.failures.items()]

    def _repr_html_(self) -> str:
        text, table = html.escape, tables.as_html(self._table(most_moves=8))
        cards = (
            f'<section style="border-top-color: {plots.colour(at)}"><h3>{text(row["variant"])}</h3>'
            f"<ul>{''.join(f'<li>{text(each)}</li>' for each in row['findings'])}</ul></section>"
            for at, row in enumerate(self.rows)
        )
        pictures = (
            f'<h2>{title}</h2><p>{caption}</p><img src="{source}" alt="{title}">'
            for title, caption, source in plots.draw_all(self.rows, self._measures)
        )
        parts = (
            f"<h1>{text(self._title)}</h1><p>{self._method}</p>",
            *(f'<p class="answer">{text(each)}</p>' for each in self._conclusions()),
            f'<div class="cards">{"".join(cards)}</div>',
            f'<h2>Side by side</h2><div class="wide">{table}</div>',
            *pictures,
        )
        return "\n".join([f"<style>{_STYLE}</style>", '<div class="playtest">', *parts, "</div>"])


def _cells(row: dict[str, Any], measures: Measures, most: int) -> Iterator[tuple[int, str, str]]:
    """A variant's column: for each line, its group, its label and its text."""
    exact, is_solo = row["exact"], measures.seat_count == 1

    def shown(entry: dict[str, Any], key: str, is_share: bool = True) -> str:
        estimate = [entry[key + end] for end in ("", "_low", "_high")]
        return "-" if None in estimate else ranged(estimate, is_share)

    for at, seat in enumerate(row["seats"]):
        name = titled(seat["player"])
        if not is_solo:
            yield 0, f"{name}'s share of the points", ranged([seat[k] for k in plots.SHARE])
            if exact:
                yield 1, f"{name}'s with perfect play", f"{exact['shares'][at]:.1%}"
        if measures.is_scored:
            yield 2, f"{name}'s mean return", shown(seat, "mean_return", False)
            if exact:
                yield 3, f"{name}'s return with perfect play", figure(exact["returns"][at])
    if not is_solo:
        yield 4, "draws", shown(row, "draw_rate")
        yield 6, "part of a game until it is decided", shown(row, "decided")
        yield 6, "changes of the lead", shown(row, "lead_changes", False)
    yield 4, "cut off at max_plies", shown(row, "cut_off_rate")
    yield 5, "plies in a game", shown(row, "mean_plies", False)
    yield 5, "choices in a turn", shown(row, "mean_moves", False)
    if measures.game.has_chance:
        yield 7, "luck in the result", shown(row, "luck")
    for key, label in plots.SKILLS.items():
        yield 8, f"points {label}", shown(row["skill"], key)
    if len(row["first_moves"]) > 1 and not measures.game.start().chances():
        best = max(row["first_moves"], key=lambda move: (move["exact"] or 0, move["value"]))
        value = ranged([best[key] for key in plots.VALUE], not measures.is_scored)
        yield 9, "first move rated highest", best["move"]
        yield 9, "its value", value
    yield 10, "moves never legal", listed(row["never_legal"], most) or "none"
    yield 10, "moves never chosen", listed(row["never_chosen"], most) or "none"
    yield 11, "games (distinct)", f"{row['games']:,} ({row['distinct_games']:,})"
