"""`tictac analyze`"""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import accumulate
from typing import IO, Any, NamedTuple, TextIO

import click

import tictac
from tictac.arena.review import review
from tictac.core.drawing import signed
from tictac.core.game import Game, Position
from tictac.core.rules import titled
from tictac.core.survey import scale_of
from tictac.store.position_files import Row, read_rows
from tictac.store.records import GameRecord
from tictac.support.errors import DataError, quoted
from tictac_cli.common import game_option, json_option, output_file, print_json, reserved_stdout
from tictac_cli.terminal import coloured_board

_COLUMNS = 90
_ROLL = "a roll comes next"


class _Entry(NamedTuple):
    """One thing to analyse: a game's positions, or the reason why there are none."""

    positions: list[Position]
    is_record: bool = False
    text: str = ""
    fault: str = ""

    @property
    def decisions(self) -> list[Position]:
        """The positions in which a player chose a move."""
        return [position for position in self.positions[:-1] if not position.chances()]


# Unknown options pass as positions, since a position may begin with a dash.
@click.command("analyze", context_settings={"ignore_unknown_options": True})
@click.argument("agent")
@click.argument("positions", metavar="[POSITION]...", nargs=-1)
@game_option
@click.option("--file", metavar="FILE", help="A list, a CSV or recorded games; - is stdin.")
@click.option("--each-move", is_flag=True, help="Review each move of a game: what it cost.")
@click.option("--svg", metavar="FILE", help="Draw the board with its scores.")
@json_option
def command(
    agent: str,
    positions: tuple[str, ...],
    game: str | None,
    file: str | None,
    each_move: bool,
    svg: str | None,
    as_json: bool,
) -> int:
    """Give the best move, and a score for each legal one.

    A POSITION is `start` (the default), a board, or a list of moves and rolls, in quotes.

    \b
    Example:
      tictac analyze ut3-td "e5 d4 b2" --each-move
    """
    for word in (agent, *positions):
        if re.fullmatch("--[a-z][a-z-]*(=.*)?", word) and word.strip("-xob"):
            raise click.NoSuchOption(word, possibilities=[])
    if svg and (file or each_move or len(positions) > 1):
        raise click.UsageError("--svg draws one position: not several, --file or --each-move.")
    with (
        output_file(svg, _is_sealed) if svg else nullcontext() as picture,
        reserved_stdout() as stdout,
        tictac.load(agent, game) as analyst,
    ):
        texts = positions if positions or file else ("start",)
        entries = [_Entry(analyst.game.parse_all(text)) for text in texts]
        if each_move and not all(entry.decisions for entry in entries):
            raise click.UsageError('--each-move needs the moves of a game, such as "e5 d4 b2".')
        report = _Report(analyst, stdout, as_json, brief=bool(file), svg=picture)
        for entry in _chain(entries, file, analyst.game):
            if entry.fault:
                report.invalid(entry)
            elif each_move and entry.decisions:
                report.game(entry.positions)
            else:
                for position in entry.decisions if entry.is_record else entry.positions[-1:]:
                    report.position(position)
    return int(report.saw_invalid)


def _chain(entries: list[_Entry], file: str | None, game: Game) -> Iterator[_Entry]:
    yield from entries
    row = None
    for row in read_rows(file, game) if file else ():
        try:
            yield _read(row, game)
        except tictac.TictacError as error:
            yield _Entry([], text=row.position, fault=f"invalid: line {row.line}: {error}")
    if file and row is None:
        raise DataError(f"{file} holds no positions.")


def _read(row: Row, game: Game) -> _Entry:
    if not row.is_record:
        return _Entry(game.parse_all(row.position))
    return _Entry(GameRecord.from_line(row.position, game).positions(), is_record=True)


def _sealed(svg: bytes) -> bytes:
    """A picture with its checksum, which shows later that no one has edited it."""
    return b"%b<!-- tictac %08x -->\n" % (svg, zlib.crc32(svg))


