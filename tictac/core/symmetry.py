"""A game's symmetries: checking that they are true, and applying them to batches."""

from typing import NamedTuple

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.survey import survey
from tictac.errors import RulesError, quoted

_CHECKED_GAMES = 8


class View(NamedTuple):
    """One of the views that `Rules.symmetries` gives."""

    planes: np.ndarray
    moves: np.ndarray


def views_of(game: Game, planes: np.ndarray) -> list[View]:
    """What the rules say of some planes, as arrays."""
    with game.blamed():
        pairs = game.rules.symmetries(planes.copy())
        return [View(np.asarray(view, np.float32), np.asarray(moves)) for view, moves in pairs]


class Symmetries:
    """A game's checked symmetries. Making this raises a `RulesError` for one that is false."""

    def __init__(self, game: Game) -> None:
        self._game, games = game, survey(game).games[:_CHECKED_GAMES]
        views = views_of(game, game.planes([game.start()])[0])
        self.sources = [self._sources_of(number, view, games) for number, view in enumerate(views)]
        """For each view, the move that each of its moves comes from."""
        self._gathers = self._as_gathers(games[0][-2]) if views else None

    def scramble(
        self, planes: np.ndarray, by_move: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row of planes, and of numbers by move, as it is or under a random view."""
        if not self.sources:
            return planes, by_move
        planes, by_move = planes.copy(), by_move.copy()
        choices = rng.integers(len(self.sources) + 1, size=len(planes))
        for number, sources in enumerate(self.sources):
            if not len(rows := np.flatnonzero(choices == number)):
                continue
            if by_move.size:
                by_move[rows] = by_move[rows][:, sources]
            if self._gathers is None:
                planes[rows] = [views_of(self._game, each)[number].planes for each in planes[rows]]
            else:
                planes[rows] = planes[rows].reshape(len(rows), -1)[:, self._gathers[number]]
        return planes, by_move

    def _as_gathers(self, position: Position) -> list[np.ndarray] | None:
        """Where each view takes its numbers from, if the views only move numbers about."""
        [planes] = self._game.planes([position])
        places = np.arange(planes.size, dtype=np.float32).reshape(planes.shape)
        try:
            gathers = [view.planes.astype(int) for view in views_of(self._game, places)]
            pairs = zip(gathers, views_of(self._game, planes), strict=True)
            is_sound = all(
                np.array_equal(np.sort(at, None), places.ravel())
                and np.array_equal(planes.flat[at], view.planes)
                for at, view in pairs
            )
        except (RulesError, ValueError):
            return None
        return gathers if is_sound else None

    def _sources_of(self, number: int, view: View, games: list[list[Position]]) -> np.ndarray:
        game, name = self._game, f"symmetry {number + 1} of {self._game}"
        if view.planes.shape != game.plane_shape:
            raise RulesError(
                f"{name} is false: it gives planes of the shape {view.planes.shape}, "
                f"not {game.plane_shape}."
            )
        if view.moves.ndim != 1 or sorted(view.moves.tolist()) != list(range(game.move_count)):
            raise RulesError(
                f"{name} needs a permutation of all {game.move_count} moves, "
                f"not {quoted(view.moves.tolist())}."
            )
        moves, faults = view.moves.astype(int), []
        for images in (moves, moves.argsort()):
            fault = next(filter(None, (self._fault(number, images, each) for each in games)), None)
            if fault is None:
                return images.argsort()
            faults.append(fault)
        raise RulesError(f"{name} is false: {faults[0]}.")

    def _fault(self, number: int, images: np.ndarray, positions: list[Position]) -> str | None:
        """Plays the image of a game beside it, and says where the two part."""
        image = positions[0]
        for position in positions:
            if position.history:
                image = image.after(int(images[position.history[-1]]))
            where = position.where
            if (position.outcome, sorted(images[position.legal_moves()])) != (
                image.outcome,
                image.legal_moves(),
            ):
                return f"{where}, the permuted game has other legal moves or another outcome"
            own, turned = self._game.planes([position, image])
            views = views_of(self._game, own)
            if number >= len(views) or not np.allclose(views[number].planes, turned, atol=1e-5):
                return f"{where}, its view is not the position that the permuted moves lead to"
        return None
