"""`tictac match`"""

from typing import Any

import click

import tictac
from tictac_cli.common import match_options, print_json, reserved_stdout


@click.command("match")
@click.argument("a")
@click.argument("b")
@click.option(
    "--sprt",
    nargs=2,
    type=float,
    metavar="ELO0 ELO1",
    help="Stop once the games favour one of two Elo differences.",
)
@match_options
def command(a: str, b: str, as_json: bool, **options: Any) -> None:
    """Play a match between two agents, and rate A against B.

    A has each seat in turn, and B has the others. In a game for one, both play the same deals.
    Ctrl-C reports the games so far.

    \b
    Example:
      tictac match ut3-td,ms=1 greedy --games 200
    """
    with reserved_stdout():
        result = tictac.match(a, b, progress=True, **options)
    if as_json:
        print_json(result)
        return
    if result.interrupted:
        click.echo(f"Interrupted after {result.games} games.")
    if not result.games:
        return
    click.echo(result)
    pace = " and ".join("-" if ms is None else f"{ms:.2f}" for ms in result.ms_per_move)
    click.echo(
        f"{result.games} games of {result.game}, {result.distinct_games} distinct; "
        f"{pace} ms a move; seed {result.seed}"
    )
    if (seats := len(result.seats)) > 2 and result.games % seats:
        click.echo(f"For {result.a} to have each seat equally often, play a multiple of {seats}.")
    if any(result.forfeits):
        click.echo("forfeits: {} and {}".format(*result.forfeits))
    if result.sprt:
        low, high = options["sprt"]
        verdicts = {"elo0": f"{low:+g} Elo, not {high:+g}", "elo1": f"{high:+g} Elo, not {low:+g}"}
        click.echo(f"SPRT: {verdicts.get(result.sprt, result.sprt)}")
