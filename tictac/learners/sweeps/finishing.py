"""Bringing one run of a sweep or a playtest to its end, however far an earlier call got with it."""

from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.game import Game
from tictac.learners.methods import METHODS
from tictac.learners.train import train
from tictac.runs.checkpoint import STATE, read_checkpoint
from tictac.runs.folder import wait_until_free
from tictac.runs.options import new_settings, options_of
from tictac.runs.run import CONFIG, Run, open_run
from tictac.runs.settings import Settings
from tictac.store.models import versions
from tictac.support.errors import RunError

_MOMENT = 0.001  # the least budget, in minutes


def finish_run(
    method: str, folder: Path, game: Game, options: dict[str, Any], callbacks: Any = None
) -> None:
    """Trains a run to its end. One that is already there gets only the rest of its budget."""
    wait_until_free(folder)  # a trainer outlives a killed sweep by a moment
    rest: dict[str, Any] | None = {}
    if (folder / CONFIG).exists():
        _check_same(run := open_run(folder), METHODS[method], game, options)
        rest = _rest_of_budget(run)
    if rest is not None:
        train(method, folder, game=game, callbacks=callbacks, **options | rest)


def _check_same(run: Run, kind: type[Settings], game: Game, options: dict[str, Any]) -> None:
    """Refuses a run that these options did not start."""
    wanted = new_settings(kind, options, game)
    for name in ("method", *(each for each in options_of(kind) if each != "workers")):
        found, value = run.config.get(name), getattr(wanted, name)
        is_rounded = name == "minutes" and found and value and abs(found - value) < 0.01
        if found != value and not is_rounded:
            raise RunError(
                f"{run.path} holds a run whose {name} is {found}, not {value}. Move it away."
            )
    registry.known_game(game.name, run.config.get("fingerprint", ""), game, str(run.path))


def _rest_of_budget(run: Run) -> dict[str, float] | None:
    """The `minutes` and `games` that a run has left, or None if it has finished.

    It is empty if the run needs no other budget: one that goes on knows how many `steps` it has
    left.
    """
    if (checkpoint := read_checkpoint(run.path)) is None:
        return {}
    if any(name.startswith("user_") for name in checkpoint.arrays):
        raise RunError(f"{run.path} holds a run with its own optimizer or rate. Move it away.")
    counters, config = checkpoint.notes["counters"], run.config
    if checkpoint.notes["progress"] < 1:
        done = {"minutes": counters["seconds"] / 60, "games": counters["games"]}
        return {name: max(config[name] - done[name], _MOMENT) for name in done if config.get(name)}
    if not versions(run.model_dir):  # It was cut off in its export, so it is trained anew.
        (run.path / STATE).unlink()
        return {}
    is_rated = checkpoint.notes["reports"][-1]["step"] == counters["step"]
    return None if is_rated else {"minutes": _MOMENT}
