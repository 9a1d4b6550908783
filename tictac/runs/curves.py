"""`curves.png`: a panel for each thing that a run has reported."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
from matplotlib.figure import Figure

_PANELS: dict[str, dict[str, str]] = {
    "Loss": {"loss": ""},
    "Rating (Elo above greedy)": {"rating": ""},
    "Gain (Elo above the start)": {"gain": ""},
    "Mean return": {"mean_return": ""},
    "Share of the points": {
        "score_vs_random": "against random",
        "score_vs_greedy": "against greedy",
        "score_vs_best": "against the best so far",
        "fair_share": "an even share",
    },
    "Positions played optimally": {"optimal": ""},
    "Accuracy": {"accuracy": "taught", "holdout_accuracy": "held out"},
    "Results in training": {
        "wins": "won",
        "draws": "drawn",
        "losses": "lost",
        "cut_off": "cut off",
    },
    "Step size": {"sigma": ""},
    "Games per second": {"games_per_second": ""},
    "Game length (plies)": {"game_length": ""},
    "Age of the data (training steps)": {"data_age": ""},
}


def draw_curves(metrics: Sequence[Mapping[str, Any]], title: str, file: IO[bytes]) -> None:
    """Writes the curves against training time, as a PNG."""

    def column(key: str) -> np.ndarray:
        return np.array([report.get(key) for report in metrics], float)

    def has(key: str) -> bool:
        """Whether any report has a value for it other than 0."""
        return bool(np.nan_to_num(column(key)).any())

    panels = [
        (name, keys) for name, keys in _PANELS.items() if name == "Loss" or any(map(has, keys))
    ]
    columns = len(panels) if len(panels) < 4 else -(-len(panels) // 2)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(3.8 * columns, 2.9 * rows + 0.3), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    seconds = column("seconds")
    times, unit = (
        (seconds / 60, "minutes") if seconds.max(initial=0) > 300 else (seconds, "seconds")
    )
    for number, (name, keys) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, number)
        for key in filter(has, keys):
            [line] = axes.plot(times, column(key), label=keys[key], marker=".", markersize=4)
            if has(f"{key}_low"):
                bounds = column(f"{key}_low"), column(f"{key}_high")
                axes.fill_between(times, *bounds, color=line.get_color(), alpha=0.2, linewidth=0)
        if len(keys) > 1:
            axes.legend(frameon=False, fontsize=8)
        axes.set_title(name, loc="left", fontsize=10)
        axes.set(xlabel=unit, xlim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.savefig(file, format="png", dpi=100)
