"""A bot in one C file, for CodinGame: the engine's own source, made small, and the weights."""

import json
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tictac.engine.build import PACKAGE
from tictac.engine.kernel import kernel_of
from tictac.exports.library.joining import TOKEN, lines_of
from tictac.exports.source import Source
from tictac.support.errors import ModelError

MAX_CHARACTERS = 100_000
_FIRST_CHARACTER, _CHARACTER_BITS = 0x4E00, 15  # as in packed_weights.c
_WEIGHT_BITS = range(14, 9, -1)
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
    """The contents of the bot's file, by its ending. The weights get as many bits as fit."""
    tensors = kernel_of(source.game).tensors(source.weights)
    code = _abbreviate(_shrink(lines_of(PACKAGE / "games" / str(source.game.parts.bot), set())))
    for bits in _WEIGHT_BITS:
        table, packed = _pack(tensors, bits)
        text = code.replace("TICTAC_BITS", str(bits)).replace("TICTAC_TENSORS", table)
        text = text.replace("TICTAC_WEIGHTS", packed)
        text = _PREAMBLE.format(name=json.dumps(source.name)) + text
        if (length := len(text.encode("utf-16-le")) // 2) <= MAX_CHARACTERS:
            return {".c": text.encode()}
    raise ModelError(
        f"the bot has {length:,} characters, and CodinGame takes {MAX_CHARACTERS:,}. "
        "Train a network of less width."
    )


def _pack(tensors: list[np.ndarray], bits: int) -> tuple[str, str]:
    """The size and the step of each tensor, and a string that holds the bits of all the weights."""
    zero, table, numbers = 2 ** (bits - 1), [], []
    for tensor in tensors:
        step = 1.0 if tensor.dtype.kind == "i" else float(np.abs(tensor).max()) / (zero - 1) or 1.0
        table.append(f"{{{len(tensor)},{step:.9e}}}")
        numbers.append(np.rint(tensor / step).astype(int) + zero)
    stream = (np.concatenate(numbers)[:, None] >> np.arange(bits) & 1).ravel()
    stream = np.pad(stream, (0, -len(stream) % _CHARACTER_BITS)).reshape(-1, _CHARACTER_BITS)
    characters = "".join(map(chr, _FIRST_CHARACTER + stream @ 2 ** np.arange(_CHARACTER_BITS)))
    starts = range(0, len(characters), _CHARACTERS_PER_LINE)
    lines = (f'"{characters[start : start + _CHARACTERS_PER_LINE]}"' for start in starts)
    return ",".join(table), "\n".join(lines)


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
