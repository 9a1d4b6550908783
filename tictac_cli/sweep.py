"""`tictac sweep METHOD`"""

from typing import Any

import click

import tictac
from tictac.learners.methods import METHODS
from tictac_cli.common import json_option, print_json, reserved_stdout
from tictac_cli.train import method_options


@click.group("sweep")
def command() -> None:
    """Compare settings of a method, over several seeds.

    An option with commas makes a grid, of at most 1,000 runs. The same command goes on after a
    kill, and tries any run that failed again.

    \b
    Example:
      tictac sweep qlearn --games 3000 --discount 0.9,1 --seeds 5 --out runs/grid
    """


def _method_command(method: str) -> click.Command:
    @click.option("--seeds", default=5, help="Runs of each setting, with seeds from --seed up.")
    @click.option("--jobs", type=int, help="Runs to train at once.  [default: one per core]")
    @click.option("--out", metavar="DIR", default="runs/sweep", help="The sweep's folder.")
    @json_option
    def run(out: str, as_json: bool, **options: Any) -> None:
        with reserved_stdout():
            result = tictac.sweep(method, out, progress=True, **options)
        left = [row for row in result.rows if row["status"] != "ok"]
        if as_json:
            print_json(result.rows)
        else:
            click.echo(f"{result}\nEach figure is a mean over the seeds, with its 95% interval.")
            click.echo(f"Runs:   {result.path / 'results.csv'}")
            click.echo(f"Curves: {result.path / 'curves.png'}")
        if left:
            click.echo(f"{len(left)} of {len(result.rows)} runs did not finish.", err=True)
            click.get_current_context().exit(1)

    example = f"tictac sweep {method} --recipe tuned,classic --minutes 0.2 --seeds 3"
    text = f"{METHODS[method].__doc__}\n\n\b\nExample:\n  {example}"
    options = [each for each in method_options(method, as_lists=True) if each.name != "ray"]
    return click.command(method, help=text, params=options)(run)


for _method in METHODS:
    command.add_command(_method_command(_method))
