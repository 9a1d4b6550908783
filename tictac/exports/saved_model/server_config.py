"""`models.config`, the list of models that TF Serving reads."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf import text_encoding, text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from tictac.support import checks
from tictac.support.errors import ModelError, SettingError, first_line, quoted

CONFIG = "models.config"
IN_CONTAINER = "/models"
"""Where a container sees the folder, unless the entries say otherwise."""

_URI = re.compile(r"[A-Za-z][A-Za-z0-9.]+://")
_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_COMMENT_OR_STRINGS = re.compile(rf"#.*|(?P<strings>(?:{_STRING})(?:\s*(?:{_STRING}))*)")


def checked_base_path(value: Any) -> str:
    """A base path as the server takes it: an absolute POSIX path, or a URI."""
    path = checks.path("base_path", value).as_posix()
    if isinstance(value, str) and _URI.match(value):
        path = value  # a Path would merge the two slashes
    if not _is_absolute(path):
        raise SettingError(
            "base_path must be an absolute path on the server, such as /models, or a URI, "
            f"not {quoted(path)}."
        )
    return checked_utf8("base_path", path).rstrip("/")


def checked_utf8(name: str, path: str) -> str:
    """Refuses a path with bytes that neither protobuf nor TensorFlow can hold."""
    try:
        path.encode()
    except UnicodeEncodeError:
        raise SettingError(f"{name} must be a path in UTF-8, not {quoted(path)}.") from None
    return path


class Config:
    """A folder's `models.config`. Edits are made to its text, so that comments are kept."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.path = folder, folder / CONFIG
        try:
            self._saved = self.path.read_bytes() if self.path.exists() else b""
            self.text = self._saved.decode("utf-8-sig")  # the server cannot read a BOM
            self._message = _parse(self.text)
        except UnicodeError:
            raise ModelError(f"cannot read {self.path}. Save it as UTF-8.") from None
        except (OSError, ValueError, RecursionError, text_format.Error) as error:
            raise ModelError(f"cannot read {self.path}: {first_line(error)}.") from None

    @property
    def entries(self) -> Any:
        """The `ModelConfig` messages."""
        return self._message.model_config_list.config

    @property
    def is_changed(self) -> bool:
        """Whether the text differs from the file."""
        return self.text.encode() != self._saved

    def entry(self, name: str) -> Any:
        """One model's `ModelConfig`, or None."""
        return next((entry for entry in self.entries if entry.name == name), None)

    def base_paths(self) -> list[str]:
        """Where the server sees the folder, according to the entries of the models in it."""
        places = (_split(entry.base_path) for entry in self.entries)
        return sorted({base for base, name in places if os.path.isdir(self._folder / name)})

    def list_model(self, name: str, base_path: str | None) -> None:
        """Adds an entry, or moves it if a `base_path` is given, and checks the result."""
        if entry := self.entry(name):
            if base_path is not None and entry.base_path != f"{base_path}/{name}":
                self._move(entry, f"{base_path}/{name}")
        elif not self._message.HasField("custom_model_config"):
            self._check()
            self._add(name, self._usual_base_path() if base_path is None else base_path)
        self._check()

    def _usual_base_path(self) -> str:
        """The base path of the entries that are there, or else the one that a container has."""
        # An entry whose path exists on this machine, outside the folder, says nothing about it.
        bases = self.base_paths() or sorted(
            {
                _split(entry.base_path)[0]
                for entry in self.entries
                if _split(entry.base_path)[1] == entry.name and not os.path.exists(entry.base_path)
            }
        )
        if len(bases) > 1:
            raise ModelError(
                f"{self.path} has entries under {quoted(bases[0])} and {quoted(bases[1])}. "
                "Give a base path, to say where the server sees the folder."
            )
        return bases[0] if bases else IN_CONTAINER

    def _add(self, name: str, base: str) -> None:
        entry = self.entries.add(name=name, base_path=f"{base}/{name}", model_platform="tensorflow")
        block = f"  config {{\n{text_format.MessageToString(entry, indent=4)}  }}\n"
        code = _code(self.text)
        end = max(code.rfind("}"), code.rfind(">"))
        if end < 0:
            end, block = len(self.text), f"model_config_list {{\n{block}}}\n"
        if self.text[:end].rpartition("\n")[2]:
            block = "\n" + block
        if "\r\n" in self.text:
            block = block.replace("\n", "\r\n")
        self.text = self.text[:end] + block + self.text[end:]

    def _move(self, entry: Any, base_path: str) -> None:
        """Replaces the one string whose change gives the text the wanted meaning."""
        entry.base_path = base_path
        literal = f'"{text_encoding.CEscape(base_path, as_utf8=True)}"'
        for match in _COMMENT_OR_STRINGS.finditer(self.text):
            edited = self.text[: match.start()] + literal + self.text[match.end() :]
            if match["strings"] and _parse(edited) == self._message:
                self.text = edited
                return
        raise ModelError(f"cannot move {entry.name} in {self.path}. Edit its base_path yourself.")

    def _check(self) -> None:
        for fault in self._faults():
            raise ModelError(f"TF Serving would refuse {self.path}: {fault}.")

    def _faults(self) -> Iterator[str]:
        """What the server checks beyond the message's syntax."""
        if stray := re.search(r"[^\t-\r -~]", _code(self.text)):
            line = self.text.count("\n", 0, stray.start()) + 1
            yield f"line {line} holds the character {quoted(stray[0])}. Delete it"
        if self._message.HasField("custom_model_config"):
            yield "it needs a model_config_list in place of custom_model_config"
        names = [entry.name for entry in self.entries]
        for entry in self.entries:
            name = quoted(entry.name)
            if names.count(entry.name) > 1:
                yield f"it lists {name} twice. Delete one entry"
            if not _is_absolute(entry.base_path):
                yield (
                    f"the base_path of {name} is {quoted(entry.base_path)}. "
                    "Make it a path that begins with /, or a URI"
                )
            if bool(entry.model_platform) == bool(entry.model_type):
                yield f'{name} needs model_platform: "tensorflow", and no model_type'


def _parse(text: str) -> Any:
    return text_format.Parse(text, ModelServerConfig())


def _code(text: str) -> str:
    """The text with blanks in place of its comments and strings."""
    return _COMMENT_OR_STRINGS.sub(lambda match: " " * len(match[0]), text)


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_URI.match(path))


def _split(path: str) -> tuple[str, str]:
    """A model's path as its base path and the name of its folder."""
    base, _, name = path.rstrip("/").rpartition("/")
    return base, name
