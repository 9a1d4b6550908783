"""Pyodide and its NumPy: pinned, fetched by the user's own npm and pip, and cached."""

import hashlib
import logging
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tictac.support.cache import cache_folder
from tictac.support.errors import SettingError, first_line, printable

_SECONDS = 600

_log = logging.getLogger(__name__)


class Archive(NamedTuple):
    """A file of a package registry's."""

    name: str
    sha256: str
    command: str
    """It puts the file in the current folder."""

    def read(self, given: Path | None) -> bytes:
        """Its contents: from the `given` folder, or else from the cache, which it fills."""
        if given:
            try:
                return self._checked(given / self.name)
            except OSError as error:
                raise SettingError(
                    f"cannot read {given / self.name}: {first_line(error)}. "
                    f"`{self.command}` fetches it."
                ) from None
        cached = cache_folder() / self.name
        with suppress(FileNotFoundError, SettingError):
            return self._checked(cached)
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder:
            self._fetch(Path(folder))
            contents = self._checked(fetched := Path(folder, self.name))
            fetched.replace(cached)
        return contents

    def _fetch(self, folder: Path) -> None:
        _log.warning(f"Fetching {self.name}, which later exports will find in the cache.")
        tool, *arguments = self.command.split()
        # They run in the user's folder, whose configuration may name a registry.
        if tool == "pip":
            command = [sys.executable, "-P", "-m", "pip", *arguments, "--dest", str(folder)]
        else:
            command = [shutil.which(tool) or tool, *arguments, "--pack-destination", str(folder)]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
            )
            if (folder / self.name).is_file():
                return
            lines = done.stderr.decode(errors="replace").strip().splitlines() or ["nothing"]
            gist = next((line for line in lines if "error" in line.lower()), lines[-1])
            cause = f"{tool} says {printable(gist[:200]).rstrip('.')}"
        except subprocess.TimeoutExpired:
            cause = f"{tool} has not finished in {_SECONDS} s"
        except OSError:
            cause = f"{tool} is not installed"
        commands = " and ".join(f"`{each.command}`" for each in (PYODIDE, NUMPY))
        raise SettingError(
            f"cannot fetch {self.name}, for which it needs a network once: {cause}. On a machine "
            f"that has one, run {commands}, and give a copy of that folder as --runtime."
        )

    def _checked(self, path: Path) -> bytes:
        contents = path.read_bytes()
        if hashlib.sha256(contents).hexdigest() != self.sha256:
            raise SettingError(
                f"{path} is damaged, or is another file: its SHA-256 is not {self.sha256}. "
                f"Fetch it again, with `{self.command}`."
            )
        return contents


PYODIDE = Archive(
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "npm pack pyodide@314.0.8",
)
NUMPY = Archive(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pip download numpy==2.6.0 --no-deps --python-version 3.14"
    " --platform pyemscripten_2026_0_wasm32",
)
