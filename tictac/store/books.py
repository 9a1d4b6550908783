"""Opening books: the moves that a model's own search found, given far more time than in a game."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tictac.errors import ModelError
from tictac.core.game import Position
from tictac.games.shared.grid import symmetries
from tictac.store.formats import MEGABYTE, checked_array, read_arrays
from tictac.store.models import BOOK, Model

_MAX_BYTES = 256 * MEGABYTE  # three million positions
_LEGAL = ord("*")
_SYMMETRIES = symmetries(9)


def images(position: Position) -> list[bytes]:
    """A position's cells with a `*` on each legal move, under each of the eight symmetries."""
    cells = np.frombuffer(position.cells.encode(), np.uint8).copy()
    cells[position.legal_moves()] = _LEGAL
    return [image.tobytes() for image in cells[_SYMMETRIES]]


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
        found = zip(map(self.entries.get, images(position)), _SYMMETRIES, strict=True)
        return sorted({int(cells[e.move]) for e, cells in found if e and e.nodes > nodes})


def write(book: Book, version: Path) -> None:
    """Adds a book to a version that is being written."""
    entries = book.entries.values()
    np.savez_compressed(
        version / BOOK,
        positions=np.frombuffer(b"".join(book.entries), np.uint8).reshape(-1, 81),
        moves=np.array([entry.move for entry in entries], np.uint8),
        nodes=np.array([entry.nodes for entry in entries], np.int64),
    )


def read(model: Model) -> Book | None:
    """A model's book, checked; None if its card names none."""
    if "book" not in model.card:
        return None
    path = model.path / BOOK
    arrays = read_arrays(path, _MAX_BYTES, ModelError)
    rows = np.size(arrays.get("moves", ()))
    moves = checked_array(path, arrays, "moves", np.uint8, (rows,))
    positions = checked_array(path, arrays, "positions", np.uint8, (rows, 81))
    nodes = checked_array(path, arrays, "nodes", np.int64, (rows,))
    if (moves >= 81).any() or (positions[np.arange(rows), moves] != _LEGAL).any():
        raise ModelError(f"{path} is damaged: it holds a move that is not legal.")
    return Book(map(Entry, map(bytes, positions), moves.tolist(), nodes.tolist()))
