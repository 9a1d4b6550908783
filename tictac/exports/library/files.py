"""`--format c`: a header, one C file, and an example that tests them."""

import logging
import re

from tictac.core.game import Position
from tictac.core.searcher import Limits
from tictac.core.survey import scale_of, survey
from tictac.engine.c_rules import CRules
from tictac.engine.c_source import Source as CSource
from tictac.engine.c_source import literal
from tictac.engine.kernel import kernel_of
from tictac.engine.searcher import EngineSearcher
from tictac.exports.library import bot, joining
from tictac.exports.source import Source
from tictac.support.errors import ModelError, RulesError, printable

_CASES, _LONGEST_CASE = 5, 200
_TOLERANCE = 0.002

_log = logging.getLogger(__name__)


def make(source: Source) -> dict[str, bytes]:
    """The three files, which are named after the model."""
    words = "_".join(re.findall("[a-z0-9]+", source.name.lower()))
    prefix = f"{words}_bot" if words[:1].isalpha() else f"game_{words}_bot".replace("__", "_")
    header, heading = bot.header(source, prefix), f'#include "{prefix}.h"\n'
    code = bot.code(source, heading, prefix)
    if isinstance(rules := source.game.rules, CRules):
        _check(rules.source, code.replace(heading, header, 1), f"{prefix}.c")
    files = {".h": header, ".c": code, "_example.c": _example(source, prefix)}
    return {prefix + end: text.encode(errors="surrogateescape") for end, text in files.items()}


def _check(rules: CSource, code: str, name: str) -> None:
    """Refuses rules that do not compile beside the engine, and warns if they are not valid C++."""
    try:
        rules.made_of(code, name, ["-c", "-O0"])
    except RulesError as error:
        raise ModelError(
            f"{rules.file.name} cannot share a file with the engine: {error}"
        ) from None
    try:
        rules.made_of(code, f"{name}pp", ["-c", "-O0", "-std=gnu++17"])
    except RulesError as error:
        _log.warning(
            f"Build {name} as C, since the rules are not valid C++: {error} C++ can still call it."
        )
    names = ", ".join(printable(file.name) for file in rules.files)
    _log.warning(f"{name} holds your source: {names}.")


def _example(source: Source, prefix: str) -> str:
    decisions = [each for each in survey(source.game).decisions if each.plies <= _LONGEST_CASE]
    decisions = decisions or survey(source.game).decisions[:1]
    positions = decisions[:: 1 + len(decisions) // _CASES]
    cases = (
        f"\n    {{{literal(str(position))}, {len(scores)}, {max(scores.values()):.6g}}},"
        for position, scores in zip(positions, _scores(source, positions), strict=True)
    )
    largest = max(abs(each) for position in positions for each in position.returns)
    tolerance = _TOLERANCE * (scale_of(source.game) + largest)
    template = bot.renamed((bot.C_FOLDER / "example.c").read_text(), prefix)
    return joining.filled(template, {"CASES": "".join(cases) + "\n", "TOLERANCE": f"{tolerance:g}"})


def _scores(source: Source, positions: list[Position]) -> list[dict[int, float]]:
    if not source.is_pattern:
        return source.evaluator.scores(positions)
    searcher = EngineSearcher(kernel_of(source.game), source.weights, limits := Limits(depth=1))
    return [each.scores for each in searcher.analyze(positions, limits, None)]
