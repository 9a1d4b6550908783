"""What `tictac analyze` prints and draws."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import IO, Any, TextIO

import click

import tictac
from tictac.arena.review import review
from tictac.core.drawing import signed
from tictac.core.game import Position
from tictac.core.rules import titled
from tictac.core.survey import scale_of
from tictac.support.errors import quoted
from tictac_cli.common import print_json
from tictac_cli.terminal import coloured_board

_COLUMNS = 90
_ROLL = "a roll comes next"


def decisions(line: Sequence[Position]) -> list[Position]:
    """The positions of a game in which a player chose a move."""
    return [position for position in line[:-1] if not position.chances()]


def is_our_picture(contents: bytes) -> bool:
    """Whether a file is a picture that a report drew, and that no one has edited since."""
    return contents == _with_checksum(contents.rpartition(b"<!--")[0])


def _with_checksum(svg: bytes) -> bytes:
    return b"%b<!-- tictac %08x -->\n" % (svg, zlib.crc32(svg))


@dataclass
class Report:
    """Prints an agent's analyses: as JSON, as a line each (`brief`), or with the board."""

    agent: tictac.Agent
    stdout: TextIO
    as_json: bool
    each_move: bool
    brief: bool
    svg: IO[bytes] | None

    def add(self, line: Sequence[Position], is_record: bool = False) -> None:
        """Reports on a game's last position, or on all its choices if it is a record."""
        if self.each_move and decisions(line):
            self._review(line)
        else:
            for position in decisions(line) if is_record else line[-1:]:
                self._position(position)

    def invalid(self, text: str, fault: str) -> None:
        """Reports a text that is no position."""
        self._print(_fields(text, fault), fault)

    @property
    def _scale(self) -> float:
        return scale_of(self.agent.game)

    def _position(self, position: Position) -> None:
        self.agent.new_game()  # so that no row's answer depends on the rows before it
        status = "game over" if position.outcome else _ROLL if position.chances() else "ok"
        analysis = self.agent.analyze(position) if status == "ok" else None
        if self.svg:
            marks = (analysis.scores, analysis.move, self._unit(analysis)) if analysis else ()
            self.svg.write(_with_checksum(position.picture().svg(*marks).encode()))
        verdict = self._verdict(analysis) if analysis else status
        if status == _ROLL:
            example = quoted(position.move_name(position.legal_moves()[0]))
            verdict += f", so there is no move to choose. Add the roll, such as {example}."
        if self.brief:
            lines = [f"{position}  {verdict}"]
        else:
            lines = [coloured_board(position), "", verdict]
            lines += self._details(analysis) if analysis else []
        self._print(_fields(str(position), status, analysis), "\n".join(lines))

    def _review(self, positions: Sequence[Position]) -> None:
        self.agent.new_game()
        widths = self._widths(positions)
        header = _row(("ply", "by", "played", "score", "best", "score", "cost", ""), widths) + "\n"
        for step in review(self.agent, positions):
            analysis, before = step.analysis, step.analysis.position
            unit = self._unit(analysis)
            ply, played = before.plies - positions[0].plies + 1, before.move_name(step.played)
            fields = {"ply": ply, "played": played, "cost": step.cost, "verdict": step.verdict}
            cells = [str(ply), titled(before.turn)]
            for move in (step.played, analysis.move):
                cells += [before.move_name(move), signed(analysis.scores[move], unit)]
            cells += [signed(step.cost, unit).lstrip("+"), step.verdict or ""]
            self._print(_fields(str(before), "ok", analysis) | fields, header + _row(cells, widths))
            header = ""

    def _print(self, fields: dict[str, Any], text: str) -> None:
        if self.as_json:
            print_json(fields, self.stdout)
        else:
            click.echo(text, self.stdout)

    def _unit(self, analysis: tictac.Analysis) -> float:
        """The size of a score. Without a value, scores are preferences from 0 to 1."""
        return 1 if analysis.value is None else self._scale

    def _widths(self, positions: Sequence[Position]) -> list[int]:
        """The widths of a review's columns, which must be fixed before its rows are known."""
        choices = (each for each in positions if not each.chances())
        name = max(len(each.move_name(move)) for each in choices for move in each.legal_moves())
        score = len(signed(self._scale, self._scale)) + 1
        player = max(2, *map(len, self.agent.game.players))
        return [5, player, max(name, 6), score, max(name, 4), score, score]

    def _verdict(self, analysis: tictac.Analysis) -> str:
        words = [f"best {_line(analysis)[0]}"]
        if analysis.value is not None:
            words.append(f"value {signed(analysis.value, self._scale, 3)}")
        return "  ".join([*words, "proved"] if analysis.proved else words)

    def _details(self, analysis: tictac.Analysis) -> Iterator[str]:
        position, unit = analysis.position, self._unit(analysis)
        if analysis.values and position.game.value_count > 1:
            values = zip(self.agent.game.players, analysis.values, strict=True)
            yield "values " + "  ".join(
                f"{titled(who)} {signed(each, unit)}" for who, each in values
            )
        if len(line := _line(analysis)) > 1:
            yield "line " + position.game.notation.separator(line).join(line)
        ranked = sorted(analysis.scores.items(), key=lambda pair: -pair[1])
        scores = [f"{position.move_name(move)} {signed(score, unit)}" for move, score in ranked]
        in_a_line = max(1, _COLUMNS // (2 + max(map(len, scores), default=0)))
        for start in range(0, len(scores), in_a_line):
            yield "  ".join(scores[start : start + in_a_line])


def _fields(position: str, status: str, analysis: tictac.Analysis | None = None) -> dict[str, Any]:
    line = _line(analysis) if analysis else []
    scores = analysis.scores if analysis else {}
    return {
        "position": position,
        "status": status,
        "move": analysis and analysis.move,
        "square": line[0] if line else None,
        "value": analysis and analysis.value,
        "values": analysis and analysis.values,
        "proved": bool(analysis and analysis.proved),
        "scores": {analysis.position.move_name(m): scores[m] for m in scores} if analysis else {},
        "line": line,
    }


def _line(analysis: tictac.Analysis) -> list[str]:
    """The names of the expected moves, each as it is called where it is made."""
    positions = accumulate(analysis.line, Position.after, initial=analysis.position)
    return list(map(Position.move_name, positions, analysis.line))


def _row(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "  ".join([*map(str.rjust, cells, widths), cells[-1]]).rstrip()
