"""A bot in one C file, for CodinGame: the engine's own source, made small, and the weights."""

import json
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tictac.engine.build import PACKAGE
from tictac.engine.kernel import Weights, kernel_of
from tictac.exports.library.joining import TOKEN, lines_of
from tictac.exports.source import Source
from tictac.support.errors import ModelError

MAX_CHARACTERS = 100_000
_FIRST_CHARACTER, _ZERO = 0x4E00, 2**13  # as in packed_weights.c
_CHARACTERS_PER_LINE = 2000

# The site gives the compiler no flags, so the file asks for them itself.
_PREAMBLE = """\
// A bot for CodinGame, which tictac made of the model {name}
// Build it with `gcc bot.c -lm`. The source that it was made of is in tictac, with its comments.
#pragma GCC optimize("O3,inline,omit-frame-pointer,fp-contract=off")
#if defined(__x86_64__)
#pragma GCC target("avx2,fma,bmi,bmi2,popcnt")
#endif
"""


def make(source: Source) -> dict[str, bytes]:
    """The contents of the bot's file, by its ending."""
    tensors, packed = _pack(source.weights, list(kernel_of(source.game).weight_shapes))
    code = _abbreviate(_shrink(lines_of(PACKAGE / "games" / str(source.game.parts.bot), set())))
    code = code.replace("TICTAC_TENSORS", tensors).replace("TICTAC_WEIGHTS", packed)
    text = _PREAMBLE.format(name=json.dumps(source.name)) + code
    if (length := len(text.encode("utf-16-le")) // 2) > MAX_CHARACTERS:
        raise ModelError(
            f"the bot has {length:,} characters, and CodinGame takes {MAX_CHARACTERS:,}."
        )
    return {".c": text.encode()}


def _pack(weights: Weights, names: list[str]) -> tuple[str, str]:
    """The size and the step of each tensor, and a string with a character for each weight."""
    tensors, characters = [], ""
    for name in names:
        step = float(np.abs(weights[name]).max()) / (_ZERO - 1) or 1.0
        numbers = np.rint(weights[name].ravel() / step).astype(int) + _ZERO + _FIRST_CHARACTER
        tensors.append(f"{{{len(numbers)},{step:.9e}}}")
        characters += "".join(map(chr, numbers))
    starts = range(0, len(characters), _CHARACTERS_PER_LINE)
    lines = (f'"{characters[start : start + _CHARACTERS_PER_LINE]}"' for start in starts)
    return ",".join(tensors), "\n".join(lines)


def _shrink(lines: Iterator[str]) -> str:
    """Drops the comments, and the spaces that part no words. A directive keeps its own line."""
    code = ""
    for line in lines:
        tokens = [each for each in TOKEN.findall(line) if not each.startswith("//")]
        if line.startswith("#"):
            code += "\n" * (not code.endswith("\n")) + "".join(tokens).rstrip() + "\n"
            continue
        is_apart = True
        for token in tokens:
            if not token.isspace():
                would_fuse = re.fullmatch(r"\w\w|\+\+|--|&&|/\*", code[-1:] + token[0])
                code += " " * bool(is_apart and would_fuse) + token
            is_apart = token.isspace()
        code += "\n" * (line == "}")
    return code


def _abbreviate(code: str) -> str:
    """Defines a short macro for each word that is long and frequent enough to repay one."""
    lines = [[line] if line.startswith("#") else TOKEN.findall(line) for line in code.split("\n")]
    counts = Counter(word for line in lines for word in line if word.isidentifier())
    words = [word for word, count in counts.most_common() if count * (len(word) - 3) > 40]
    macros = {word: f"Q{np.base_repr(number, 36)}" for number, word in enumerate(words)}
    definitions = [f"#define {macro} {word}" for word, macro in macros.items()]
    shortened = ("".join(macros.get(word, word) for word in line) for line in lines)
    return "\n".join([*definitions, *shortened])
