"""`tictac play`"""

import re
import sys
from contextlib import suppress

import click

import tictac
from tictac.agents.loading import best_analyst, best_model
from tictac.errors import MoveError
from tictac.core.game import Position
from tictac.games.shared.grid import MOVE_AT
from tictac_cli.common import game_option
from tictac_cli.terminal import coloured_board

_HELP = """\
A move is a column letter and a row digit, such as {example}.
{shorthand}
hint    suggest a move
undo    take your last move back
resign  give up
quit    leave"""
_SHORTHAND = {
    3: "Or give the cell, 1 to 9 in reading order.",
    9: "Or give the board and the cell, 1 to 9 in reading order (5-1); or only the cell, when the\n"
    "board is forced. Play on a *. The cell that you take sends your opponent to that board.",
}


@click.command("play")
@click.argument("agent", required=False)
@game_option
@click.option(
    "--as",
    "side",
    type=click.Choice(["x", "o"], case_sensitive=False),
    default="x",
    help="Your side. X starts.",
)
@click.option("--level", type=int, help="From 1, a beginner, to 5.  [default: full strength]")
def command(agent: str | None, game: str | None, side: str, level: int | None) -> None:
    """Play a game in the terminal; with no AGENT, against the game's best model.

    \b
    Example:
      tictac play --game ut3 --level 2 --as o
    """
    with tictac.load(
        agent or best_model(tictac.game(game or "ut3")), game, level=level
    ) as opponent:
        table = _Table(opponent, side)
        click.echo(f"You are {side.upper()}, against {opponent.name}. Type help for help.")
        try:
            with suppress(KeyboardInterrupt):
                table.play()
        finally:
            if moves := table.positions[-1].history:
                click.echo(f"\nMoves: {' '.join(map(opponent.game.move_name, moves))}")


class _Table:
    """One game between a person and an agent."""

    def __init__(self, opponent: tictac.Agent, side: str) -> None:
        self._opponent, self._side, self._game = opponent, side, opponent.game
        self.positions = [opponent.game.start()]

    def play(self) -> None:
        while not (position := self.positions[-1]).outcome:
            if position.turn != self._side:
                self._make(self._opponent.move(position), f"{position.turn.upper()} plays")
            elif not self._take_turn(position):
                return
        click.echo(f"\n{coloured_board(position)}")
        if position.outcome != "draw":
            click.echo("You win!" if position.outcome == self._side else "You lose.")

    def _make(self, move: int, who: str) -> None:
        self.positions.append(self.positions[-1].play(move))
        click.echo(f"{who} {self._game.move_name(move)}.")

    def _take_turn(self, position: Position) -> bool:
        """Asks until the position changes. False if the person has had enough."""
        click.echo(f"\n{coloured_board(position)}")
        while self.positions[-1] is position:
            click.echo("Your move: ", nl=False)
            line = sys.stdin.readline()
            if not (line and sys.stdin.isatty()):
                click.echo()
            word = line.strip().lower().encode("ascii", "replace").decode()  # it may be echoed
            if not line or word in ("quit", "exit", "q"):
                return False
            if word == "resign":
                click.echo("You resign.")
                return False
            self._obey(word, position)
        return True

    def _obey(self, word: str, position: Position) -> None:
        if word in ("help", "?"):
            example = self._game.move_name(position.legal_moves()[0])
            click.echo(_HELP.format(example=example, shorthand=_SHORTHAND[self._game.side]))
        elif word == "hint":
            with tictac.load(best_analyst(self._game), self._game) as adviser:
                click.echo(f"Hint: {self._game.move_name(adviser.move(position))}.")
        elif word == "undo":
            self._undo()
        elif word:
            try:
                self._make(_read_move(word, position), "You play")
            except MoveError as error:
                click.echo(f"{error} Type help for help.")

    def _undo(self) -> None:
        if len(self.positions) < 3:
            click.echo("There is no move to undo.")
        elif self._opponent._needs_empty_board:
            click.echo("This opponent cannot take a move back.")
        else:
            del self.positions[-2:]


def _read_move(word: str, position: Position) -> int:
    """A move from its name or its shorthand."""
    numbers = re.fullmatch(r"(?:([1-9])[- ] *)?([1-9])", word)
    if not numbers or (numbers[1] and position.game.side == 3):
        return position.game.move_index(word)
    cell = int(numbers[2]) - 1
    if position.game.side == 3:
        return cell
    board = int(numbers[1]) - 1 if numbers[1] else getattr(position, "forced_board", None)
    if board is None:
        raise MoveError(f"You may play in any open board, so give the board too, as in 5-{word}.")
    return int(MOVE_AT[board, cell])
