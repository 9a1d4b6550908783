"""`tictac play`"""

import random
import sys
from contextlib import suppress

import click

import tictac
from tictac.agents.base import ScoringAgent
from tictac.agents.levels import LevelledAgent
from tictac.agents.loading import best_analyst, best_player
from tictac.core import registry
from tictac.core.dynamics import DRAW
from tictac.core.game import Position
from tictac.core.rules import titled
from tictac.support import checks
from tictac.support.errors import MoveError, printable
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
@click.option("--as", "player", metavar="PLAYER", help="Whom you play.  [default: the first]")
@click.option("--level", type=int, help="From 1, a beginner, to 5.  [default: full strength]")
@click.option("--seed", type=int, help="Seeds the rolls and the agent.  [default: random]")
def command(
    agent: str | None, game: str | None, player: str | None, level: int | None, seed: int | None
) -> None:
    """Play a game in the terminal. AGENT, by default the game's best model, has the other seats.

    \b
    Example:
      tictac play --game ut3 --level 2 --as o
    """
    rules = None if game is None else tictac.game(game)
    agent = agent or best_player(rules or tictac.game(registry.USUAL))
    with tictac.load(agent, rules, level=level) as opponent:
        names = [each.lower() for each in opponent.game.players]
        seat = names.index(checks.choice("--as", (player or names[0]).lower(), names))
        table = _Table(opponent, seat, seed)
        try:
            with suppress(KeyboardInterrupt):
                table.play()
        finally:
            if moves := table.positions[-1].history:
                click.echo(f"\nMoves: {opponent.game.notation.join(moves)}")


class _Table:
    """One game, in which a person has one seat and an agent has any others."""

    def __init__(self, agent: tictac.Agent, seat: int, seed: int | None) -> None:
        self._agent, self._seat, self._game = agent, seat, agent.game
        self._player, self._is_alone = agent.game.players[seat], len(agent.game.players) == 1
        self._seed = random.SystemRandom().getrandbits(63) if seed is None else seed
        self.positions = [agent.game.start()]
        agent.new_game(seed)

    def play(self) -> None:
        against = f"You are {titled(self._player)}, against"
        opening = "You play alone, with hints from" if self._is_alone else against
        click.echo(f"{opening} {self._agent.name}. Type help for help.")
        while not (position := self.positions[-1]).outcome:
            if position.chances():
                self._make(self._roll(position))
            elif position.seat != self._seat:
                self._make(self._agent.move(position))
            elif not self._take_turn(position):
                return
        self._show(position)
        if position.outcome != DRAW and not (self._is_alone and self._game.has_returns):
            click.echo("You win!" if position.outcome == self._player else "You lose.")

    def _roll(self, position: Position) -> int:
        """The seed fixes each player's first roll, second roll and so on, whatever is undone."""
        rolls = sum(each.seat == position.seat for each in self.positions if each.chances())
        return position.random_move(random.Random(f"{self._seed} {position.seat} {rolls}"))

    def _make(self, move: int) -> None:
        before = self.positions[-1]
        self.positions.append(before.play(move))
        verb = "roll" if before.chances() else "play"
        who = f"You {verb}" if before.seat == self._seat else f"{titled(before.turn)} {verb}s"
        click.echo(f"{who} {before.move_name(move)}.")

    def _show(self, position: Position) -> None:
        """Draws the position. If the rules give nothing to draw, it prints their state."""
        click.echo()
        guide, state = self._game.guide, position.state
        if not (position.cells or guide.sketch(state) or guide.tally(state)):
            click.echo(printable(str(state)))
        click.echo(coloured_board(position))

    def _take_turn(self, position: Position) -> bool:
        """Asks until a move is made or undone. Returns False if the person quits or resigns."""
        self._show(position)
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
                self._make(self._game.notation.typed_move(position.state, typed))
            except MoveError as error:
                click.echo(f"{error} Type help for help.", sys.stdout)  # keeps stdout's encoding

    def _hint(self, position: Position) -> int:
        """Asks the game's best analyst, or the opponent if the game has no installed model."""
        is_scoring = isinstance(self._agent, ScoringAgent | LevelledAgent)
        if self._is_alone or (is_scoring and not self._game.parts.model):
            return self._agent.analyze(position).move
        with tictac.load(best_analyst(self._game), self._game) as adviser:
            return adviser.move(position)

    def _undo(self) -> None:
        earlier = enumerate(self.positions[:-1])
        mine = [ply for ply, each in earlier if each.seat == self._seat and not each.chances()]
        if not mine:
            click.echo("There is no move to undo.")
        elif self._agent.needs_whole_games:
            click.echo("This opponent cannot take a move back.")
        else:
            del self.positions[mine[-1] + 1 :]
            if self._game.has_chance:
                click.echo("The rolls to come stay the same.")
