"""`tictac analyze`"""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import IO, Any, NamedTuple, TextIO

import click

import tictac
from tictac.arena.review import ReviewedMove, review
from tictac.core.game import Game, Position
from tictac.store.position_files import Row, read_rows
from tictac.store.records import GameRecord
from tictac.support.errors import DataError
from tictac_cli.common import game_option, json_option, output_file, print_json, reserved_stdout
from tictac_cli.terminal import coloured_board

_SCORES_IN_A_LINE = 9


class _Entry(NamedTuple):
    """One thing to analyse: a game's positions, or the reason why there are none."""

    positions: list[Position]
    is_record: bool = False
    text: str = ""
    fault: str = ""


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

    A POSITION is `start` (the default), a board, or a list of moves, in quotes.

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
        if each_move and any(len(entry.positions) < 2 for entry in entries):
            raise click.UsageError('--each-move needs the moves of a game, such as "e5 d4 b2".')
        report = _Report(analyst, stdout, as_json, brief=bool(file), svg=picture)
        for entry in _chain(entries, file, analyst.game):
            if entry.fault:
                report.invalid(entry)
            elif each_move and len(entry.positions) > 1:
                report.game(entry.positions)
            else:
                for position in entry.positions[:-1] if entry.is_record else entry.positions[-1:]:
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
        self._name = agent.game.move_name
        self.saw_invalid = False

    def invalid(self, entry: _Entry) -> None:
        self.saw_invalid = True
        self._print(self._fields(entry.text, entry.fault), entry.fault)

    def position(self, position: Position) -> None:
        self._agent.new_game()  # so that no row's answer depends on the rows before it
        analysis = None if position.outcome else self._agent.analyze(position)
        if self._svg:
            self._svg.write(_sealed((analysis or position.picture()).svg().encode()))
        fields = self._fields(str(position), "ok" if analysis else "game over", analysis)
        verdict = self._verdict(analysis) if analysis else "game over"
        if self._brief:
            self._print(fields, f"{position}  {verdict}")
        else:
            self._print(
                fields, "\n".join([coloured_board(position), "", verdict, *self._details(analysis)])
            )

    def game(self, positions: Sequence[Position]) -> None:
        self._agent.new_game()
        for number, step in enumerate(review(self._agent, positions), start=1):
            fields = self._fields(str(step.analysis.position), "ok", step.analysis)
            fields |= {
                "ply": number,
                "played": self._name(step.played),
                "cost": step.cost,
                "verdict": step.verdict,
            }
            header = "  ply  played  score   best  score   cost\n" if number == 1 else ""
            self._print(fields, header + self._review_line(number, step))

    def _print(self, fields: dict[str, Any], text: str) -> None:
        if self._as_json:
            print_json(fields, self._stdout)
        else:
            click.echo(text, self._stdout)

    def _fields(
        self, position: str, status: str, analysis: tictac.Analysis | None = None
    ) -> dict[str, Any]:
        fields: dict[str, Any] = {"position": position, "status": status}
        if analysis is None:
            return fields | {
                "move": None,
                "square": None,
                "value": None,
                "proved": False,
                "scores": {},
                "line": [],
            }
        return fields | {
            "move": analysis.move,
            "square": self._name(analysis.move),
            "value": analysis.value,
            "proved": analysis.proved,
            "scores": {self._name(move): score for move, score in analysis.scores.items()},
            "line": [self._name(move) for move in analysis.line],
        }

    def _verdict(self, analysis: tictac.Analysis) -> str:
        value = "" if analysis.value is None else f"  value {analysis.value:+.3f}"
        return f"best {self._name(analysis.move)}{value}{'  proved' if analysis.proved else ''}"

    def _details(self, analysis: tictac.Analysis | None) -> Iterator[str]:
        if analysis is None:
            return
        if len(analysis.line) > 1:
            yield "line " + " ".join(map(self._name, analysis.line))
        ranked = sorted(analysis.scores.items(), key=lambda pair: -pair[1])
        for start in range(0, len(ranked), _SCORES_IN_A_LINE):
            yield "  ".join(
                f"{self._name(move)} {score:+.2f}"
                for move, score in ranked[start : start + _SCORES_IN_A_LINE]
            )

    def _review_line(self, number: int, step: ReviewedMove) -> str:
        analysis = step.analysis
        played, best = (
            f"{self._name(move):3} {analysis.scores[move]:+.2f}"
            for move in (step.played, analysis.move)
        )
        turn, verdict = analysis.position.turn.upper(), step.verdict or ""
        return f"{number:5}  {turn}   {played}     {best}   {step.cost:.2f}  {verdict}".rstrip()
