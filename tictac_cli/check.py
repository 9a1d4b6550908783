"""`tictac check`"""

import click

import tictac
from tictac_cli.common import json_option, print_json, reserved_stdout


@click.command("check")
@click.argument("game")
@click.option("--games", default=200, help="Random games to play; fewer if they are very long.")
@click.option("--seed", default=0, help="Seeds the games.")
@json_option
def command(game: str, games: int, seed: int, as_json: bool) -> None:
    """Play random games, and name the first promise that a game's rules break.

    \b
    Example:
      tictac check py:examples/nim.py:Nim
    """
    with reserved_stdout():
        found = tictac.check_game(game, games, seed)
    if as_json:
        print_json(found)
        return
    cut_off = f", of which max_plies cut off {found.cut_off}" if found.cut_off else ""
    click.echo(
        f"{found.game} kept every promise in {found.games} random games.\n"
        f"X won {found.x_wins} and O {found.o_wins}; {found.draws} were drawn{cut_off}.\n"
        f"A game has {found.mean_plies:.1f} plies, and a position {found.mean_moves:.1f} moves. "
        f"{found.extra_turns:.0%} of the moves earn another turn.\n"
        f"The planes have the shape {found.plane_shape}, and {found.symmetries} symmetries."
    )
