"""`tictac audit`"""

import click

import tictac
from tictac.agents.loading import load_all
from tictac.arena.match import figure
from tictac.core import registry
from tictac.core.drawing import draw_board
from tictac.core.rules import titled
from tictac_cli.common import json_option, print_json, reserved_stdout

_BOARDS_IN_A_ROW = 5


@click.command("audit")
@click.argument("agent")
@click.option("--game", help="A game small enough to solve.  [default: the agent's, else ttt]")
@json_option
def command(agent: str, game: str | None, as_json: bool) -> None:
    """Check an agent against the whole tree of a small game.

    \b
    Example:
      tictac audit ttt-dqn
    """
    with reserved_stdout():
        [player] = load_all([agent], game, usual=registry.USUAL_SMALL)
        result = tictac.audit(player)
    if as_json:
        print_json(result)
        return
    if result.unbeatable:
        click.echo(f"{player.name} is unbeatable in every seat that need not lose.")
    elif result.losing_line:
        click.echo(f"{player.name} can be beaten.")
    subject = player.name if result.unbeatable is None else "It"
    click.echo(f"{subject} is optimal in {result.optimal:,} of {result.positions:,} positions.")
    if not result.exact:
        click.echo("This is not exact: its moves were only sampled, and may differ another time.")
    players = player.game.players
    width = max(map(len, players))
    for name, seats in (("random", result.vs_random), ("minimax", result.vs_minimax)):
        for seat, chances in seats.items() if len(players) > 1 else ():
            odds = "{win:7.2%} won {draw:7.2%} drawn {loss:7.2%} lost".format(**chances)
            click.echo(f"  as {titled(seat):{width}} against {name:8}{odds}")
    for seat in players if result.unbeatable is None else ():
        own, best = figure(result.returns_vs_minimax[seat]), figure(result.perfect_returns[seat])
        where = f"As {titled(seat)} against minimax it" if len(players) > 1 else "It"
        click.echo(f"{where} can expect a return of {own}, where perfect play gets {best}.")
    if names := result.losing_line:
        moves = player.game.notation.separator(names).join(names)
        _draw_defeat(player.game, f"{result.losing_start} moves {moves}")


def _draw_defeat(game: tictac.Game, text: str) -> None:
    positions = game.parse_all(text)[1:]
    [loser] = set(game.players) - {positions[-1].outcome}
    click.echo(f"\nIt loses this game as {titled(loser)}: {text}")
    if not positions[0].cells:
        return
    for start in range(0, len(positions), _BOARDS_IN_A_ROW):
        boards = [
            draw_board(game.guide.layout, each.marks, game.notation.last_cells(each.retrace()))
            for each in positions[start : start + _BOARDS_IN_A_ROW]
        ]
        click.echo()
        for pieces in zip(*boards, strict=True):
            click.echo("".join(piece.ljust(len(boards[0][-1]) + 4) for piece in pieces).rstrip())
