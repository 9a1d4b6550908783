"""`tictac balance`"""

from typing import Any

import click

import tictac
from tictac.support.errors import SettingError, quoted
from tictac_cli.common import json_option, print_json, reserved_stdout


@click.command("balance")
@click.argument("game")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B,C",
    help="A parameter of the game, and its values. Several make a grid.",
)
@click.option(
    "--minutes",
    type=float,
    help="Training for each variant, on one core.  [default: 1.5, or 3 in ut3 and the line games]",
)
@click.option(
    "--games",
    type=int,
    help="Games of each variant.  [default: as many as fit into two thirds of --minutes]",
)
@click.option("--nodes", type=int, help="Nodes searched for a move.  [default: by the game]")
@click.option("--seeds", default=4, help="Players of each variant, with seeds from --seed up.")
@click.option("--seed", default=0, help="Seeds the first player and its games.")
@click.option("--jobs", type=int, help="Players to train at once.  [default: one per core]")
@click.option("--out", metavar="DIR", default="runs/balance", help="The playtest's folder.")
@json_option
def command(game: str, vary: tuple[str, ...], out: str, as_json: bool, **options: Any) -> None:
    """Playtest a game and its variants: is it fair, and does skill matter?

    It trains players for each variant, lets them play themselves, and writes report.html. The same
    command goes on after a kill.

    \b
    Example:
      tictac balance py:examples/pig.py:Pig --vary goal=10,20,40 --out runs/pig-goals
    """
    values: dict[str, str] = {}
    for name, equals, text in (each.partition("=") for each in vary):
        if not equals:
            raise SettingError(f"write --vary NAME=A,B,C, not {quoted(name)}.")
        if name.strip() in values:
            raise SettingError(f"--vary names {quoted(name)} twice. Give all its values at once.")
        values[name.strip()] = text
    with reserved_stdout():
        result = tictac.balance(game, out, vary=values, progress=True, **options)
    if as_json:
        print_json(result.rows)
    else:
        click.echo(f"{result}\n\nReport: {result.path / 'report.html'}")
    if result.failures:
        click.echo("Some variants failed. The same command tries them again.", err=True)
        click.get_current_context().exit(1)
