"""`sweep.json`: what a folder's sweep is, which runs have finished, and which files it wrote."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.game import Game
from tictac.learners.sweeps.grid import Grid, Trial
from tictac.learners.sweeps.results import RESULTS
from tictac.runs.run import CONFIG, CURVES, METRICS
from tictac.runs.sources import digest
from tictac.store.atomic import replace_text, replacing
from tictac.store.formats import FORMAT, read_versioned
from tictac.store.migrations import sweep_digests
from tictac.support.errors import RunError, TictacError

LEDGER = "sweep.json"


class Ledger:
    """A sweep may be called again with more or fewer values and seeds, but with no other change."""

    def __init__(self, folder: Path, method: str, game: Game, grid: Grid) -> None:
        self._folder, path = folder, folder / LEDGER
        saved = read_versioned(path, RunError) if path.exists() else {}
        for key, kind in {"grid": list, "finished": list, "written": dict}.items():
            if not isinstance(saved.get(key, kind()), kind):
                raise RunError(f"{path} is damaged: its {key} is no {kind.__name__}.")
        self.grid = grid.varying(saved.get("grid", []))
        """The call's grid, in which an option that has varied before still does."""
        terms = {"method": method, "options": self.grid.fixed, "grid": sorted(self.grid.axes)}
        if saved:
            self._check_same(saved, terms, game)
        self._terms = terms | {"game": game.name, "rules": saved.get("rules", game.fingerprint)}
        self.finished = {
            name
            for name in map(str, saved.get("finished", ()))
            if all((folder / name / file).is_file() for file in (CONFIG, METRICS))
        }
        self._files = folder / RESULTS, folder / CURVES
        self._written = saved["written"] if "written" in saved else sweep_digests(*self._files)
        self._check_own_files()
        self._write()

    def add(self, trial: Trial) -> None:
        """Notes that a run has finished."""
        self.finished.add(trial.folder)
        self._write()

    def replace(self, files: dict[str, bytes]) -> None:
        """Writes the results. Their digests are noted first, so a kill leaves no unknown file."""
        self._check_own_files()
        for name, contents in files.items():
            path = self._folder / name
            old = [digest(path)] if path.exists() else []
            self._written[name] = [hashlib.sha256(contents).hexdigest(), *old]
            self._write()
            with replacing(path) as file:
                file.write(contents)

    def _check_same(self, saved: dict[str, Any], terms: dict[str, Any], game: Game) -> None:
        another = f"{self._folder} holds another sweep"
        for key in (key for key, value in terms.items() if saved.get(key) != value):
            raise RunError(f"{another}, whose {key} was {saved.get(key)}. Choose another folder.")
        try:
            registry.known_game(str(saved.get("game")), str(saved.get("rules")), game, "it")
        except TictacError as error:
            raise RunError(f"{another}: {error}") from None

    def _check_own_files(self) -> None:
        for path in self._files:
            if path.exists() and digest(path) not in self._written.get(path.name, ()):
                raise RunError(
                    f"{path} is not as this sweep left it, so it is not replaced. "
                    "Rename it, and the sweep will write its own."
                )

    def _write(self) -> None:
        contents = {"format": FORMAT, **self._terms, "finished": sorted(self.finished)}
        text = json.dumps(contents | {"written": self._written}, indent=1)
        replace_text(self._folder / LEDGER, text + "\n")
