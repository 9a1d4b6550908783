"""The C of a bot: a game's rules, a network, the search and the levels."""

import logging
import math
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tictac.core import scoring
from tictac.core.enumeration import enumerate_from
from tictac.core.game import Game
from tictac.core.survey import scale_of, temperatures_of
from tictac.engine import build
from tictac.engine.c_rules import CRules
from tictac.engine.c_source import literal
from tictac.engine.kernel import kernel_of
from tictac.engine.tree import Tuning
from tictac.exports.library import joining
from tictac.exports.source import Source
from tictac.search import forest
from tictac.support.errors import ModelError, RulesError, quoted

C_FOLDER = Path(__file__).with_name("c")
PREFIX = "tictac_bot"
"""The prefix of the public names in the C templates."""

_WASM = ["-target", "wasm32-wasi", "-msimd128", "-mbulk-memory", "-mexec-model=reactor", "-s"]
_WASM += ["-Wl,--export-dynamic", f"-Wl,-z,stack-size={2**23}"]

Blanks = dict[str, object]

_log = logging.getLogger(__name__)


def objection(source: Source) -> str | None:
    """Why a model cannot be made into a bot in C, or None if it can."""
    game = source.game
    if source.is_pattern or game.parts.is_solved:
        return None
    if not (game.is_built_in or isinstance(game.rules, CRules)):
        kind = "Python" if is_in_python(game) else "OpenSpiel"
        return f"its rules are in {kind}, and only a port to C, given as c:FILE.c, can go with it"
    return objection_to_network(source)


def is_in_python(game: Game) -> bool:
    """Whether the rules are a user's own, and in Python."""
    return game.text.startswith("py:")


def objection_to_network(source: Source) -> str | None:
    """Why the engine cannot run a network that is no pattern network, if it cannot."""
    from tictac.networks.lowering import CannotLower, lowered

    game = source.game
    layers = [each for each in source.network.layers if each.weights] or [source.network]
    if game.is_built_in:
        layer = f"{quoted(layers[0].name)}, a {type(layers[0]).__name__}"
        return f"the engine of {game} runs only the pattern network, and not {layer}"
    if source.output.is_per_move:
        return f"the search in C needs only a value, and {quoted(layers[-1].name)} scores moves"
    try:
        lowered(source.network)
    except CannotLower as error:
        return str(error)
    return None


def header(source: Source, prefix: str = PREFIX) -> str:
    """The text of the library's header."""
    game = source.game
    rows, columns = game.guide.looks.shape
    blanks: Blanks = {
        "GAME": literal(game.name),
        "SEATS": ", ".join(map(literal, game.players)),
        "PLAYERS": len(game.players),
        "MOVE_COUNT": game.move_count,
        "ROWS": rows,
        "COLUMNS": columns,
    }
    return joining.filled(renamed((C_FOLDER / f"{PREFIX}.h").read_text(), prefix), blanks)


def code(source: Source, heading: str, prefix: str = PREFIX, *more: Path) -> str:
    """The text of the one C file. `heading` brings the header in, and `more` files may follow."""
    game, rules = source.game, ""
    if isinstance(game.rules, CRules):
        rules = joining.rules_text(game.rules.source, prefix)
        if joining.has_long(game.rules.source):
            _log.warning(
                "The rules use `long` or `UL`, which has only 32 bits in a browser and on Windows. "
                "If they need 64, write `int64_t` and `ULL`, and export again."
            )
        files, blanks = [C_FOLDER / "with_rules.c"], _for_rules(source, game.rules)
    else:
        assert game.parts.script
        kernel = build.kernels()[game.parts.script[1]["kernel"]]
        files, blanks = [kernel, C_FOLDER / "with_kernel.c"], _for_kernel(source)
    engine = renamed(joining.engine_text([*files, C_FOLDER / "bot.c", *more]), prefix)
    engine = joining.filled(joining.clear_of(engine, rules), blanks | _for_any(source))
    preamble = renamed((C_FOLDER / "preamble.c").read_text(), prefix)
    return "\n".join([preamble, heading, rules, engine])


def renamed(template: str, prefix: str) -> str:
    """Each export has a prefix of its own, so that one program can hold several."""
    return template.replace(PREFIX.upper(), prefix.upper()).replace(PREFIX, prefix)


