"""Opening books: the moves that a model's own search found, given far more time than in a game."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.symmetry import views_of
from tictac.store.formats import MEGABYTE, checked_array, read_arrays
from tictac.store.models import BOOK, Model
from tictac.support.errors import ModelError

_MAX_BYTES = 256 * MEGABYTE  # three million positions
_LEGAL = ord("*")


@lru_cache(maxsize=16)
def _symmetries(game: Game) -> np.ndarray:
    """For each symmetry, the cell that each cell comes from. The identity is first."""
    return np.array([view.moves for view in views_of(game, game.planes([game.start()])[0])])


def images(position: Position) -> list[bytes]:
    """A position's cells with a `*` on each legal move, under each of the game's symmetries."""
    cells = np.frombuffer(position.cells.encode(), np.uint8).copy()
    cells[position.legal_moves()] = _LEGAL
    return [image.tobytes() for image in cells[_symmetries(position.game)]]


class Entry(NamedTuple):
    """What a book knows of a position, and so of its symmetric images."""

    image: bytes
    """The first of the position's `images`."""
    move: int
    nodes: int
    """The size of the search that chose the move."""


class Book:
    """Entries, to be looked up by position."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.image: entry for entry in entries}

    def moves_in(self, position: Position, nodes: float) -> list[int]:
        """The book's move and its symmetric twins, if they rest on more than `nodes` of search."""
        found = zip(
            map(self.entries.get, images(position)), _symmetries(position.game), strict=True
        )
        return sorted({int(cells[e.move]) for e, cells in found if e and e.nodes > nodes})


def write(book: Book, game: Game, version: Path) -> None:
    """Adds a book to a version that is being written."""
    entries = book.entries.values()
    np.savez_compressed(
        version / BOOK,
        positions=np.frombuffer(b"".join(book.entries), np.uint8).reshape(-1, game.move_count),
        moves=np.array([entry.move for entry in entries], np.uint8),
        nodes=np.array([entry.nodes for entry in entries], np.int64),
    )


def read(model: Model) -> Book | None:
    """A model's book, checked; None if its card names none."""
    if "book" not in model.card:
        return None
    path = model.path / BOOK
    arrays = read_arrays(path, _MAX_BYTES, ModelError)
    rows, cells = np.size(arrays.get("moves", ())), model.game.move_count
    moves = checked_array(path, arrays, "moves", np.uint8, (rows,))
    positions = checked_array(path, arrays, "positions", np.uint8, (rows, cells))
    nodes = checked_array(path, arrays, "nodes", np.int64, (rows,))
    if (moves >= cells).any() or (positions[np.arange(rows), moves] != _LEGAL).any():
        raise ModelError(f"{path} is damaged: it holds a move that is not legal.")
    return Book(map(Entry, map(bytes, positions), moves.tolist(), nodes.tolist()))
