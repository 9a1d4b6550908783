"""`tictac export`"""

import click

from tictac.core.scoring import USER_OUTPUTS
from tictac.store.models import find_model
from tictac_cli.common import game_option, json_option, print_json


@click.command("export")
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("--to", metavar="DIR", required=True, help="The server's folder of models.")
@click.option("--name", help="The name to serve it under.  [default: its own]")
@click.option(
    "--base-path",
    metavar="PATH",
    help="Where the server sees DIR.  [default: as for the models there, else where it is]",
)
@click.option(
    "--output",
    type=click.Choice(USER_OUTPUTS),
    help="What your own network returns.  [default: what its card says]",
)
@game_option
@json_option
def command(
    models: tuple[str, ...],
    to: str,
    name: str | None,
    base_path: str | None,
    output: str | None,
    game: str | None,
    as_json: bool,
) -> None:
    """Publish the next version of each model, into a folder that TF Serving runs as it is.

    \b
    Example:
      tictac export runs/td --to serving --name bot --base-path /models
    """
    if name is not None and len(models) > 1:
        raise click.UsageError("--name takes one model at a time.")
    for model in models:
        find_model(model).check_network()
    from tictac.exports.saved_model.export import prepare

    exports = [prepare(model, to, name, game, base_path, output) for model in models]
    names = [export.name for export in exports]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise click.UsageError(f"two models are named {twice}. Export each with its own --name.")
    published = []
    for export in exports:
        path = export.run()
        published.append({"name": export.name, "version": int(path.name), "path": path})
        if not as_json:
            click.echo(f"{export.name} version {path.name}: {path}")
    if as_json:
        print_json(published)
