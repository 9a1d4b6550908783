"""Agents in examples/othello.c against GRhino, at one of its five levels.

python benchmarks/othello.py AGENT... [--level 3] [--games 200]

It needs `gtp-rhino`, of Debian's package `grhino`. Each pair of games has the same random opening,
with the seats exchanged. In any other command, the opponent is `py:benchmarks/othello.py:level3`.
"""

import os
import shutil
import sys
from functools import cached_property

from measuring import match_parser, play_matches

import tictac
from tictac.agents.program import Program

GTP_RHINO = shutil.which("gtp-rhino", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
COLOURS = "black", "white"


class Rhino:
    """GRhino with the defaults of a level. It is told the whole game before each move."""

    def __init__(self, level: int) -> None:
        self._level = level

    @cached_property
    def _program(self) -> Program:
        return Program("GRhino", [str(GTP_RHINO), f"--level={self._level}"], farewell="quit")

    def move(self, position: tictac.Position) -> int | str:
        if len(legal := position.legal_moves()) == 1:
            return legal[0]
        names = enumerate(map(position.game.move_name, position.retrace()))
        plays = [f"play {COLOURS[ply % 2]} {name}" for ply, name in names if name != "pass"]
        self._program.send("clear_board", *plays, f"genmove {COLOURS[position.seat]}")
        answers = [self._program.receive(600) for _ in range(len(plays) + 2)]
        assert all(answer[0] == "=" for answer in answers), "GRhino has refused a move"
        return answers[-1][1]


level1, level2, level3, level4, level5 = map(Rhino, range(1, 6))

if __name__ == "__main__":
    parser = match_parser(__doc__, games=200)
    parser.add_argument("--level", type=int, choices=range(1, 6), default=3, help="default: 3")
    parser.add_argument("--openings", type=int, default=6, help="random moves; default: 6")
    asked = parser.parse_args()
    if not GTP_RHINO:
        sys.exit("There is no gtp-rhino. On Debian, `apt install grhino` brings it.")
    play_matches(asked, "othello.c", f"py:{__file__}:level{asked.level}", asked.openings)
