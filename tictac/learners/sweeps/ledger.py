"""The file in which a sweep or a playtest notes its options, and the results that it wrote."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from tictac.core import registry
from tictac.core.game import Game
from tictac.learners.sweeps.grid import Grid
from tictac.learners.sweeps.results import RESULTS
from tictac.runs.run import CONFIG, CURVES, METRICS
from tictac.runs.sources import digest
from tictac.store.atomic import replace_text, replacing
from tictac.store.formats import FORMAT, read_versioned
from tictac.store.migrations import sweep_digests
from tictac.support.errors import RunError, TictacError


class Ledger:
    """A subclass reads the `saved` entries, checks them against its call, and notes its own."""

    noun: ClassVar[str]
    file: ClassVar[str]
    results: ClassVar[Sequence[str]]
    """The names of the files that it may replace."""

    def __init__(self, folder: Path, **kinds: type) -> None:
        """`kinds` has the types of the subclass's entries."""
        self._folder, path = folder, folder / self.file
        self.saved = read_versioned(path, RunError) if path.exists() else {}
        for key, kind in (kinds | {"written": dict}).items():
            if not isinstance(self.saved.get(key, kind()), kind):
                raise RunError(f"{path} is damaged: its {key} is no {kind.__name__}.")
        self._entries: dict[str, Any] = {}
        self._written = self.saved.get("written", {})

    def note(self, **entries: Any) -> None:
        """Saves some entries, beside those that were noted before."""
        self._entries |= entries
        text = json.dumps({"format": FORMAT, **self._entries, "written": self._written}, indent=1)
        replace_text(self._folder / self.file, text + "\n")

    def replace(self, files: dict[str, bytes]) -> None:
        """Writes the results. Their digests are noted first, so a kill leaves no unknown file."""
        self._check_own_files()
        for name, contents in files.items():
            path = self._folder / name
            old = [digest(path)] if path.exists() else []
            self._written[name] = [hashlib.sha256(contents).hexdigest(), *old]
            self.note()
            with replacing(path) as file:
                file.write(contents)

    def _check_terms(self, terms: dict[str, Any]) -> None:
        for key, value in terms.items():
            if self.saved and self.saved.get(key) != value:
                raise RunError(
                    f"{self._folder} holds another {self.noun}, whose {key} was "
                    f"{self.saved.get(key)}. Choose another folder."
                )

    def _check_own_files(self) -> None:
        for path in (self._folder / name for name in self.results):
            if path.exists() and digest(path) not in self._written.get(path.name, ()):
                raise RunError(
                    f"{path} is not as this {self.noun} left it, so it is not replaced. "
                    f"Rename it, and the {self.noun} will write its own."
                )


class SweepLedger(Ledger):
    """`sweep.json`. When a sweep is called again, only its values and seeds may change."""

    noun, file, results = "sweep", "sweep.json", (RESULTS, CURVES)

    def __init__(self, folder: Path, method: str, game: Game, grid: Grid) -> None:
        super().__init__(folder, grid=list, finished=list)
        saved = self.saved
        self.grid = grid.varying(saved.get("grid", []))
        """The call's grid, in which an option that has varied before still does."""
        terms = {"method": method, "options": self.grid.fixed, "grid": sorted(self.grid.axes)}
        self._check_terms(terms)
        if saved:
            try:
                registry.known_game(str(saved.get("game")), str(saved.get("rules")), game, "it")
            except TictacError as error:
                raise RunError(f"{folder} holds another sweep: {error}") from None
        self.finished = {
            name
            for name in map(str, saved.get("finished", ()))
            if all((folder / name / file).is_file() for file in (CONFIG, METRICS))
        }
        if "written" not in saved:
            self._written = sweep_digests(folder / RESULTS, folder / CURVES)
        self._check_own_files()
        rules = saved.get("rules", game.fingerprint)
        self.note(**terms, game=game.name, rules=rules, finished=sorted(self.finished))

    def add(self, run: str) -> None:
        """Notes that the run in a folder has finished."""
        self.finished.add(run)
        self.note(finished=sorted(self.finished))
