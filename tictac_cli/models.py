"""`tictac models`"""

import click

from tictac.store.models import Model, find_model, installed_names
from tictac_cli.common import json_option, print_json


@click.command("models")
@json_option
def command(as_json: bool) -> None:
    """List the installed models.

    \b
    Example:
      tictac models --json
    """
    models = [find_model(name) for name in installed_names()]
    if as_json:
        print_json([{"name": model.name, "path": model.path} | model.card for model in models])
        return
    row = "{:17}{:11}{:13}{:>10}  {}".format
    click.echo(row("name", "game", "method", "parameters", "strength"))
    for model in models:
        size = f"{model.card['parameters']:,}"
        click.echo(
            row(model.name, model.card["game"], model.card["method"], size, _strength(model))
        )


def _strength(model: Model) -> str:
    strength = model.card["strength"]
    if "unbeatable" in strength:
        verdict = "unbeatable" if strength["unbeatable"] else "beatable"
        return f"{verdict}, optimal in {strength['optimal']:,}"
    return f"{strength['score_vs_greedy']:.1%} against greedy at depth 1"
