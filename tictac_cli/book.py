"""`tictac book`"""

import os
import shlex
from pathlib import Path

import click

from tictac.support import checks
from tictac.support.errors import SettingError
from tictac.support.machine import core_count
from tictac.support.progress import progress_bar
from tictac_cli.common import game_option, json_option, print_json


@click.command("book")
@click.argument("model")
@click.option("--to", metavar="DIR", required=True, help="The folder of models to publish in.")
@click.option("--name", help="The name to publish it under.  [default: its own]")
@click.option("--nodes", default=100_000_000, help="Nodes to search in the likeliest position.")
@click.option("--min-nodes", default=3_000_000, help="A line ends when it would get fewer nodes.")
@click.option("--jobs", type=int, help="Searches at once.  [default: one for each core]")
@game_option
@json_option
def command(
    model: str,
    to: str,
    name: str | None,
    nodes: int,
    min_nodes: int,
    jobs: int | None,
    game: str | None,
    as_json: bool,
) -> None:
    """Publish a model with an opening book from its own search.

    Ctrl-C publishes the plies that have been searched so far. However it was
    stopped, the same command goes on from there.

    \b
    Example:
      tictac book runs/td --to serving --name bot
    """
    from tictac.exports.source import Source
    from tictac.learners.book import Study
    from tictac.store.books import Book

    source = Source(model, name, game)
    study = Study(source, nodes, min_nodes, core_count() if jobs is None else jobs)
    from tictac.exports.saved_model.export import prepare_version
    from tictac.exports.saved_model.publish import check_writable

    export = prepare_version(source, Path(os.path.abspath(checks.path("to", to))), None)
    base = export.folder / export.name
    check_writable(base)
    notes = study.notes_in(base)
    entries, interrupted = [], False
    try:
        with progress_bar("book", visible=True) as report:
            for entry in study.entries(notes, report):
                entries.append(entry)
    except KeyboardInterrupt:
        if not entries:
            raise
        interrupted = True
    if not entries:
        notes.path.unlink(missing_ok=True)
        raise SettingError(
            f"the book would be empty: with --nodes {nodes}, no position of {source.name} is "
            f"likely enough to get --min-nodes {min_nodes}. Raise the first, or lower the second."
        )
    where = shlex.join([model, "--to", to])
    facts = {
        "command": f"tictac book {where} --nodes {nodes} --min-nodes {min_nodes}",
        "positions": len(entries),
        "seconds": notes.seconds,
        "cores": study.jobs,
        "interrupted": interrupted,
    }
    path = export._replace(book=Book(entries), card=export.card | {"book": facts}).run()
    if as_json:
        print_json({"name": export.name, "version": int(path.name), "path": path, "book": facts})
    else:
        click.echo(f"{export.name} version {path.name}, with {len(entries):,} positions: {path}")
    if interrupted:
        raise KeyboardInterrupt
    notes.path.unlink(missing_ok=True)  # a twin of this command may have deleted them
