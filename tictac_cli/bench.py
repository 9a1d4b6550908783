"""`tictac bench`"""

import click

from tictac_cli.common import json_option, print_json


@click.command("bench")
@click.argument("model", default="ut3-td")
@json_option
def command(model: str, as_json: bool) -> None:
    """Time move generation, search and self-play on one core.

    The signature is a count of nodes, which changes only when the engine's play does. With the
    openspiel extra, OpenSpiel's MCTS is timed on the same positions.

    \b
    Example:
      tictac bench --json
    """
    from tictac.learners.bench import bench

    result = bench(model)
    if as_json:
        print_json(result)
        return
    click.echo(
        f"perft {result.perft_depth}    {result.perft:,} sequences, "
        f"{result.perft_per_second:,.0f}/s"
    )
    click.echo(f"search     {result.nodes_per_second:,.0f} nodes/s")
    click.echo(f"self-play  {result.positions_per_second:,.0f} positions/s")
    if result.openspiel_playouts_per_second:
        click.echo(
            f"OpenSpiel  {result.openspiel_playouts_per_second:,.0f} playouts/s: "
            f"{result.nodes_per_playout:.0f} nodes for each playout"
        )
    click.echo(f"signature  {result.signature}")
