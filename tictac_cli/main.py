"""The entry point: gathers the commands, quietens the libraries, and turns errors into one line."""

import io
import logging
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

import tictac
from tictac.support.chatter import LOG_LEVEL, ONLY_FATAL
from tictac.support.errors import first_line, printable
from tictac.support.machine import THREAD_POOLS, core_count

BAD_INPUT, INTERRUPTED = 2, 130
_COMMANDS = """analyze audit balance bench book check dataset engine export match models play sweep
tournament train web.cli"""


@click.group(context_settings={"show_default": True, "max_content_width": 100})
@click.version_option(tictac.__version__, prog_name="tictac")
def cli() -> None:
    """Train game-playing networks, measure them, and export them for TF Serving.

    An AGENT is NAME[,key=value...]: an installed model such as ut3-td, a run or model folder,
    random, greedy, minimax, mcts, rules, openspiel, py:FILE.py:NAME, ugi:COMMAND, codingame:COMMAND
    or http://HOST:8501/v1/models/NAME.

    \b
    Example:
      tictac play ut3-td --level 2
    """


def commands() -> click.Group:
    """Imports the commands. `main` does this, so that it can catch a Ctrl-C meanwhile."""
    for module in _COMMANDS.split():
        cli.add_command(import_module(f"tictac_cli.{module}").command)
    return cli


def main() -> NoReturn:
    """Runs the command line, and exits."""
    try:
        _set_up_process()
        status = commands().main(prog_name="tictac", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = 0
    except click.ClickException as error:
        status = _fail(_misplaced(error) or error.format_message())
    except tictac.TictacError as error:
        status = _fail(str(error))
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except MemoryError:
        status = _fail("there is too little memory for this.")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or flushing stdout at exit fails again
        where = f"{error.filename}: " if error.filename else ""
        status = 1 if isinstance(error, BrokenPipeError) else _fail(f"{where}{first_line(error)}.")
    sys.exit(status or 0)


def _misplaced(error: click.ClickException) -> str | None:
    """Says so if an argument was given as an option, which it is in other commands."""
    if isinstance(error, click.NoSuchOption) and error.ctx:
        for each in error.ctx.command.params:
            if isinstance(each, click.Argument) and error.option_name == f"--{each.name}":
                return f"{error.ctx.info_name} takes its {each.name} without {error.option_name}."
    return None


def _fail(message: str) -> int:
    click.echo(f"Error: {printable(' '.join(message.split()))}", err=True)
    return BAD_INPUT


def _set_up_process() -> None:
    """Sets up TensorFlow, logging and signals, which the library leaves to whoever calls it."""
    os.environ.setdefault(LOG_LEVEL, ONLY_FATAL)
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # quicker, but off by default on AMD
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # Otherwise the first process takes nearly all of a GPU's memory, and leaves its workers none.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    # Our networks are small, so a large thread pool would only take cores from self-play.
    for name in THREAD_POOLS:
        os.environ.setdefault(name, str(max(1, core_count() // 4)))
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    log = logging.getLogger("tictac")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    # Ending as Ctrl-C does lets a match report its games, and stop the programs that it started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
