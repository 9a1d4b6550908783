"""`tictac analyze`"""

import re
from contextlib import nullcontext

import click

import tictac
from tictac.core.game import Game
from tictac.store.position_files import read_rows
from tictac.store.records import GameRecord
from tictac.support.errors import DataError
from tictac_cli.analysis_report import Report, decisions, is_our_picture
from tictac_cli.common import game_option, json_option, output_file, reserved_stdout


# click passes unknown options on as positions, since a board such as --x/-x-/oo- looks like one.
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
        if re.fullmatch("--[a-z][a-z-]*(=.*)?", word) and word.strip("-xob"):  # no board
            raise click.NoSuchOption(word, possibilities=[])
    if svg and (file or each_move or len(positions) > 1):
        raise click.UsageError("--svg draws one position: not several, --file or --each-move.")
    with (
        output_file(svg, is_our_picture) if svg else nullcontext() as picture,
        reserved_stdout() as stdout,
        tictac.load(agent, game) as analyst,
    ):
        texts = positions if positions or file else ("start",)
        lines = list(map(analyst.game.parse_all, texts))
        if each_move and not all(map(decisions, lines)):
            raise click.UsageError('--each-move needs the moves of a game, such as "e5 d4 b2".')
        report = Report(analyst, stdout, as_json, each_move, brief=bool(file), svg=picture)
        for line in lines:
            report.add(line)
        return _add_file(report, file, analyst.game) if file else 0


def _add_file(report: Report, file: str, game: Game) -> int:
    """Reports on each row as it is read. Returns the exit status: 1 if any row was invalid."""
    row, status = None, 0
    for row in read_rows(file, game):
        try:
            if row.is_record:
                line = GameRecord.from_line(row.position, game).positions()
            else:
                line = game.parse_all(row.position)
        except tictac.TictacError as error:
            report.invalid(row.position, f"invalid: line {row.line}: {error}")
            status = 1
        else:
            report.add(line, row.is_record)
    if row is None:
        raise DataError(f"{file} holds no positions.")
    return status
