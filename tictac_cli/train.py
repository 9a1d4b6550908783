"""`tictac train METHOD`, with each method's options taken from its settings."""

import shlex
from typing import Any

import click

import tictac
from tictac.learners.methods import METHODS
from tictac.runs.options import options_of
from tictac.runs.settings import Option
from tictac.store.models import find_model
from tictac_cli.common import json_option, print_json, reserved_stdout


@click.group("train")
def command() -> None:
    """Train, evaluate, plot and export a model.

    The same command on an existing run goes on from its checkpoint. Ctrl-C saves and exports.

    \b
    Example:
      tictac train td --minutes 2
    """


def _method_command(method: str) -> click.Command:
    @click.option("--out", metavar="DIR", default=f"runs/{method}", help="The run folder.")
    @json_option
    def run(out: str, as_json: bool, **options: Any) -> None:
        with reserved_stdout():
            trained = tictac.train(method, out, progress=True, **options)
        _summarise(trained, options["game"], as_json)

    example = f"tictac train {method} --seed 1 --out runs/first"
    text = f"{METHODS[method].__doc__}\n\n\b\nExample:\n  {example}"
    return click.command(method, help=text, params=method_options(method))(run)


def method_options(method: str, as_lists: bool = False) -> list[click.Parameter]:
    """A method's options. `as_lists` leaves their values as text, which may hold commas."""
    kind = METHODS[method]
    tuned, classic = kind.of_recipe("tuned"), kind.of_recipe("classic")
    return [
        _option(name, option, getattr(tuned, name), getattr(classic, name), as_lists)
        for name, option in options_of(kind).items()
    ]


def _option(name: str, option: Option, tuned: Any, classic: Any, as_list: bool) -> click.Option:
    """The defaults stand only in its help, so that a resumed run can tell what was really given."""
    differs = classic != tuned and name != "recipe"
    default = f"  [default: {tuned}{f'; classic: {classic}' if differs else ''}]"
    kind = click.Choice(option.choices) if option.choices else option.kind
    hint = f"[{'|'.join(option.choices)}],..." if option.choices else "VALUE,..."
    return click.Option(
        [f"--{flag.replace('_', '-')}" for flag in (name, option.alias) if flag],
        type=str if as_list else kind,
        metavar=hint if as_list and name != "game" else None,
        help=option.help + ("" if tuned is None else default),
    )


def _summarise(run: tictac.Run, game: str | None, as_json: bool) -> None:
    last, config = run.metrics[-1], run.config
    if as_json:
        about = {key: config[key] for key in ("method", "game", "recipe")}
        print_json(about | {"model_dir": run.model_dir} | last)
        return
    model = find_model(run)
    strength = model.card["strength"]
    games = f"{last['games']:,} games, " if last["games"] else ""
    click.echo(f"Trained for {last['seconds']:,.0f} s: {games}{last['step']:,} steps.")
    if (step := model.card["cost"]["step"]) < last["step"]:
        click.echo(f"The model is the snapshot of step {step:,}, which played best.")
    over = f", over {strength.get('games_per_figure')} games."
    if "optimal" in strength:
        verdict = "Unbeatable" if strength["unbeatable"] else "It can be beaten"
        click.echo(f"{verdict}; optimal in {strength['optimal']:,} positions.")
    elif "mean_return" in strength:
        click.echo(f"Looking one move ahead it scores {strength['mean_return']:,.5g}{over}")
    elif "score_vs_greedy" in strength:
        share = f"{strength['score_vs_greedy']:.1%}"
        click.echo(f"Looking one move ahead it takes {share} of the points from greedy{over}")
        if "fair_share" in last:
            click.echo(f"greedy has the other seats, so an even share is {last['fair_share']:.1%}.")
    else:
        click.echo("Its games are too slow to be measured in that time. Try `tictac match`.")
    click.echo(f"Model:  {model.path}\nCurves: {run.path / 'curves.png'}")
    searches = "" if model.is_pattern or "optimal" in strength else ",ms=200"
    rules = ["--game", game] if game and game.startswith(("py:", "c:")) else []
    click.echo(f"Next:   {shlex.join(['tictac', 'play', f'{run.path}{searches}', *rules])}")


for _method in METHODS:
    command.add_command(_method_command(_method))
