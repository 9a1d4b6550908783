"""The pictures of a playtest's report."""

import base64
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tictac.core.rules import titled
from tictac.playtests.measures import DECIDED, Measures
from tictac.playtests.sessions import STAGES
from tictac.support.errors import printable

SHARE, VALUE = ("share", "low", "high"), ("value", "low", "high")
SKILLS = {
    "vs_random": "against random play",
    "vs_tenth": "against 1/10 of the search",
    "vs_halfway": "against half the training",
}

_COLOURS = "#2563c9", "#d9730d", "#1e9166", "#b8368f", "#6b54c6", "#8a6d1d", "#0e8ea6", "#c9362f"
_GREY, _WIDTH, _MOST_MOVES = "#566070", 10.5, 30
_STYLE = {
    "text.parse_math": False,  # a user's `$` stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "tictac",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}

Rows = Sequence[dict[str, Any]]


def colour(variant: int) -> str:
    """A variant has one colour throughout."""
    return _COLOURS[variant % len(_COLOURS)]


def draw_all(rows: Rows, measures: Sequence[Measures]) -> Iterator[tuple[str, str, str]]:
    """The title and the caption of each picture, and the picture itself as a data address."""
    import matplotlib
    from matplotlib.figure import Figure

    first = "roll" if measures[0].game.start().chances() else "move"
    plots = {
        "Is it fair?": _seats,
        "Does skill matter?": _skill,
        "How do the games go?": _course,
        f"What is each first {first} worth?": _first_moves,
    }
    for title, draw in plots.items():
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser draws the letters
            figure, picture = Figure(layout="constrained"), io.BytesIO()
            if caption := draw(figure, rows, measures):
                figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
        if caption:
            encoded = base64.b64encode(picture.getvalue()).decode()
            yield title, caption, f"data:image/svg+xml;base64,{encoded}"


def _seats(figure: Any, rows: Rows, measures: Sequence[Measures]) -> str | None:
    """Plots each seat's share. With two seats it shows only the first."""
    seats = [
        (at, row, number)
        for at, row in enumerate(rows)
        for number in range(len(row["seats"]) if len(row["seats"]) > 2 else len(row["seats"]) - 1)
    ]
    if not seats:
        return None
    figure.set_size_inches(_WIDTH, 1.1 + 0.45 * len(seats))
    axes, labels = figure.subplots(), []
    for y, (at, row, number) in enumerate(seats):
        seat, rings = row["seats"][number], {"mfc": "none", "color": _GREY, "ms": 4}
        labels.append(f"{_short(row['variant'])}: {_short(titled(seat['player']))}")
        axes.vlines(row["fair_share"], y - 0.5, y + 0.5, _GREY, "dashed", lw=1, label="even")
        _interval(axes, y, [seat[key] for key in SHARE], colour(at))
        axes.plot(
            seat["by_seed"], [y + 0.25] * len(seat["by_seed"]), "o", **rings, label="a player"
        )
        axes.plot(seat["weaker_share"], y + 0.25, "x", color=_GREY, label="weaker players")
        if row["exact"]:
            axes.plot(row["exact"]["shares"][number], y - 0.25, "kv", ms=6, label="perfect play")
    low, high = axes.get_xlim()
    axes.set_xlim(max(low - 0.04, -0.02), min(high + 0.04, 1.02))
    _rows_of_shares(axes, labels)
    _legend(figure, axes)
    return (
        "A seat's share of the points, with its 95% interval. The weaker players have half the "
        "training and a tenth of the search."
    )


def _skill(figure: Any, rows: Rows, measures: Sequence[Measures]) -> str:
    figure.set_size_inches(_WIDTH, 0.9 + 0.35 * len(rows))
    panels = figure.subplots(1, len(SKILLS), sharex=True, sharey=True)
    for axes, (key, title) in zip(panels, SKILLS.items(), strict=True):
        for y, row in enumerate(rows):
            axes.vlines(row["fair_share"], y - 0.5, y + 0.5, _GREY, "dashed", lw=1)
            _interval(
                axes, y, [row["skill"][key + end] for end in ("", "_low", "_high")], colour(y)
            )
        axes.set_title(title)
        _rows_of_shares(axes, [_short(row["variant"]) for row in rows])
    return "What the trained players take from weaker ones. At the dashed line they are no better."


def _course(figure: Any, rows: Rows, measures: Sequence[Measures]) -> str:
    figure.set_size_inches(_WIDTH, 3.4 + 0.25 * (len(rows) // 4))
    curves = [np.transpose(each.leader_wins()) for each in measures]
    has_winners = not all(np.isnan(curve).all() for curve in curves)
    lengths, *others = figure.subplots(1, 1 + has_winners, squeeze=False)[0]
    plies = np.concatenate([each.games["plies"] for each in measures])
    step = 1 if np.ptp(plies) < 30 else 2 * math.ceil(np.ptp(plies) / 60)  # winners may alternate
    bins = np.arange(plies.min(), plies.max() + 2 * step, step) - 0.5
    for at, (row, each) in enumerate(zip(rows, measures, strict=True)):
        shares = np.histogram(each.games["plies"], bins)[0] / len(each.games)
        lengths.stairs(shares, bins, color=colour(at), lw=1.8, label=_short(row["variant"]))
        for axes in others:
            axes.plot(STAGES, curves[at][0], color=colour(at))
            axes.fill_between(STAGES, *curves[at][1:], color=colour(at), alpha=0.12, lw=0)
    lengths.set(title="length", xlabel="plies, with any rolls", ylabel="games")
    lengths.yaxis.set_major_formatter(_percent)
    lengths.locator_params("x", integer=True)
    for axes in others:
        axes.axhline(DECIDED, color=_GREY, ls="dashed", lw=1)
        axes.set(title="how often the leader goes on to win", xlabel="part of the game played")
        axes.xaxis.set_major_formatter(_percent)
        axes.yaxis.set_major_formatter(_percent)
    _legend(figure, lengths)
    leader = " The leader is whoever the players think is ahead, and drawn games are left out."
    return "These are the games of the players against themselves." + leader * has_winners


def _first_moves(figure: Any, rows: Rows, measures: Sequence[Measures]) -> str | None:
    if not (shown := [at for at, row in enumerate(rows) if len(row["first_moves"]) > 1]):
        return None
    count = min(max(len(row["first_moves"]) for row in rows), _MOST_MOVES)
    across = min(len(shown), 3)
    down = math.ceil(len(shown) / across)
    figure.set_size_inches(_WIDTH, 0.3 + down * (0.9 + 0.2 * count))
    first = None
    for place, at in enumerate(shown, start=1):
        axes = figure.add_subplot(down, across, place, sharex=first)
        first, moves = first or axes, sorted(rows[at]["first_moves"], key=lambda m: -m["value"])
        moves = moves if len(moves) <= count else moves[: count // 2] + moves[-count // 2 :]
        for y, move in enumerate(moves):
            _interval(axes, y, [move[key] for key in VALUE], colour(at))
            if move["exact"] is not None:
                axes.plot(move["exact"], y - 0.25, "kv", ms=5, label="perfect play")
        axes.set_title(_short(rows[at]["variant"]))
        labels = [f"{_short(move['move'])} ({move['played']:.0%})" for move in moves]
        _rows_of_shares(axes, labels, not measures[at].is_scored)
    _legend(figure, *figure.axes)
    unit = "final return" if measures[0].is_scored else "share of the points"
    return (
        f"The {unit} that the players' searches expect after each first move or roll, and in "
        f"brackets how often it was played. Of more than {_MOST_MOVES}, the middle is left out."
    )


def _interval(axes: Any, y: float, estimate: Sequence[float], shade: str) -> None:
    axes.plot(estimate[1:], [y, y], color=shade, lw=2.5, solid_capstyle="butt")
    axes.plot(estimate[0], y, "o", color=shade, ms=6)


def _rows_of_shares(axes: Any, labels: list[str], is_share: bool = True) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(False, axis="y")
    if is_share:
        axes.xaxis.set_major_formatter(_percent)


def _legend(figure: Any, *panels: Any) -> None:
    """Adds one legend for some panels, in which each label stands once."""
    entries: dict[str, Any] = {}
    for axes in panels:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=4)


def _percent(share: float, _place: int) -> str:
    return f"{round(100 * share, 1):g}%"


def _short(text: str) -> str:
    return printable(text if len(text) <= 40 else text[:37] + "...")
