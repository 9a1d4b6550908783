"""The data that the page draws. All that is particular to a game comes from the game's guide."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tictac.core.game import Game, Position
from tictac.core.scoring import LEVELS

PAGE = Path(__file__).with_name("page")
SIDES = ("x", "o")
"""What the page calls the two seats, whatever the game calls its players."""


def menu(opponents: Mapping[Game, list[dict[str, Any]]]) -> dict[str, Any]:
    """What a player may choose from. The page opens with the first game, which is the largest.

    An opponent has a `name`, a `word` and a sentence `about` it, and may have `levels`.
    """
    games = sorted(opponents, key=lambda g: (-g.move_count, g.name))
    return {
        "levels": [{"level": level, "word": word} for level, word in LEVELS.items()],
        "games": [_game(game, opponents[game]) for game in games],
    }


def move_name(shown: Position, move: int) -> str:
    """What the page calls a move in a position. A cell has one name, wherever it is played."""
    game = shown.game
    return game.move_name(move) if move < game.guide.layout.cell_count else shown.move_name(move)


def position(shown: Position, side: str) -> dict[str, Any]:
    """A position, explained to the player of one of `SIDES`. Moves and cells go by their names."""
    guide, state, last = shown.game.guide, shown.state, shown.last_move
    you = shown.game.players[SIDES.index(side)]
    return _picture(shown) | {
        "turn": SIDES[shown.seat],
        "outcome": _side(shown.game, shown.outcome),
        "caption": guide.ending(state, you) if shown.outcome else guide.prompt(state, last, you),
        "tally": guide.tally(state),
        "sketch": None if shown.cells else guide.sketch(state),
        "redirects": _redirects(shown),
        "previews": _previews(shown, you),
        "refusals": _refusals(shown, you),
    }


def _game(game: Game, opponents: list[dict[str, Any]]) -> dict[str, Any]:
    guide = game.guide
    (rows, columns), groups = map(list, guide.layout.axes), guide.layout.groups
    rows, columns = rows or [""] * guide.layout.shape[0], columns or [""] * guide.layout.shape[1]
    return {
        "name": game.name,
        "aliases": game.parts.aliases,
        "title": guide.title,
        "layout": {
            "rows": rows,
            "columns": columns,
            "cells": _names(game, range(len(rows) * len(columns))),
            "groups": [_names(game, group) for group in groups],
            "hasOthers": game.move_count > guide.layout.cell_count,
        },
        "lessons": [
            {"text": text, "picture": _picture(game.parse(example))}
            for text, example in guide.lessons
        ],
        "opponents": opponents,
    }


def _picture(shown: Position) -> dict[str, Any]:
    """What it takes to draw a position."""
    game, guide = shown.game, shown.game.guide
    # The page draws a side's mark as a shape, and writes any other mark as it is.
    marks = {".": None, " ": None, "X": _side(game, "x"), "O": _side(game, "o")}
    return {
        "marks": [marks.get(cell, cell) for cell in shown.marks],
        "groups": [_side(game, outcome) for outcome in guide.group_outcomes(shown.state)],
        "legal": [move_name(shown, move) for move in shown.legal_moves()],
        "last": _last_move(shown),
        "lines": [_names(game, ends) for ends in guide.winning_lines(shown.state)],
    }


def _side(game: Game, outcome: str | None) -> str | None:
    """A player's side. Any other outcome stays as it is."""
    return SIDES[game.players.index(outcome)] if outcome in game.players else outcome


def _last_move(shown: Position) -> str | None:
    game, move = shown.game, shown.last_move
    if move is None:
        return None
    is_cell = move < game.guide.layout.cell_count
    return game.move_name(move) if is_cell else game.guide.last_move(shown.state, move)


def _previews(shown: Position, you: str) -> dict[str, Any]:
    game, guide = shown.game, shown.game.guide
    return {
        move_name(shown, move): {"text": preview.text, "cells": _names(game, preview.cells)}
        for move in shown.legal_moves()
        if (preview := guide.preview(shown.state, move, you))
    }


def _redirects(shown: Position) -> dict[str, str]:
    """The cells that stand for a legal move in another cell."""
    game, legal = shown.game, shown.legal_moves()
    meant = (game.guide.redirect(shown.state, cell) for cell in range(game.guide.layout.cell_count))
    return {
        game.move_name(cell): game.move_name(move)
        for cell, move in enumerate(meant)
        if move != cell and move in legal
    }


def _refusals(shown: Position, you: str) -> dict[str, list[str]]:
    """The illegal cells of an unfinished game, by the reason that they share."""
    if shown.outcome:
        return {}
    game, guide, legal = shown.game, shown.game.guide, set(shown.legal_moves())
    cells: dict[str, list[str]] = defaultdict(list)
    for move in range(guide.layout.cell_count):
        if guide.redirect(shown.state, move) not in legal:
            cells[guide.refusal(shown.state, move, you)] += _names(game, [move])
    return cells


def _names(game: Game, moves: Sequence[int]) -> list[str]:
    """A cell that is no move gets a name that no move has."""
    return [game.move_name(move) if move < game.move_count else f"\n{move}" for move in moves]
