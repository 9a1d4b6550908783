"""Labelled tic-tac-toe: for each position of the tree, how much of the target each move gets."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from tictac.core import solver
from tictac.core.enumeration import FINISHED
from tictac.games.ttt import newell_simon
from tictac.games.ttt.tree import TTT, graph, swap_sides, tree
from tictac.store.position_files import read_rows
from tictac.support.errors import DataError, TictacError, quoted


def built_in_labels(kind: str) -> np.ndarray:
    """Weights `[positions, 9]`: `rules`, `minimax` or `games`. A row of zeros has no label."""
    if kind == "rules":
        return tree().table_of(lambda position: newell_simon.decide(position)[1]).astype(float)
    if kind == "minimax":
        return tree().spread(solver.optimal(graph())).astype(float)
    return _games_not_lost()


def labelled_rows(kind: str) -> Iterator[dict[str, Any]]:
    """A row for each labelled move in each position of `ttt`, with its share of the target."""
    for position, weights in zip(tree().positions, built_in_labels(kind), strict=True):
        for move in weights.nonzero()[0]:
            row = {
                "position": str(position),
                "move": TTT.move_name(move),
                "share": f"{weights[move] / weights.sum():.12g}",
                "value": str(round(solver.value(position))),
            }
            yield row | ({"rule": newell_simon.decide(position)[0]} if kind == "rules" else {})


def _games_not_lost() -> np.ndarray:
    """How many of the ways to play on after each move do not end in a loss for its mover."""
    moves = tree()
    counts = np.zeros(moves.legal.shape)
    games, won, lost = np.zeros((3, len(moves.positions)))  # for the player to move
    for layer in reversed(moves.layers):
        after, legal = moves.successors[layer], moves.legal[layer]
        goes_on = after != FINISHED
        through = np.where(goes_on, games[after], legal)
        counts[layer] = through - goes_on * won[after]
        games[layer] = through.sum(axis=1)
        won[layer] = np.where(goes_on, lost[after], moves.wins[layer]).sum(axis=1)
        lost[layer] = (goes_on * won[after]).sum(axis=1)
    return counts


def read_labels(path: str | os.PathLike[str]) -> np.ndarray:
    """Adds up a CSV of `position` and `move`. A row counts once, or as much as its `share`."""
    index = {position: at for at, position in enumerate(tree().positions)}
    counts = np.zeros(tree().legal.shape)
    for row in read_rows(path, TTT, with_moves=True):
        try:
            position, moves, share = TTT.parse(row.position), _moves(row.move), _share(row.share)
            for move in moves:
                position.play(move)
        except TictacError as error:
            raise DataError(f"{path}, line {row.line}: {error}") from None
        counts[index[position if position in index else swap_sides(position)], moves] += share
    if not counts.any():
        raise DataError(f"{path} has no rows.")
    return counts


def _moves(field: str) -> list[int]:
    """The moves in a field, each a name or a number."""
    if not (words := re.findall(r"[^\s,;/|]+", field)):
        raise DataError("it has no move.")
    numbers = (re.fullmatch(r"([0-9]{1,9})(\.0+)?", word) for word in words)
    return [
        TTT.move_index(int(number[1]) if number else word)
        for word, number in zip(words, numbers, strict=True)
    ]


def _share(field: str | None) -> float:
    """A share as a number or a percentage, with a decimal point or a decimal comma."""
    if field is None:
        return 1
    with suppress(ValueError):
        share = float(field.removesuffix("%").replace(",", ".")) / (100 if "%" in field else 1)
        if 0 <= share <= 1:
            return share
    raise DataError(f"its share must be a number from 0 to 1, not {quoted(field)}.")
