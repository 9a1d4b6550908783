"""`tictac play`"""

import sys
from contextlib import suppress

import click

import tictac
from tictac.agents.base import ScoringAgent
from tictac.agents.levels import LevelledAgent
from tictac.agents.loading import best_analyst, best_player
from tictac.core import registry
from tictac.core.game import Position
from tictac.support.errors import MoveError
from tictac_cli.common import game_option
from tictac_cli.terminal import coloured_board

_HELP = """\
hint    suggest a move
undo    take your last move back
resign  give up
quit    leave"""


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
    rules = None if game is None else tictac.game(game)
    agent = agent or best_player(rules or tictac.game(registry.USUAL))
    with tictac.load(agent, rules, level=level) as opponent:
        table = _Table(opponent, side)
        click.echo(f"You are {side.upper()}, against {opponent.name}. Type help for help.")
        try:
            with suppress(KeyboardInterrupt):
                table.play()
        finally:
            if moves := table.positions[-1].history:
                click.echo(f"\nMoves: {opponent.game.notation.join(moves)}")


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
        click.echo(f"{who} {self.positions[-2].move_name(move)}.")

    def _take_turn(self, position: Position) -> bool:
        """Asks until the position changes. False if the person has had enough."""
        click.echo(f"\n{coloured_board(position)}")
        while self.positions[-1] is position:
            click.echo("Your move: ", nl=False)
            line = sys.stdin.readline()
            if not (line and sys.stdin.isatty()):
                click.echo()
            word = line.strip().lower()
            if not line or word in ("quit", "exit", "q"):
                return False
            if word == "resign":
                click.echo("You resign.")
                return False
            self._obey(word, line.strip(), position)
        return True

    def _obey(self, word: str, typed: str, position: Position) -> None:
        if word in ("help", "?"):
            click.echo(f"{self._game.notation.typing_help()}\n{_HELP}")
        elif word == "hint":
            click.echo(f"Hint: {position.move_name(self._hint(position))}.")
        elif word == "undo":
            self._undo()
        elif word:
            try:
                self._make(self._game.notation.typed_move(position.state, typed), "You play")
            except MoveError as error:
                click.echo(f"{error} Type help for help.", sys.stdout)  # in its own encoding

    def _hint(self, position: Position) -> int:
        """From the game's best analyst. Where there is none, the opponent knows most."""
        if not self._game.parts.model and isinstance(self._opponent, ScoringAgent | LevelledAgent):
            return self._opponent.analyze(position).move
        with tictac.load(best_analyst(self._game), self._game) as adviser:
            return adviser.move(position)

    def _undo(self) -> None:
        mine = [ply for ply, each in enumerate(self.positions[:-1]) if each.turn == self._side]
        if not mine:
            click.echo("There is no move to undo.")
        elif self._opponent.needs_whole_games:
            click.echo("This opponent cannot take a move back.")
        else:
            del self.positions[mine[-1] + 1 :]
