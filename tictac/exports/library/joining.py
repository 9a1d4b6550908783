"""Joining files of C into one: the engine's, with their blanks filled in, and a user's rules."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from tictac.engine.c_rules import Table
from tictac.engine.c_source import HEADER, Source

TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|/\*(?s:.*?)\*/|\s+|\w+|.""")
_INCLUDE = re.compile(r"""\s*#\s*include\s*["<](.*?)[">](.*)""")
_DECLARATION = re.compile(
    r"^#define (\w+)|^static [^(=;]*?(\w+)[(\[]|^INLINE .*?(\w+)\(|^}.* (\w+);|^typedef \w+ (\w+)",
    re.MULTILINE,
)


def lines_of(path: Path, seen: set[Path]) -> Iterator[str]:
    """A file of the engine with its includes in place, each once, less what a bot does not need."""
    if (path := path.resolve()) in seen:
        return
    seen.add(path)
    text = re.sub(r"(?s)#ifndef TICTAC_ONE_FILE.*?#endif|#pragma once", "", path.read_text())
    for line in text.splitlines():
        if included := re.fullmatch(r'#include "(.*)"', line):
            yield from lines_of(path.parent / included[1], seen)
        else:
            yield line


def engine_text(paths: Collection[Path]) -> str:
    """Some files as one, in which none of the engine's own functions is exported."""
    seen = {HEADER.resolve()}
    text = "\n".join(line for path in paths for line in lines_of(path, seen))
    return re.sub(r"(?m)^EXPORT ", "static ", text) + "\n"


def filled(template: str, blanks: Mapping[str, object]) -> str:
    """Replaces each `TICTAC_NAME` by its value, in one pass, so that a value stays as it is."""
    return re.sub(r"\bTICTAC_(\w+)", lambda found: str(blanks.get(found[1], found[0])), template)


def clear_of(engine: str, rules: str) -> str:
    """The engine, with an underscore after each of its names that some rules use too."""
    code = "".join(_code(engine))
    own = {name for groups in _DECLARATION.findall(code) for name in groups}
    own.update(re.findall(r"[{,]\s*(\w+)", "".join(re.findall(r"\benum (\{[^}]*)", code))))
    taken = {*_code(rules)}
    names = own.intersection(taken).difference(_code(HEADER.read_text()))
    ending = "_"
    while any(name + ending in taken for name in names):
        ending += "x"
    return TOKEN.sub(lambda found: found[0] + ending * (found[0] in names), engine)


def rules_text(source: Source, prefix: str) -> str:
    """A user's file with its parameters and its own headers. Its macros end where it does."""
    text = "\n".join(_users_lines(source.file, source.files, (), set()))
    macros = dict.fromkeys(re.findall(r"(?m)^\s*#\s*define\s+([A-Za-z]\w*)", text))
    return "\n".join(
        [
            HEADER.read_text(),
            *(f"#define {name} {value}" for name, value in source.defines.items()),
            f"#define main {prefix}_main_of_the_rules  // It is never called.",
            _with_table_in_order(text),
            *(f"\n#undef {name}" for name in (*macros, "main")),
            "",
        ]
    )


def has_long(source: Source) -> bool:
    """Whether some rules use a `long`, whose size differs between machines."""
    code = "".join(_code("\n".join(_users_lines(source.file, source.files, (), set()))))
    code = re.sub(r'"(?:\\.|[^"\\])*"|\blong\s+(long|double)\b', "", code)
    return bool(re.search(r"(?i)\b(?-i:long)\b|\b(0x[\da-f]+|\d+)(u?l|lu)\b", code))


def _users_lines(
    path: Path, files: list[Path], within: tuple[Path, ...], once: set[Path]
) -> Iterator[str]:
    """The lines of a user's file, with their own headers in place. `#pragma once` is obeyed."""
    if (real := path.resolve()) in (*within, *once):
        return
    known = {each.resolve() for each in files}
    for line in path.read_text("utf-8-sig", errors="surrogateescape").split("\n"):
        included = _INCLUDE.match(line)
        if re.match(r"\s*#\s*pragma\s+once", line):
            once.add(real)
        elif included and (path.parent / included[1]).resolve() in known:
            yield from _users_lines(path.parent / included[1], files, (*within, real), once)
            yield included[2]
        else:
            yield included[2] if included and Path(included[1]).name == HEADER.name else line


def _with_table_in_order(text: str) -> str:
    """Makes `rules` private to the file, and lists its members in the order that C++ wants."""
    found = re.search(r"(?m)^(?:static )?const Rules rules = \{", text)
    if not found:
        return text
    members, depth = [""], 0
    for token in TOKEN.finditer(text, found.end()):
        depth += (token[0] in "{(") - (token[0] in "})")
        if depth < 0:
            break
        if depth == 0 and token[0] == ",":
            members.append("")
        elif not token[0].startswith(("//", "/*")):
            members[-1] += token[0]
    members = [member.strip() for member in members if member.strip()]
    order = [f".{name}" for name, *_ in Table._fields_]
    names = [member.partition("=")[0].strip() for member in members]
    body = text[found.end() : token.start()]
    if set(names) <= set(order) and not re.search(r"(?m)^\s*#", body):
        pairs = sorted(zip(map(order.index, names), members, strict=True), key=lambda pair: pair[0])
        body = "".join(f"\n    {member}," for _, member in pairs) + "\n"
    return f"{text[: found.start()]}static const Rules rules = {{{body}{text[token.start() :]}"


def _code(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if not token.startswith(("//", "/*"))]
