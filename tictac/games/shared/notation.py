"""A board of marks as text. Reading is generous where the meaning is certain."""

import random
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tictac.core.drawing import draw_board
from tictac.core.notation import Notation, Setup
from tictac.games.shared.marks import MarkRules
from tictac.support.errors import PositionError, quoted

SEPARATOR = "[/|, \t\n\r\f\v\u00a0\u2009\u202f\u3000]"
START = f"{SEPARATOR}*[Ss][Tt][Aa][Rr][Tt]{SEPARATOR}*"
PLAYABLE = "*"
TO_PLAY = re.compile(r"\b([XO]) to play")

_CELL_LETTERS = "XxOo._Bb-"
_TO_CELLS = str.maketrans(_CELL_LETTERS, "XXOO.....")
_MOVES_WORD = re.compile(r"\bmoves\b:?", re.IGNORECASE)
_MOVE_NUMBER = re.compile(r"^[0-9]{1,3}\.+(?![0-9])")
_DRAWN_ROW = re.compile(r"^[ \t]*[1-9][0-9]? \|(.*)\|", re.MULTILINE)
_RETRACE_ATTEMPTS, _STEPS_PER_ATTEMPT = 200, 400


class MarkNotation(Notation):
    """A position is its rows, and then the player to move. A game may add one more letter."""

    rules: MarkRules
    details = ""
    """The letters that may follow the player."""
    detail_name = ""

    @property
    def group_sizes(self) -> list[int]:
        """How many cells may be written together."""
        return sorted({1, self.rules.columns, self.rules.move_count})

    @cached_property
    def grammar(self) -> str:
        """The regular expression of cells, player and detail. Python and RE2 read it alike."""
        cell, gap, count = f"[{_CELL_LETTERS}]", f"{SEPARATOR}+", self.rules.move_count
        groupings = [
            f"(?:{cell}{{{size}}}{gap}){{{count // size - 1}}}{cell}{{{size}}}"
            for size in self.group_sizes
        ]
        detail = f"(?:{gap}[{self.details}])?" if self.details else ""
        return f"{SEPARATOR}*(?:{'|'.join(groupings)})(?:{gap}[XxOo]{detail})?{SEPARATOR}*"

    def write(self, state: Any, history: Sequence[int] | None) -> str:
        return f"{'/'.join(self.rules.board(state))} {state.turn}"

    def read(self, text: str) -> Setup:
        setup, *moves = _MOVES_WORD.split(text, maxsplit=1)
        is_drawing = "+-------" in setup and _DRAWN_ROW.search(setup)
        words = _words(self.read_drawing(setup) if is_drawing else setup)
        if moves:
            return self._set_up(words or ["start"], self.move_names(_words(moves[0])))
        if words and not re.fullmatch(self.grammar, " ".join(words)) and self.begins_moves(words):
            return self._set_up(["start"], self.move_names(words))
        return self._set_up(words, [])

    def begins_moves(self, words: list[str]) -> bool:
        """Whether some words are meant as a list of moves."""
        return bool(re.fullmatch(r"[a-z][0-9]+|1\.([a-z][0-9]*)?", words[0].lower()))

    def move_names(self, words: list[str]) -> list[str]:
        """The moves in a list, which may be numbered."""
        return [name for word in words if (name := _MOVE_NUMBER.sub("", word))] or words

    def read_drawing(self, text: str) -> str:
        """A drawn board in notation, unchecked."""
        rows = [
            re.sub(r"[][| ]", "", row).replace(PLAYABLE, ".") for row in _DRAWN_ROW.findall(text)
        ]
        to_play = TO_PLAY.search(text)
        return f"{'/'.join(rows)} {to_play[1] if to_play else ''}"

    def draw(self, state: Any, history: Sequence[int] | None) -> list[str]:
        return draw_board(self.guide.layout, state.cells, (history or ())[-1:])

    def read_move(self, state: Any, text: str) -> int:
        return self.move_index(text)

    def objection(self, state: Any, move: int) -> str:
        return f"{state.cells[move]} is already there"

    def typing_help(self) -> str:
        return "A move is a column letter and a row number, such as b2."

    def retrace(self, state: Any) -> tuple[int, ...]:
        """Finds a game by depth-first search. It restarts often, as an early slip shows late."""
        rules, rng = self.rules, random.Random(0)
        is_even = state.cells.count("X") == state.cells.count("O")
        first = (
            state.turn if is_even else max("xo", key=lambda each: state.cells.count(each.upper()))
        )
        start = rules.set_up("." * rules.move_count, first, None)
        for _ in range(_RETRACE_ATTEMPTS):
            stack: list[tuple[Any, tuple[int, ...]]] = [(start, ())]
            for _ in range(_STEPS_PER_ATTEMPT):
                if not stack:
                    break
                current, history = stack.pop()
                if current == state:
                    return history
                legal = [] if current.outcome else rules.legal_moves(current)
                moves = [move for move in legal if state.cells[move] == current.turn.upper()]
                rng.shuffle(moves)
                stack += [(rules.play(current, move), (*history, move)) for move in moves]
        raise PositionError(
            f"found no game that leads to {self.write(state, None)}; give its moves instead."
        )

    def _set_up(self, words: list[str], moves: list[str]) -> Setup:
        """Reads `start`, or cells, player and detail."""
        text, count = " ".join(words), self.rules.move_count
        if re.fullmatch(START, text):
            return Setup(self.rules.start(), 0, moves)
        if not re.fullmatch(self.grammar, text):
            raise PositionError(self._diagnose(words))
        letters = "".join(words)
        cells = letters[:count].translate(_TO_CELLS)
        turn, detail = letters[count : count + 1], letters[count + 1 :]
        state = self.rules.set_up(cells, turn.lower() or None, detail or None)
        return Setup(state, count - cells.count("."), moves)

    def _diagnose(self, words: list[str]) -> str:
        """Why some words do not fit the grammar."""
        if not words:
            return "it is empty"
        size, count = len(words[0]), self.rules.move_count
        has_detail = self.details and len(words) > 2 and words[-2].lower() in ("x", "o")
        if (
            has_detail
            and not re.fullmatch(f"[{self.details}]", words[-1])
            and len(words[-1]) != size
        ):
            return f"the player is followed by {self.detail_name}, not {quoted(words[-1])}"
        groups = words[: -(-count // size)]
        if fault := _bad_letter("".join(words[:-1] if has_detail else groups)):
            return fault
        if size not in self.group_sizes:
            sizes = ", ".join(map(str, self.group_sizes))
            return (
                f"the first group has {size} cells; write {count} cells in equal groups of {sizes}"
            )
        for number, group in enumerate(groups, start=1):
            if len(group) != size:
                return f"group {number} has {len(group)} cells, where the first has {size}"
        if len(groups) * size < count:
            return f"it has {len(groups) * size} cells, not {count}"
        rest = " ".join(words[len(groups) :])
        if rest.startswith("0"):
            return "the player is a zero; did you mean O?"
        wanted = " and ".join(filter(None, ["the player (x or o)", self.detail_name]))
        return f"after {count} cells comes {wanted}, not {quoted(rest)}"


def _words(text: str) -> list[str]:
    return [word for word in re.split(SEPARATOR, text) if word]


def _bad_letter(cells: str) -> str | None:
    if re.fullmatch("[-0]*[1-9][-0-9]*", cells):
        return "its cells are digits, which do not say who is X; write X, O and dots"
    if re.fullmatch(r"[0-9][0-9.]*([Ee]\+?)?[0-9]+", cells):
        return "a spreadsheet has made a number of it; format its column as text, and type it again"
    for letter in cells:
        if letter == "0":
            return "it has a zero; did you mean O?"
        if letter in "\u2013\u2014\u2026":
            return f"AutoCorrect has made {letter!r} of some cells; write a dot for each empty one"
        if letter not in _CELL_LETTERS:
            return f"{letter!r} is no cell; write X, O or a dot"
    return None
