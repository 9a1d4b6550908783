"""`tictac dataset`"""

import codecs
import csv
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

import click

import tictac
from tictac.agents.loading import best_player
from tictac.core import registry
from tictac.learners.datasets import self_play_rows
from tictac.store.tables import inert
from tictac_cli.common import game_option, output_file, reserved_stdout


@click.command("dataset")
@game_option
@click.option(
    "--labels",
    type=click.Choice(["rules", "minimax", "games"]),
    help="For ttt: which moves to list.  [default: rules]",
)
@click.option("--agent", help="For self-play: who plays itself.  [default: the game's best model]")
@click.option("--games", default=10, help="For self-play: how many games.")
@click.option(
    "--openings",
    default=4,
    metavar="PLIES",
    help="For self-play: random moves that open each game.",
)
@click.option("--seed", default=0, help="For self-play: seeds the openings, rolls and agent.")
@click.option("--out", metavar="FILE", default="-", help="A new file to write, or - for stdout.")
def command(
    game: str | None, labels: str | None, agent: str | None, out: str, **self_play: int
) -> None:
    """Write labelled positions as CSV.

    \b
    Example:
      tictac dataset --game ttt --labels minimax --out perfect.csv
    """
    from tictac.learners.ttt.labels import TTT, labelled_rows

    rules = None if game is None else tictac.game(game)
    if labels and (agent or rules not in (None, TTT)):
        raise click.UsageError("--labels is for ttt, and --agent for games of self-play.")
    with ExitStack() as stack:
        saved = None if out == "-" else stack.enter_context(output_file(out))
        stdout = stack.enter_context(reserved_stdout())
        rows: Iterator[dict[str, Any]]
        if labels or (rules == TTT and not agent):
            rows = labelled_rows(labels or "rules")
        else:
            player = stack.enter_context(
                tictac.load(agent or best_player(rules or tictac.game(registry.USUAL)), rules)
            )
            rows = self_play_rows(player, **self_play)
        if (first := next(rows, None)) is None:
            raise click.UsageError("these games leave no move to choose. Give fewer --openings.")
        file = codecs.getwriter("utf-8")(saved) if saved else stdout
        writer = csv.DictWriter(file, list(first), lineterminator="\n")
        writer.writeheader()
        for row in chain([first], rows):
            writer.writerow({name: inert(value) for name, value in row.items()})
