"""Telling a server of a new version, through the folder's `models.config` and `compose.yaml`."""

import logging
from pathlib import Path

from filelock import FileLock

from tictac.exports.saved_model import compose
from tictac.exports.saved_model.server_config import CONFIG, Config
from tictac.store.atomic import replace_text
from tictac.support.errors import ModelError, first_line

_log = logging.getLogger(__name__)


def list_version(version: Path, base_path: str | None) -> None:
    """Lists the model of `FOLDER/NAME/N`. If this fails, `models.config` is as it was."""
    folder, name = version.parents[1], version.parent.name
    try:
        with FileLock(folder / f".{CONFIG}.lock"):
            config = Config(folder)
            config.list_model(name, base_path)
            compose.update(folder, config)
            if config.is_changed:
                replace_text(config.path, config.text)
    except OSError as error:
        raise ModelError(f"cannot write {error.filename or folder}: {first_line(error)}.") from None
    _warn_if_not_served(config, version)


def _warn_if_not_served(config: Config, version: Path) -> None:
    name = version.parent.name
    entry = config.entry(name)
    policy = entry.model_version_policy
    if policy.HasField("specific") and int(version.name) not in policy.specific.versions:
        cause = f"pins it to version {' and '.join(map(str, policy.specific.versions))}"
    elif not entry.base_path.rstrip("/").endswith(f"/{name}"):
        cause = f"takes it from {entry.base_path!r}"
    else:
        return
    _log.warning("Version %s of %s will not be served: %s %s.", version.name, name, CONFIG, cause)
