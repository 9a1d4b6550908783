"""The data that the page draws, as page/server.js describes it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

from tictac.core.dynamics import Returns
from tictac.core.game import Game, Position
from tictac.core.looks import COLOURS, colours_of, sampled_moves
from tictac.core.rules import titled
from tictac.core.scoring import LEVELS
from tictac.core.searcher import Analysis
from tictac.core.survey import scale_of

PAGE = Path(__file__).with_name("page")
KERNEL_NODES = 500_000
"""How far the engine looks for a hint or a review. A clock would make each answer differ."""
_MOST_FIXED_BUTTONS = 24


def menu(opponents: Mapping[Game, list[dict[str, Any]]]) -> dict[str, Any]:
    """What a player may choose from. The page opens with the first game, which is the largest.

    An opponent has a `name`, a `word` and a sentence `about` it, and may have `levels`.
    """
    games = sorted(opponents, key=lambda g: (-g.move_count, g.name))
    return {
        "levels": [{"level": level, "word": word} for level, word in LEVELS.items()],
        "games": [_game(game) | {"opponents": opponents[game]} for game in games],
    }


def replay(game: Game, names: list[str]) -> list[Position]:
    """The start, and the position after each move. It reuses the positions of its last call."""
    seen, known = game.findings.get(replay, ([], [game.start()]))
    same = sum(takewhile(bool, map(str.__eq__, seen, names)))
    line = [*known[:same], *accumulate(names[same:], Position.play, initial=known[same])]
    game.findings[replay] = names, line
    return line


def positions(line: Sequence[Position], you: int | None, first: int = 0) -> list[dict[str, Any]]:
    """A game's positions from the `first` on, explained to the player in the seat `you`."""
    player = "" if you is None else line[0].game.players[you]
    pairs = list(zip([None, *line], line, strict=False))[first:]
    return [_picture(shown, before) | _explanation(shown, player) for before, shown in pairs]


def analysis(
    found: Analysis, verdicts: Mapping[int, str | None], is_sampled: bool
) -> dict[str, Any]:
    """The best move, and what each move scores and costs."""
    name, best = found.position.move_name, max(found.scores.values(), default=0)
    return {
        "best": name(found.move),
        "value": found.value,
        "values": found.values,
        "moves": {
            name(move): {"score": score, "cost": best - score, "verdict": verdicts[move]}
            for move, score in found.scores.items()
        },
        "sampled": is_sampled,
    }


def luck(shown: Position, by_roll: Mapping[int, Returns], is_sampled: bool) -> dict[str, Any]:
    """How far each roll takes its player above the average roll, given the values after each."""
    chances, seats = shown.chances() or {}, range(len(shown.game.players) if by_roll else 0)
    mean = [sum(chances[roll] * each[seat] for roll, each in by_roll.items()) for seat in seats]
    moves = {
        shown.move_name(roll): {"luck": each[shown.seat] - mean[shown.seat]}
        for roll, each in by_roll.items()
    }
    return {"values": mean or None, "moves": moves, "sampled": is_sampled}


def _game(game: Game) -> dict[str, Any]:
    guide, layout = game.guide, game.guide.layout
    players = zip(game.players, guide.sides, colours_of(guide.sides), strict=True)
    lessons = []
    for number, (text, example) in enumerate(guide.lessons):
        *earlier, shown = [None, *game.parse_all(example)]
        assert shown
        is_drawn = layout.cell_count and (shown.plies or not number)
        lessons.append({"text": text, "picture": is_drawn and _picture(shown, earlier[-1])})
    return {
        "name": game.name,
        "aliases": game.parts.aliases,
        "title": titled(guide.title),
        "players": [
            {"name": name, "label": titled(side), "colour": colour, "paint": COLOURS[colour]}
            for name, side, colour in players
        ],
        "hasChance": game.has_chance,
        "scale": scale_of(game) if game.has_returns else None,
        "layout": _layout(game) if layout.cell_count else None,
        "lessons": lessons,
        **_controls(game),
    }


def _layout(game: Game) -> dict[str, Any]:
    layout = game.guide.layout
    return asdict(layout) | {
        "gaps": sorted(layout.gaps),
        "isGrid": layout.is_grid,
        "centres": layout.centres,
        "frame": layout.frame,
        "labels": layout.labels,
        "start": game.start().marks,
    }


def _controls(game: Game) -> dict[str, Any]:
    """The buttons that keep their places, and whether a move may take several picks."""
    looks, buttons, has_steps = game.guide.looks, set[tuple[int, str]](), False
    if looks.has_picks or game.move_count > looks.cell_moves:
        for state, move in sampled_moves(game.rules):
            cells = looks.move_cells(state, move)
            has_steps |= len(cells) > 1
            if not cells and len(buttons) <= _MOST_FIXED_BUTTONS:
                buttons.add((move, game.notation.name(state, move)))
    names = list(dict.fromkeys(name for _, name in sorted(buttons)))
    return {"buttons": names * (len(buttons) <= _MOST_FIXED_BUTTONS), "hasSteps": has_steps}


def _picture(shown: Position, before: Position | None) -> dict[str, Any]:
    """What the rules say of a position, and what it takes to draw it."""
    game, guide, state, last = shown.game, shown.game.guide, shown.state, shown.last_move
    chances = shown.chances() or {}
    rolls = [{"name": shown.move_name(roll), "chance": odds} for roll, odds in chances.items()]
    groups = [_seat(game, each) for each in guide.group_outcomes(state)]
    return {
        "marks": shown.marks,
        "turn": shown.seat,
        "outcome": _seat(game, shown.outcome),
        "last": None if before is None or last is None else _move(before, last),
        "moves": [] if rolls else [_move(shown, move) for move in shown.legal_moves()],
    } | _given(
        rolls=rolls,
        returns=game.has_returns and shown.returns,
        caption=shown.ask(guide.tally),
        groups=len(groups) > 1 and groups,
        lines=guide.winning_lines(state),
    )


def _explanation(shown: Position, you: str) -> dict[str, Any]:
    """What a game's guide says of a position: its prompt, previews and refusals."""
    guide, state, legal = shown.game.guide, shown.state, set(shown.legal_moves())
    sketch = not guide.layout.cell_count and guide.sketch(state)
    if shown.is_cut_off:
        return _given(sketch=sketch, prompt=f"The game has lasted {shown.plies:,} moves.")
    if shown.outcome:
        return _given(sketch=sketch, prompt=guide.ending(state, you))
    redirects, previews, refusals = {}, {}, defaultdict(list)
    for cell in range(guide.layout.cell_count):
        if (meant := guide.redirect(state, cell)) not in legal:
            refusals[guide.refusal(state, cell, you)].append(cell)
        elif meant != cell:
            redirects[cell] = meant
        elif preview := guide.preview(state, cell, you):
            previews[cell] = preview._asdict()
    return _given(
        sketch=sketch,
        prompt=guide.prompt(state, shown.last_move, you),
        redirects=redirects,
        previews=previews,
        refusals={reason: cells for reason, cells in refusals.items() if reason},
    )


def _move(shown: Position, move: int) -> dict[str, Any]:
    return {"name": shown.move_name(move), "cells": shown.move_cells(move)}


def _seat(game: Game, outcome: str | None) -> int | str | None:
    """A player's seat. Any other outcome stays as it is."""
    return game.players.index(outcome) if outcome in game.players else outcome


def _given(**optional: Any) -> dict[str, Any]:
    return {key: value for key, value in optional.items() if value}
