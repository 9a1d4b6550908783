"""A game's symmetries: checking that they are true, and applying them to batches."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tictac.core.game import Game, Position, per_game
from tictac.core.survey import survey
from tictac.support.errors import RulesError, quoted

_CHECKED_GAMES = 8
_FEWEST_PLAYS = 4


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
        self._game, views = game, views_of(game, game.planes([game.start()])[0])
        plies = survey(game).affordable(2 * len(views) + 1) // _CHECKED_GAMES + 2
        games = [positions[:plies] for positions in survey(game).games[:_CHECKED_GAMES]]
        self.sources = [self._sources_of(number, view, games) for number, view in enumerate(views)]
        """For each view, the move that each of its moves comes from."""
        self._gathers = self._as_gathers(games[0][-2]) if views else None

    def scramble(
        self, planes: np.ndarray, by_move: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Applies each symmetry to an equal part of a shuffled batch, in place.

        `by_move` has a number for each move of each row, and is permuted to match the planes.
        """
        count = len(self.sources) + 1  # one part is left as it is
        flat = planes.reshape(len(planes), -1)
        ends = (np.arange(count + 1) * len(planes) + rng.integers(count)) // count
        for number, sources in enumerate(self.sources):
            rows = slice(*ends[number : number + 2])
            if by_move.size:
                by_move[rows] = by_move[rows, sources]
            if self._gathers is None:
                for row in planes[rows]:
                    row[:] = views_of(self._game, row)[number].planes
            else:
                flat[rows] = flat[rows].take(self._gathers[number].ravel(), axis=1)
        return flat.reshape(planes.shape), by_move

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
        directions = [view.moves.astype(int), view.moves.argsort()]
        if not np.allclose(view.planes, game.planes([game.start()])[0], atol=1e-5):
            agreements = self._agreements(number, directions)
            if max(agreements) >= 0.5:
                return directions[np.argmax(agreements)].argsort()
            raise RulesError(
                f"{name} is false: it changes the start, and in its view most moves do not do to "
                "the planes what the permuted moves do."
            )
        faults = []
        for images in directions:
            fault = next(filter(None, (self._fault(number, images, each) for each in games)), None)
            if fault is None:
                return images.argsort()
            faults.append(fault)
        raise RulesError(f"{name} is false: {faults[0]}.")

    def _agreements(self, number: int, directions: list[np.ndarray]) -> list[float]:
        """Tests a view that changes the start, in which no game can be played from the start.

        Whatever a move always does to the view, its image must do to the planes. This is the
        share of the moves for which that holds, under each reading of the permutation.
        """
        moves, legal, (real, *views) = self._evidence
        seen = views[number]
        common = [m for m in seen if seen[m].any() and (moves == m).sum() >= _FEWEST_PLAYS]
        verdicts = (
            [
                images[move] in real and (seen[move] & real[images[move]]).any()
                for move in common
                if images[move] in real or images[move] not in legal
            ]
            for images in directions
        )
        return [float(np.mean(each)) if each else 1.0 for each in verdicts]

    @cached_property
    def _evidence(self) -> tuple[np.ndarray, set[int], list[dict[int, np.ndarray]]]:
        """The moves of random games, all that were legal, and their footprints in every view."""
        game, sample = self._game, survey(self._game)
        moves = np.array([move for positions in sample.games for move in positions[-1].retrace()])
        legal = {move for position in sample.positions for move in position.legal_moves()}
        changes = []
        for planes in map(game.planes, sample.games):
            views = [[row, *(view.planes for view in views_of(game, row))] for row in planes]
            changes.append(np.diff(views, axis=0))
        by_view = np.concatenate(changes).reshape(len(moves), len(views[0]), -1).swapaxes(0, 1)
        return moves, legal, [_footprints(each, moves) for each in by_view]

    def _fault(self, number: int, images: np.ndarray, positions: list[Position]) -> str | None:
        """Plays a game's permuted moves beside it, and says where the two first disagree."""
        image = positions[0]
        for position in positions:
            if position.last_move is not None:
                image = image.after(int(images[position.last_move]))
            if _offer(position, images) != _offer(image, np.arange(len(images))):
                return (
                    f"{position.where}, the permuted game has other legal moves or another outcome"
                )
            own, turned = self._game.planes([position, image])
            views = views_of(self._game, own)
            if number >= len(views) or not np.allclose(views[number].planes, turned, atol=1e-5):
                return (
                    f"{position.where}, its view is not the position that the permuted moves "
                    "lead to"
                )
        return None


@per_game
def symmetries_of(game: Game) -> Symmetries:
    """A game's symmetries, checked once."""
    return Symmetries(game)


def _offer(position: Position, images: np.ndarray) -> tuple[object, ...]:
    """How a game stands, and the images of its moves with their probabilities."""
    chances = position.chances() or dict.fromkeys(position.legal_moves(), 0.0)
    moves = {images[move]: round(chance, 9) for move, chance in chances.items()}
    return position.outcome, position.returns, moves


def _footprints(changes: np.ndarray, moves: np.ndarray) -> dict[int, np.ndarray]:
    """The numbers in the planes that a move always raises, and those that it always lowers."""
    changes = changes[:, (changes != 0).mean(axis=0) < 0.9]  # the turn changes with any move
    events = np.hstack([changes > 0, changes < 0])
    return {move: events[moves == move].all(axis=0) for move in set(moves.tolist())}
