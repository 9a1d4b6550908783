"""`tictac export`"""

import click

from tictac.core.scoring import USER_OUTPUTS
from tictac.exports.formats import FORMATS, SAVED_MODEL, prepare
from tictac.exports.source import Source
from tictac.support.errors import printable
from tictac_cli.common import game_option, json_option, print_json, reserved_stdout


@click.command("export")
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option(
    "--to", metavar="PATH", required=True, help="The server's folder, the site, or a file's folder."
)
@click.option(
    "--format", "kind", type=click.Choice(list(FORMATS)), default=SAVED_MODEL, help="What to write."
)
@click.option("--name", help="The name to ship it under.  [default: its own]")
@click.option(
    "--base-path",
    metavar="PATH",
    help="Where TF Serving sees the folder.  [default: as for the models there, else /models]",
)
@click.option(
    "--output",
    type=click.Choice(USER_OUTPUTS),
    help="What your own network returns.  [default: what its card says]",
)
@click.option(
    "--runtime",
    metavar="DIR",
    help="Holds Pyodide and NumPy, for the site of a game in Python.  [default: fetch them]",
)
@game_option
@json_option
def command(
    models: tuple[str, ...],
    to: str,
    kind: str,
    name: str | None,
    base_path: str | None,
    output: str | None,
    runtime: str | None,
    game: str | None,
    as_json: bool,
) -> None:
    """Ship models: for TF Serving, as a static site, as a C library, or for a phone.

    \b
    Example:
      tictac export runs/td --to serving --name bot
      tictac export runs/td --to site --format web
    """
    suffix = FORMATS[kind].suffix
    is_one_place = kind == "web" or (suffix and to.lower().endswith(suffix))
    if len(models) > 1 and (name is not None or is_one_place):
        raise click.UsageError("a --name, a site or a file takes one model at a time.")
    published = []
    with reserved_stdout() as stdout:
        sources = [Source(model, name, game, output, runtime) for model in models]
        names = [source.name for source in sources]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise click.UsageError(
                f"two models are named {twice}. Export each with its own --name."
            )
        for export in [prepare(source, to, kind, base_path) for source in sources]:
            path = export.run()
            version = int(path.name) if kind == SAVED_MODEL else None
            published.append({"name": export.name, "version": version, "path": path})
            if not as_json:
                label = f"{export.name} version {version}" if version else export.name
                click.echo(printable(f"{label}: {path}"), stdout)
    if as_json:
        print_json(published)