def levels(game: Game, scale: float = 1) -> list[tuple[float, ...]]:
    """The five levels, each with the fields of a `Level` in levels.c."""
    margin = scoring.TIE if game.has_chance else scoring.OPENING_MARGIN * scale
    pairs = zip((*temperatures_of(game), 0), scoring.LEVEL_DEPTHS.values(), strict=True)
    return [(heat * scale, depth or 0, scoring.OPENING_PLIES, margin) for heat, depth in pairs]


def separators(game: Game) -> tuple[str, str]:
    """What is written between two names, and the letters that part them when a text is read."""
    names = game.notation.names
    if (separator := game.notation.separator(names)) != " ":
        return separator, separator.strip() or "\n"
    return separator, " \t\n\v\f\r" + "," * ("," not in "".join(names))


def webassembly(source: Source) -> bytes:
    """The bot of a game in C, for a site."""
    rules: Any = source.game.rules
    heading = f'#define {PREFIX.upper()}_API __attribute__((visibility("default")))\n'
    heading += f"enum {{ {PREFIX.upper()}_CELL_MOVES = {source.game.guide.looks.cell_moves} }};\n"
    text = code(source, heading + header(source), PREFIX, C_FOLDER / "for_scripts.c")
    try:
        return rules.source.made_of(text, f"{PREFIX}.c", _WASM)
    except RulesError as error:
        raise ModelError(f"{rules.source.file.name} cannot run in a browser: {error}") from None


def _for_any(source: Source) -> Blanks:
    game = source.game
    scale = scale_of(game) if source.output.has_value else 1
    separator, letters = separators(game)
    return {
        "SEPARATOR": literal(separator),
        "PARTING_LETTERS": literal(letters),
        "HAS_RETURNS": int(game.has_returns),
        "LEVELS": _listed(f"{{{', '.join(map(_number, each))}}}" for each in levels(game, scale)),
    }


def _for_rules(source: Source, rules: CRules) -> Blanks:
    evaluator: Any = source.evaluator
    settings = forest.host_settings(evaluator).items()
    return {
        "WORDS": _words(evaluator.predict.program),
        "HAS_PREPARE": int(bool(rules.table.prepare)),
        "LONGEST_GAME": rules.max_plies,
        "TUNING": ", ".join(map(_number, np.array(Tuning.of(source.game), np.float32))),
        "SET_SEARCH": ";\n    ".join(
            f"host->{name} = {_number(value)}" for name, value in settings
        ),
        "SEED_OF_SAMPLES": f"{forest.new_seed()}u",
    }


def _for_kernel(source: Source) -> Blanks:
    game: Any = source.game
    details = game.notation.details.replace("1-9", "123456789")
    wanted = filter(None, ["the player (x or o)", game.notation.detail_name])
    weights = kernel_of(game).flatten(source.weights) if source.is_pattern else _table(source)
    return {
        "WORDS": _words(weights),
        "HAS_TABLE": int(not source.is_pattern),
        "PARAMETERS": ", ".join(f"{each:d}" for each in game.parts.script[1]["parameters"]),
        "NAMES": _listed(map(literal, game.notation.names)),
        "DETAILS": literal(details),
        "AFTER_CELLS": literal(" and ".join(wanted)),
        "MAY_O_START": int(bool(game.parts.other_starts)),
    }


def _table(source: Source) -> np.ndarray:
    """The rows that `look_up` in with_kernel.c reads."""
    positions = enumerate_from(source.game.start()).positions
    rows = np.zeros((len(positions), 1 + source.game.move_count), np.float32)
    for row, position, scores in zip(
        rows, positions, source.evaluator.scores(positions), strict=True
    ):
        digits = str.maketrans(".XO", "012" if position.seat == 0 else "021")
        row.view(np.uint32)[0] = int(position.cells.translate(digits), 3)
        row[1:][list(scores)] = list(scores.values())
    return rows


def _words(array: np.ndarray) -> str:
    words = np.ascontiguousarray(array).view(np.uint32).ravel().tolist()
    lines = (words[at : at + 8] for at in range(0, len(words), 8))
    texts = ("".join(f"{word:#x}," if word else "0," for word in line) for line in lines)
    return "".join(f"\n    {text}" for text in texts) + "\n"


def _listed(items: Iterable[str]) -> str:
    return textwrap.fill(
        ", ".join(items), 96, initial_indent="\n" + " " * 8, subsequent_indent=" " * 8
    )


def _number(value: Any) -> str:
    if math.isinf(value):
        return f"{'-' * bool(value < 0)}__builtin_inff()"
    return f"{value!s}f" if isinstance(value, np.float32) else str(value)
