"""`tictac web`"""

import socket
from contextlib import closing

import click

from tictac.support.errors import SettingError, first_line


@click.command("web")
@click.argument("agents", metavar="[AGENT]...", nargs=-1)
@click.option(
    "--game",
    metavar="GAME",
    help="Offer only this game.  [default: all that the agents play]",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="Another name that browsers may use for this server.",
)
def command(
    agents: tuple[str, ...], game: str | None, port: int, host: str, allow_host: tuple[str, ...]
) -> None:
    """Serve a board to play on in the browser; with no AGENT, against the installed models.

    \b
    Example:
      tictac web ut3-td runs/td --port 8080
    """
    import waitress

    from tictac_cli.web.app import MAX_REQUEST_BYTES, create_app
    from tictac_cli.web.roster import MAX_SEARCHES, Roster

    with closing(Roster(agents, game)) as roster:
        app = create_app(roster, [host, *allow_host])
        sockets = listen(host, port)
        server = waitress.create_server(
            app, sockets=sockets, threads=4 * MAX_SEARCHES, max_request_body_size=MAX_REQUEST_BYTES
        )
        address = address_of(host, sockets[0].getsockname()[1])
        click.echo(f"Open {address} and press Ctrl-C here to stop.")
        server.run()


def address_of(host: str, port: int) -> str:
    """The address at which a browser on this machine finds a server that listens on `host`."""
    host = host.strip("[]")
    host = {"0.0.0.0": "127.0.0.1", "*": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def listen(host: str, port: int) -> list[socket.socket]:
    """A listening socket for each of a host's addresses.

    waitress would set SO_REUSEADDR before it binds, which on Windows lets it take a port that is
    in use. The standard library sets that option only where it is safe.
    """
    try:
        name = None if host == "*" else host.strip("[]")
        found = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        families = {address: family for family, *_, address in found}
        return [socket.create_server(address, family=each) for address, each in families.items()]
    except (OSError, ValueError) as error:
        raise SettingError(
            f"cannot listen on {host}, port {port}: {first_line(error)}. "
            "Choose another --port or --host."
        ) from None
