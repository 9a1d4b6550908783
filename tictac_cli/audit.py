"""`tictac audit`"""

from itertools import zip_longest

import click

import tictac
from tictac.agents.spec import shown
from tictac.games import TTT
from tictac.games.shared.notation import parse_game
from tictac_cli.common import json_option, print_json, reserved_stdout

_BOARDS_IN_A_ROW = 5


@click.command("audit")
@click.argument("agent")
@click.option(
    "--game",
    type=click.Choice(["ttt"]),
    default="ttt",
    expose_value=False,
    help="The only game that is small enough.",
)
@json_option
def command(agent: str, as_json: bool) -> None:
    """Check a tic-tac-toe agent against the whole game tree.

    \b
    Example:
      tictac audit ttt-dqn
    """
    with reserved_stdout():
        result = tictac.audit(agent)
    if as_json:
        print_json(result)
        return
    verdict = (
        "is unbeatable, in both seats, whoever starts" if result.unbeatable else "can be beaten"
    )
    click.echo(f"{shown(agent)} {verdict}.")
    click.echo(f"It is optimal in {result.optimal:,} of {result.positions:,} positions.")
    if not result.exact:
        click.echo("This is not exact: it gives no scores, so its moves were sampled.")
    for name, seats in (("random", result.vs_random), ("minimax", result.vs_minimax)):
        for seat, chances in seats.items():
            odds = "{win:7.2%} won {draw:7.2%} drawn {loss:7.2%} lost".format(**chances)
            click.echo(f"  as {seat.upper()} against {name:8}{odds}")
    if result.losing_line:
        _draw_defeat(f"{result.losing_start} moves {' '.join(result.losing_line)}")


def _draw_defeat(game: str) -> None:
    positions = parse_game(TTT, game)[1:]
    click.echo(f"\nIt loses this game as {positions[-1].turn.upper()}: {game}")
    for start in range(0, len(positions), _BOARDS_IN_A_ROW):
        boards = [
            each.draw().splitlines()[:-1] for each in positions[start : start + _BOARDS_IN_A_ROW]
        ]
        click.echo()
        for pieces in zip_longest(*boards):
            click.echo("".join(piece.ljust(15) for piece in pieces).rstrip())
