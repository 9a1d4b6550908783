"""`tictac check`"""

from collections.abc import Iterator

import click

import tictac
from tictac.core.check import Check
from tictac.core.rules import titled
from tictac.support.errors import listed, printable
from tictac_cli.common import json_option, print_json, reserved_stdout


@click.command("check")
@click.argument("game")
@click.option("--against", metavar="GAME", help="A game that must be the same, move for move.")
@click.option(
    "--games",
    type=int,
    help="Random games to play.  [default: 200, or fewer if they are long; 1000 to compare]",
)
@click.option("--seed", default=0, help="Seeds the games.")
@json_option
def command(game: str, against: str | None, games: int | None, seed: int, as_json: bool) -> None:
    """Play random games, and name the first promise that a game's rules break.

    Rules in C run in another process, with the sanitizers and a time limit.

    \b
    Examples:
      tictac check py:examples/nim.py:Nim
      tictac check c:examples/othello.c --against openspiel:othello
    """
    with reserved_stdout():
        found = tictac.check_game(game, games, seed, against)
        rules = tictac.game(game)
    if as_json:
        print_json(found)
        return
    if against:
        click.echo(f"{game} agreed with {against} in {found.compared:,} random games.")
    click.echo("\n".join(_sentences(found, rules.has_returns)))


def _sentences(found: Check, has_returns: bool) -> Iterator[str]:
    names, is_solo = list(map(titled, found.players)), len(found.players) == 1
    yield f"{found.game} kept every promise in {found.games} random games."
    if not (is_solo and has_returns):
        wins = [f"{name} {count}" for name, count in zip(names, found.wins, strict=True)]
        wins[0] = f"{names[0]} won {found.wins[0]}"
        yield f"{listed(wins, len(names))}; {found.draws} were drawn."
    if found.cut_off:
        yield f"max_plies cut off {found.cut_off} of the games, as draws."
    if has_returns:
        means = zip(names, found.mean_returns, strict=True)
        returns = [f"{mean:,.2f}" + ("" if is_solo else f" for {name}") for name, mean in means]
        yield f"The mean return was {listed(returns, len(names))}."
    yield f"A game has {found.mean_plies:.1f} plies, and a position {found.mean_moves:.1f} moves."
    if found.rolls:
        yield f"{found.rolls:.0%} of the plies are rolls."
    if not is_solo:
        yield f"{found.extra_turns:.0%} of the moves earn another turn."
    yield f"The planes have the shape {found.plane_shape}, and {found.symmetries} symmetries."
    yield from (f"Warning: {printable(each)}" for each in found.warnings)
