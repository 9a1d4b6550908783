"""From a name such as `lines,rows=8,columns=8,k=5` to that game, with its parts."""

import re
from typing import Any

from tictac.core.game import Game
from tictac.core.parts import Parts
from tictac.games.lines.guide import LinesGuide
from tictac.games.lines.notation import LinesNotation
from tictac.games.lines.rules import Lines
from tictac.support import checks
from tictac.support.errors import SettingError, quoted

CONNECT_FOUR = "lines,rows=6,columns=7,k=4,gravity=1"
_RANGES = {"rows": (3, 15), "columns": (3, 15), "k": (3, 6), "gravity": (0, 1)}


def build(name: str) -> Game:
    """Any line game. `connect4` is short for one of them."""
    numbers = _numbers(CONNECT_FOUR if name.lower() == "connect4" else name)
    rules = Lines(*numbers)
    script = "lines/game.js" if rules.has_gravity else "shared/marks.js"
    parts = Parts(
        guide=LinesGuide,
        notation=LinesNotation,
        kernel=f"{__package__}.kernel:LinesKernel",
        networks={"pattern": f"{__package__}.network:pattern_network"},
        tensor_rules=f"{__package__}.tensors:LinesTensors",
        open_spiel=f"{__package__}.openspiel:LinesBridge",
        script=(script, {"kernel": "lines", "parameters": numbers}),
        legal_plane=2,
        aliases=("connect4",) if rules.name == CONNECT_FOUR else (),
        model="connect4-td" if rules.name == CONNECT_FOUR else None,
        opening_plies=4,
        temperatures=(0.4, 0.2, 0.1, 0.05),
    )
    return Game(rules, parts, is_built_in=True)


def varied(name: str, parameters: dict[str, Any]) -> str:
    """A line game's name, with other values for some of its numbers."""
    name = name.lower().replace(" ", "")
    family, *pairs = (CONNECT_FOUR if name == "connect4" else name).split(",")
    pairs = [pair for pair in pairs if pair.partition("=")[0] not in parameters]
    for key, value in parameters.items():
        number = int(value) if isinstance(value, bool) else value
        limits = _RANGES[checks.choice("a parameter of lines", key, _RANGES)]
        pairs.append(f"{key}={checks.whole_number(key, number, *limits)}")
    return ",".join([family, *pairs])


def _numbers(name: str) -> tuple[int, int, int, bool]:
    family, *pairs = name.lower().replace(" ", "").split(",")
    matches = [re.fullmatch(r"([a-z]+)=(-?[0-9]{1,9})", pair) for pair in pairs]
    given = {match[1]: int(match[2]) for match in matches if match}
    if family != "lines" or len(given) != len(pairs) or {*given, "gravity"} != set(_RANGES):
        raise SettingError(f"write lines,rows=R,columns=C,k=K[,gravity=1], not {quoted(name)}.")
    rows, columns, k, gravity = (
        checks.whole_number(key, given.get(key, 0), *limits) for key, limits in _RANGES.items()
    )
    if k > max(rows, columns):
        raise SettingError(f"a line of {k} fits nowhere on a board of {rows} by {columns}.")
    return rows, columns, k, bool(gravity)
