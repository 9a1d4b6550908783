"""Playing two games side by side, to find a short line of moves after which they differ."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from tictac.core.dynamics import defines
from tictac.core.game import Game
from tictac.core.position import Position
from tictac.core.symmetry import views_of
from tictac.support.errors import RulesError, quoted

_PLIES_PER_GAME = 1000  # on average: longer games count for several
_GAMES_WITH_LOOKS = 30
_SHRINKING_PLIES, _BREADTH = 30_000, 10_000
_TOLERANCE = 1e-5


class _Pair(NamedTuple):
    """Where the same moves lead in each game."""

    one: Position
    other: Position

    def after(self, move: int) -> Self:
        return type(self)(self.one.after(move), self.other.after(move))

    def told(self, what: str, one: object, other: object) -> str:
        first, second = (each.game.text for each in self)
        return f"{what} is {one} in {first}, but {other} in {second}"


Differences = Callable[[_Pair], Iterator[str]]


def compare(one: Game, other: Game, games: int, seed: int) -> int:
    """Raises a `RulesError` at a difference, and else returns the number of games played.

    Other planes or looks are reported only if the play is the same, since that matters most.
    """
    start, rng = _Pair(one.start(), other.start()), random.Random(seed)
    for what, first, second in (
        ("`move_count`", one.move_count, other.move_count),
        ("`players`", one.players, other.players),
    ):
        if first != second:
            raise RulesError(f"the games differ: {start.told(what, first, second)}.")
    found: dict[Differences, _Pair] = {}
    played = plies = 0
    while played < games and plies < games * _PLIES_PER_GAME and _play not in found:
        aspects = [_play, _planes, _looks][: 3 if played < _GAMES_WITH_LOOKS else 2]
        for pair in _walk(start, (), rng):
            for aspect in aspects:
                if _play not in found and aspect not in found and any(aspect(pair)):
                    found[aspect] = pair
            if _play in found:
                break
        played, plies = played + 1, plies + pair.one.plies
    alike = f"the games played alike in {played:,} random games, but"
    for aspect, lead in (
        (_play, "the games differ"),
        (_planes, f"{alike} a model of one cannot play the other"),
        (_looks, f"{alike} they look different"),
    ):
        if aspect in found:
            pair = _shortest(start, found[aspect], aspect, rng)
            where = f"after the moves {str(pair.one)!r}" if pair.one.plies else "at the start"
            raise RulesError(f"{lead}: {where}, {next(aspect(pair))}.")
    if one.probed_plies != other.probed_plies:
        lengths = start.told("`max_plies`", one.probed_plies, other.probed_plies)
        raise RulesError(f"{alike} a model of one cannot play the other: {lengths}.")
    return played


def _walk(pair: _Pair, moves: Iterable[int], rng: random.Random | None = None) -> Iterator[_Pair]:
    """Plays those of the moves that are legal, and then, given an `rng`, on to the end."""
    yield pair
    for move in moves:
        if pair.one.outcome:
            return
        if move in pair.one.legal_moves():
            yield (pair := pair.after(move))
    while rng and not pair.one.outcome:
        yield (pair := pair.after(pair.one.random_move(rng)))


def _shortest(start: _Pair, found: _Pair, differences: Differences, rng: random.Random) -> _Pair:
    """Shortens a line to a difference: by random edits, and then by a breadth-first search."""
    line, spent = list(_walk(start, found.one.retrace())), 0
    while spent < _SHRINKING_PLIES and len(line) > 1:
        moves, at = line[-1].one.retrace(), rng.randrange(len(line) - 1)
        size = int(2 ** rng.uniform(0, math.log2(len(line) - at)))
        rest = list(moves[at + size :])
        if rng.random() < 0.5:  # put another move in the gap, and perhaps cut again further on
            rest.insert(0, line[at].one.random_move(rng))
            if rng.random() < 0.5 and len(rest) > 1:
                cut = rng.randrange(1, len(rest))
                del rest[cut : cut + rng.randint(1, 3)]
        tried = line[:at]
        for pair in _walk(line[at], rest, rng):
            tried.append(pair)
            spent += 1
            if any(differences(pair)):
                line = tried
                break
            if len(tried) >= len(line) or any(_play(pair)):
                break
    queue, seen = deque([start]), {start}
    while queue and len(seen) < _BREADTH and queue[0].one.plies < len(line) - 2:
        pair = queue.popleft()
        for after in map(pair.after, pair.one.legal_moves()[:_BREADTH]):
            if after not in seen:
                if any(differences(after)):
                    return after
                seen.add(after)
                queue.extend([] if any(_play(after)) else [after])
    return line[-1]


def _play(pair: _Pair) -> Iterator[str]:
    one, other = pair
    if one.outcome != other.outcome:
        outcomes = (
            f"{each.outcome!r}{' by `max_plies`' * each.is_cut_off}" if each.outcome else "open"
            for each in pair
        )
        yield pair.told("the outcome", *outcomes)
    if not _are_close(one.returns, other.returns):
        yield pair.told("`returns`", one.returns, other.returns)
    if one.outcome:
        return
    if one.turn != other.turn:
        yield pair.told("the turn", one.turn, other.turn)
    first, second = (each.chances() or dict.fromkeys(each.legal_moves()) for each in pair)
    if (None in first.values()) != (None in second.values()):
        kinds = ("a choice" if None in each.values() else "a roll" for each in (first, second))
        yield pair.told("what comes next", *kinds)
    for move in sorted(first.keys() ^ second.keys()):
        verdicts = ("legal" if move in each else "not legal" for each in (first, second))
        yield pair.told(f"the move {_named(one, move)}", *verdicts)
    for move, chance in first.items() if first != second else ():
        if not _are_close([chance or 0], [second[move] or 0]):
            yield pair.told(f"the chance of {_named(one, move)}", chance, second[move])


def _planes(pair: _Pair) -> Iterator[str]:
    if pair.one.outcome:
        return
    first, second = (each.game.planes([each])[0] for each in pair)
    if first.shape != second.shape:
        yield pair.told("the shape of the planes", first.shape, second.shape)
    elif first.tobytes() != second.tobytes():
        for at in map(tuple, np.argwhere(~np.isclose(first, second, atol=_TOLERANCE)).tolist()):
            yield pair.told(f"planes{list(at)}", f"{first[at]:g}", f"{second[at]:g}")


def _looks(pair: _Pair) -> Iterator[str]:
    """The differences in names, boards and symmetries, where both games define them."""
    one, other = pair
    rules = [each.game.rules for each in pair]

    def both(method: str) -> bool:
        return all(defines(each, method) for each in rules)

    for move in one.legal_moves():
        names = [each.move_name(move) for each in pair]
        if names[0] != names[1] and str(move) not in names:
            yield pair.told(f"the name of the move {move}", *map(quoted, names))
        if both("move_cells") and not one.chances():
            cells = [each.move_cells(move) for each in pair]
            if cells[0] != cells[1]:
                yield pair.told(f"`move_cells` of {_named(one, move)}", *cells)
    if one.marks and other.marks:
        shapes = [each.game.guide.looks.shape for each in pair]
        if shapes[0] != shapes[1]:
            yield pair.told("the shape of the board", *shapes)
        for cell, marks in enumerate(zip(one.marks, other.marks, strict=True)):
            if marks[0] != marks[1]:
                yield pair.told(f"the cell {cell} of the board", *map(quoted, marks))
    captions = [each.ask(each.game.guide.looks.caption) for each in pair]
    if both("caption") and captions[0] != captions[1]:
        yield pair.told("the caption", *map(quoted, captions))
    if one.plies == 0 and one.marks and other.marks:
        for name in ("tiling", "points", "edges"):
            first, second = (_plain(getattr(each, name), name == "edges") for each in rules)
            if first != second and {first, second}.isdisjoint([None, "square"]):
                yield pair.told(f"`{name}`", quoted(first), quoted(second))
    if one.plies % 10 == 3 and not one.outcome and not any(_planes(pair)):
        views = [_views(each) for each in pair]
        if all(views) and views[0] != views[1]:
            counts = len(views[0] - views[1]), len(views[1] - views[0])
            yield pair.told("the number of views by `symmetries` that the other lacks", *counts)


def _views(position: Position) -> set[bytes]:
    """A position's views as bytes, with the identity, which a game need not list."""
    [planes] = position.game.planes([position])
    views = [view.planes for view in views_of(position.game, planes)]
    return {(each.round(4) + 0).tobytes() for each in [planes, *views]} if views else set()


def _plain(value: Any, is_unordered: bool) -> Any:
    if value is None or isinstance(value, str):
        return value
    pairs = np.round(list(value), 4).tolist()
    return tuple(map(tuple, sorted(map(sorted, pairs)) if is_unordered else pairs))


def _named(position: Position, move: int) -> str:
    name = position.game.move_name(move)
    return name if name == str(move) else f"{quoted(name)} (number {move})"


def _are_close(one: Iterable[float], other: Iterable[float]) -> bool:
    pairs = zip(one, other, strict=True)
    return all(math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=1e-7) for a, b in pairs)
