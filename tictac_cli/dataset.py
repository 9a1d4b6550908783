"""`tictac dataset`"""

import codecs
import csv
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import tictac
from tictac.agents.loading import best_player
from tictac.core import registry
from tictac.learners.datasets import self_play_rows
from tictac.store.atomic import replacing
from tictac_cli.common import check_output, game_option, reserved_stdout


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
@click.option("--seed", default=0, help="For self-play: seeds the openings and the agent.")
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
    if out != "-":
        check_output(out)
    with ExitStack() as stack:
        file: Any = stack.enter_context(reserved_stdout())
        rows: Iterator[dict[str, Any]]
        if labels or (rules == TTT and not agent):
            rows = labelled_rows(labels or "rules")
        else:
            player = stack.enter_context(
                tictac.load(agent or best_player(rules or tictac.game(registry.USUAL)), rules)
            )
            rows = self_play_rows(player, **self_play)
        first = next(rows)
        if out != "-":
            file = codecs.getwriter("utf-8")(stack.enter_context(replacing(Path(out))))
        writer = csv.DictWriter(file, list(first), lineterminator="\n")
        writer.writeheader()
        writer.writerow(first)
        writer.writerows(rows)
