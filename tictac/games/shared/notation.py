"""Reading positions and games from text: generous where the meaning is certain."""

import re
from functools import cache

from tictac.errors import MoveError, PositionError, quoted
from tictac.games import drawing
from tictac.core.game import Game, Position

MAX_BYTES = 64 * 1024
SEPARATOR = "[/|, \t\n\r\f\v\u00a0\u2009\u202f\u3000]"
START = f"{SEPARATOR}*[Ss][Tt][Aa][Rr][Tt]{SEPARATOR}*"
_CELL_LETTERS = "XxOo._Bb-"
_TO_CELLS = str.maketrans(_CELL_LETTERS, "XXOO.....")
_MOVES_WORD = re.compile(r"\bmoves\b:?", re.IGNORECASE)
_MOVE_NUMBER = re.compile(r"^[0-9]+\.+")


@cache
def grammar(game: Game) -> str:
    """The regular expression of cells, player and board. Python and RE2 read it alike."""
    cell, gap, count = f"[{_CELL_LETTERS}]", f"{SEPARATOR}+", game.cell_count
    groupings = [
        f"(?:{cell}{{{size}}}{gap}){{{count // size - 1}}}{cell}{{{size}}}"
        for size in _group_sizes(game)
    ]
    board = f"(?:{gap}[1-9-])?" if game.side > 3 else ""
    return f"{SEPARATOR}*(?:{'|'.join(groupings)})(?:{gap}[XxOo]{board})?{SEPARATOR}*"


def parse_game(game: Game, text: str) -> list[Position]:
    """Every position that a text passes through: where it starts, then one after each move."""
    if not isinstance(text, str):
        raise PositionError(f"a position is given as text, not as {quoted(text)}.")
    try:
        if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
            raise PositionError("it is longer than 64 KB")
        start, moves = _split(game, text)
    except PositionError as error:
        stop = "" if str(error).endswith("?") else "."
        raise PositionError(f"{quoted(text)} is no {game} position: {error}{stop}") from None
    positions = [start]
    for number, name in enumerate(moves, start=1):
        try:
            positions.append(positions[-1].play(name))
        except MoveError as error:
            raise MoveError(f"at move {number}, {error}") from None
    return positions


def last_move(before: Position, after: Position) -> int:
    """The move that leads from one position to the next."""
    return next(move for move, cell in enumerate(before.cells) if cell != after.cells[move])


def _split(game: Game, text: str) -> tuple[Position, list[str]]:
    """A text's starting position and its moves."""
    setup, *moves = _MOVES_WORD.split(text, maxsplit=1)
    words = _words(drawing.read_back(setup) if drawing.is_drawing(setup) else setup)
    if moves:
        return _read_fields(game, words or ["start"]), _move_names(_words(moves[0]))
    if words and re.fullmatch("[a-z][0-9]+|1\\.([a-z][0-9]+)?", words[0].lower()):
        return game.start(), _move_names(words)
    return _read_fields(game, words), []


def _words(text: str) -> list[str]:
    return [word for word in re.split(SEPARATOR, text) if word]


def _move_names(words: list[str]) -> list[str]:
    return [name for word in words if (name := _MOVE_NUMBER.sub("", word))]


def _read_fields(game: Game, words: list[str]) -> Position:
    """The position that `start`, or cells, player and board, describe."""
    text = " ".join(words)
    if re.fullmatch(START, text):
        return game.start()
    if not re.fullmatch(grammar(game), text):
        raise PositionError(_diagnose(game, words))
    letters, count = "".join(words), game.cell_count
    turn, board = letters[count : count + 1].lower(), letters[count + 1 :]
    return game._set_up(letters[:count].translate(_TO_CELLS), turn or None, board or None)


def _group_sizes(game: Game) -> list[int]:
    return [size for size in (1, 3, 9, 81) if size <= game.cell_count]


def _diagnose(game: Game, words: list[str]) -> str:
    """Why some words do not fit the grammar."""
    if not words:
        return "it is empty"
    size, count = len(words[0]), game.cell_count
    has_board = game.side > 3 and len(words) > 2 and words[-2].lower() in ("x", "o")
    if has_board and not re.fullmatch("[1-9-]", words[-1]) and len(words[-1]) != size:
        return f"the board to play in is 1-9 or -, not {quoted(words[-1])}"
    groups = words[: -(-count // size)]
    if re.fullmatch("[-0-9]*[1-9][-0-9]*", "".join(groups)):
        return "its cells are digits, which do not say who is X; write X, O and dots"
    for letter in "".join(words[:-1] if has_board else groups):
        if letter == "0":
            return "it has a zero; did you mean O?"
        if letter in "\u2013\u2014\u2026":
            return f"AutoCorrect has made {letter!r} of some cells; write a dot for each empty one"
        if letter not in _CELL_LETTERS:
            return f"{letter!r} is no cell; write X, O or a dot"
    if size not in _group_sizes(game):
        sizes = ", ".join(map(str, _group_sizes(game)))
        return f"the first group has {size} cells; write {count} cells in equal groups of {sizes}"
    for number, group in enumerate(groups, start=1):
        if len(group) != size:
            return f"group {number} has {len(group)} cells, where the first has {size}"
    if len(groups) * size < count:
        return f"it has {len(groups) * size} cells, not {count}"
    rest = " ".join(words[len(groups) :])
    if rest.startswith("0"):
        return "the player is a zero; did you mean O?"
    wanted = "the player (x or o)" + (" and the board (1-9 or -)" if game.side > 3 else "")
    return f"after {count} cells comes {wanted}, not {quoted(rest)}"
