"""What tictac knows of single games, where OpenSpiel's interface does not tell, or is wrong."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

FIXED_NAMES = {
    *("breakthrough", "checkers", "clobber", "cursor_go", "gomoku", "havannah", "hex", "hive"),
    *("lines_of_action", "mancala", "nim", "nine_mens_morris", "othello", "pentago", "y"),
}
"""The games in which an action has one name, whoever takes it and wherever."""
ROLLS_FOR_THE_MOVER = {"banqi", "pig", "yacht"}
"""The games in which a roll belongs to the move before it, and not to the move that follows."""


def faults(short_name: str, parameters: dict[str, Any]) -> Iterator[str]:
    """Parameters with which OpenSpiel itself goes wrong."""
    if short_name == "hex" and parameters["num_rows"] != parameters["num_cols"]:
        for name in ("swap", "plain_obs_tensor"):
            if parameters[name]:
                yield f"{name} on a board that is not square, which OpenSpiel gets wrong"


def text_of(state: Any) -> str:
    """OpenSpiel's drawing of a state, without its colours."""
    return re.sub(r"\x1b\[[0-9;]*m", "", str(state))


def _rows_first(state: Any, seen: np.ndarray) -> np.ndarray:
    """Hex lays its cells out by rows, but gives the number of columns first."""
    columns, rows, _ = seen.shape
    return seen if rows == columns else seen.reshape(rows, columns, -1)


def _lines_without_owners(state: Any, seen: np.ndarray) -> np.ndarray:
    """Dots and boxes notes who drew each line, which is no part of a position."""
    rows = state.get_game().get_parameters()["num_rows"] + 1
    lines, boxes = 1 - seen[:, :2, 0], seen[:, 2, 1:]
    return np.hstack([lines, boxes]).reshape(rows, -1, 4)


def _with_walls(state: Any, seen: np.ndarray) -> np.ndarray:
    """Quoridor leaves the plane of its walls empty."""
    rows = text_of(state).splitlines()[2 : 2 + len(seen)]
    seen[..., state.num_players()] = [[c in "|-+" for c in row[3::2][: len(seen)]] for row in rows]
    return seen


def _with_phase(state: Any, seen: np.ndarray) -> np.ndarray:
    """Nine men's morris does not show the men in hand, nor that one is to be captured."""
    text = str(state)
    in_hand = map(int, re.findall(r"deploy: (\d+) (\d+)", text)[0])
    phase = [*(men / 9 for men in in_hand), "Capture" in text]
    return np.dstack([seen, np.broadcast_to(phase, (*seen.shape[:2], 3))])


def _with_die(state: Any, seen: np.ndarray) -> np.ndarray:
    """EinStein wurfelt nicht does not show the die that has been rolled."""
    planes = np.zeros(len(seen) + 6, np.float32)
    planes[: len(seen)] = seen
    if not state.is_chance_node():
        planes[len(seen) + state.history()[-1] % 6] = 1
    return planes


def _by_tile(state: Any, seen: np.ndarray) -> np.ndarray:
    """2048 gives the tiles' numbers, which grow far beyond any that a random game shows."""
    return seen.reshape(4, 4, 1) == _TILES


_TILES = np.array([0, *(2**power for power in range(1, 16))])
MENDS: dict[str, Callable[[Any, np.ndarray], np.ndarray]] = {
    "2048": _by_tile,
    "einstein_wurfelt_nicht": _with_die,
    "dots_and_boxes": _lines_without_owners,
    "hex": _rows_first,
    "nine_mens_morris": _with_phase,
    "quoridor": _with_walls,
}
"""From a state and its observation, with the channels last, to what the observation should be."""
