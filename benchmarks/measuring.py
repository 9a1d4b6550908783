"""What the benchmarks share. They read peak memory and pin cores as Linux does."""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

import tictac

TICTAC = [sys.executable, "-m", "tictac_cli"]
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def peak_gigabytes(who: int = resource.RUSAGE_SELF) -> float:
    """The most memory that this process, or its largest finished child, has held."""
    return resource.getrusage(who).ru_maxrss / 2**20


def tictac_json(*arguments: object, **options: Any) -> Any:
    """Runs a command, and returns its JSON."""
    command = [*TICTAC, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True, **options).stdout)


def match_parser(about: str | None, games: int) -> argparse.ArgumentParser:
    """The arguments of a benchmark that plays some agents against another's program."""
    parser = argparse.ArgumentParser(
        description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("agents", nargs="+", metavar="AGENT")
    for name, default in {"games": games, "jobs": 2, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    return parser


def play_matches(asked: argparse.Namespace, example: str, rival: str, openings: int = 0) -> None:
    """Plays a game of examples/ in C. A match with a forfeit measures nothing, so it is refused."""
    terms = {"game": f"c:{EXAMPLES / example}", "jobs": asked.jobs, "seed": asked.seed}
    for agent in asked.agents:
        result = tictac.match(agent, rival, asked.games, openings=openings, progress=True, **terms)
        if any(result.forfeits):
            sys.exit(f"{sum(result.forfeits)} games were forfeited, so there is no result.")
        ours, theirs = (f"{ms or 0:.2f} ms" for ms in result.ms_per_move)
        print(f"{result}\n{result.distinct_games:,} distinct games; {ours} a move against {theirs}")
        if result.interrupted:
            return
