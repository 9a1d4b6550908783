"""`tictac engine`"""

import click

from tictac.agents.loading import loader
from tictac.agents.ugi_server import serve
from tictac.support.workers import take_stdin
from tictac_cli.common import game_option, reserved_stdout


@click.command("engine")
@click.argument("agent")
@game_option
def command(agent: str, game: str | None) -> None:
    """Let an agent speak the Universal Game Interface on stdin and stdout.

    \b
    Example:
      tictac match "ugi:tictac engine ut3-td,ms=5" greedy --games 10
    """
    with reserved_stdout() as stdout, open(take_stdin(), errors="replace") as stdin:
        serve(loader(agent, game), stdin, lambda line: click.echo(line, stdout))