def _is_sealed(contents: bytes) -> bool:
    return contents == _sealed(contents.rpartition(b"<!--")[0])


class _Report:
    """Prints analyses: as JSON, as a line each (`brief`), or with the board."""

    def __init__(
        self, agent: tictac.Agent, stdout: TextIO, as_json: bool, brief: bool, svg: IO[bytes] | None
    ) -> None:
        self._agent, self._stdout = agent, stdout
        self._as_json, self._brief, self._svg = as_json, brief, svg
        self._players, self._scale = agent.game.players, scale_of(agent.game)
        self.saw_invalid = False

    def invalid(self, entry: _Entry) -> None:
        self.saw_invalid = True
        self._print(_fields(entry.text, entry.fault), entry.fault)

    def position(self, position: Position) -> None:
        self._agent.new_game()  # so that no row's answer depends on the rows before it
        status = "game over" if position.outcome else _ROLL if position.chances() else "ok"
        analysis = self._agent.analyze(position) if status == "ok" else None
        if self._svg:
            marks = (analysis.scores, analysis.move, self._unit(analysis)) if analysis else ()
            self._svg.write(_sealed(position.picture().svg(*marks).encode()))
        verdict = self._verdict(analysis) if analysis else status
        if status == _ROLL:
            example = quoted(position.move_name(position.legal_moves()[0]))
            verdict += f", so there is no move to choose. Add the roll, such as {example}."
        if self._brief:
            lines = [f"{position}  {verdict}"]
        else:
            lines = [coloured_board(position), "", verdict]
            lines += self._details(analysis) if analysis else []
        self._print(_fields(str(position), status, analysis), "\n".join(lines))

    def game(self, positions: Sequence[Position]) -> None:
        self._agent.new_game()
        widths = self._widths(positions)
        header = _row(("ply", "by", "played", "score", "best", "score", "cost", ""), widths) + "\n"
        for step in review(self._agent, positions):
            analysis, before, unit = (
                step.analysis,
                step.analysis.position,
                self._unit(step.analysis),
            )
            ply, played = before.plies - positions[0].plies + 1, before.move_name(step.played)
            fields = {"ply": ply, "played": played, "cost": step.cost, "verdict": step.verdict}
            cells = [str(ply), titled(before.turn)]
            for move in (step.played, analysis.move):
                cells += [before.move_name(move), signed(analysis.scores[move], unit)]
            cells += [signed(step.cost, unit).lstrip("+"), step.verdict or ""]
            self._print(_fields(str(before), "ok", analysis) | fields, header + _row(cells, widths))
            header = ""

    def _print(self, fields: dict[str, Any], text: str) -> None:
        if self._as_json:
            print_json(fields, self._stdout)
        else:
            click.echo(text, self._stdout)

    def _unit(self, analysis: tictac.Analysis) -> float:
        """Scores that give no value are preferences, and not in the game's units."""
        return 1 if analysis.value is None else self._scale

    def _widths(self, positions: Sequence[Position]) -> list[int]:
        """Of a review's columns, whose rows are printed as they come."""
        choices = (each for each in positions if not each.chances())
        name = max(len(each.move_name(move)) for each in choices for move in each.legal_moves())
        score = len(signed(self._scale, self._scale)) + 1
        return [
            5,
            max(2, *map(len, self._players)),
            max(name, 6),
            score,
            max(name, 4),
            score,
            score,
        ]

    def _verdict(self, analysis: tictac.Analysis) -> str:
        value = (
            "" if analysis.value is None else f"  value {signed(analysis.value, self._scale, 3)}"
        )
        return f"best {_line(analysis)[0]}{value}{'  proved' * analysis.proved}"

    def _details(self, analysis: tictac.Analysis) -> Iterator[str]:
        position, unit = analysis.position, self._unit(analysis)
        if analysis.values and position.game.value_count > 1:
            values = zip(self._players, analysis.values, strict=True)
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
