import os
import shutil
import subprocess
import sys

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import ROOT, TICTAC, TTT, wait_until
from tests.support.rest_double import call
from tictac.exports.saved_model import compose, listing
from tictac.exports.saved_model.server_config import Config
from tictac.store.models import INSTALLED, find_model, installed_names, versions


def listed(folder):
    return {entry.name: entry.base_path for entry in Config(folder).entries}


def start_export(folder, *arguments):
    return subprocess.Popen(
        [*TICTAC, "export", "ttt-cmaes", "--to", folder, *arguments], stdout=subprocess.DEVNULL
    )


def test_saved_models_is_a_servers_folder():
    assert listed(INSTALLED) == {name: f"/models/{name}" for name in installed_names()}
    assert (INSTALLED / "compose.yaml").read_text() == compose.text_for(
        INSTALLED, Config(INSTALLED)
    )


def test_a_users_network_is_exported_with_its_dropout_off(tmp_path):
    layers = keras.layers
    dense = layers.Dense(9, kernel_initializer=keras.initializers.GlorotUniform(0))
    network = keras.Sequential(
        [keras.Input((3, 3, 3)), layers.Flatten(), layers.Dropout(0.5), dense]
    )
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / ".last-version").write_text("4\n")  # of a version that has been deleted
    version = tictac.export(network, game="ttt", to=tmp_path, name="mine")
    assert version == tmp_path / "mine" / "5"
    assert listed(tmp_path) == {"mine": "/models/mine"}
    position = TTT.parse("b2 a1")
    [row] = call(version, "serving_default", position=[str(position)])
    assert row["move"] == tictac.load(network).move(position) == tictac.load(version).move(position)
    planes = TTT.planes([position])
    np.testing.assert_array_equal(tictac.keras_model(version)(planes), network(planes))


def test_an_export_keeps_the_users_files_and_names_no_folder_of_this_machine(tmp_path):
    base = tmp_path / "ttt-cmaes"
    theirs = [base / ".staging" / "notes.txt", base / ".lock", base / "README"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    tictac.export("ttt-cmaes", tmp_path)
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    contents = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for folder in (tmp_path, ROOT / "tictac", sys.prefix):
        assert os.fsencode(folder) not in contents


def test_a_last_version_file_of_another_program_is_kept(tmp_path):
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot" / ".last-version").write_text("v1.2\n")
    with pytest.raises(tictac.TictacError, match=r"tictac did not write .*last-version"):
        tictac.export("ttt-cmaes", tmp_path, "bot")
    assert [path.read_text() for path in (tmp_path / "bot").iterdir()] == ["v1.2\n"]


@pytest.mark.slow
def test_exports_that_race_or_are_killed(tmp_path):
    victim = start_export(tmp_path, "--name", "bot")
    wait_until((tmp_path / "bot" / ".tictac-staging" / "variables").exists)
    victim.kill()
    victim.wait()
    assert (versions(tmp_path / "bot"), listed(tmp_path)) == ([], {})

    racers = [start_export(tmp_path, "--name", name) for name in ("bot", "bot", "other")]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert [version.name for version in versions(tmp_path / "bot")] == ["1", "2"]
    assert set(listed(tmp_path)) == {"bot", "other"}
    assert not (tmp_path / "bot" / ".tictac-staging").exists()
    assert call(tmp_path / "bot", "serving_default", position=["XX./OO./..."])[0]["square"] == "c1"


def test_a_failed_export_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    shutil.copytree(find_model("ttt-cmaes").path, tmp_path / "bot" / "1")
    monkeypatch.setattr(listing, "replace_text", full_disk)
    monkeypatch.setattr(
        "tictac.exports.saved_model.publish.write_version", lambda to, *_: to.mkdir()
    )
    with pytest.raises(tictac.TictacError, match="No space left"):
        tictac.export("ttt-cmaes", tmp_path, "bot")
    assert [version.name for version in versions(tmp_path / "bot")] == ["1"]
    assert not (tmp_path / "models.config").exists()


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("ttt-cmaes", {"name": "taken"}, "holds a model of ut3, not ttt"),
        ("ttt-cmaes", {"name": "../up"}, "cannot name a model"),
        ("ttt-cmaes", {"base_path": "models"}, "absolute"),
        ("ttt-cmaes", {"game": "ut3"}, "plays ttt"),
        ("ttt-cmas", {}, "Did you mean 'ttt-cmaes'"),
        (
            [keras.layers.Flatten(), keras.layers.Dense(2)],
            {},
            r"must return \[batch, 1\] or \[batch, 9\]",
        ),
        (
            [keras.layers.Flatten(), keras.layers.Dense(1)],
            {"game": "ut3"},
            "does not take the planes",
        ),
        (
            [keras.layers.Conv2D(9, 3, groups=3, name="grouped"), keras.layers.Flatten()],
            {},
            "the layer 'grouped' needs XLA",
        ),
        ("ttt-cmaes", {"base_path": "C:/models"}, "absolute"),
        ("ttt-cmaes", {"base_path": "/mod\udce8ls"}, "UTF-8"),
        ([keras.layers.Lambda(lambda planes: planes[:, 0, 0, :1])], {}, "would not reload"),
    ],
)
def test_refusals_write_nothing(tmp_path, model, options, cause):
    shutil.copytree(find_model("ut3-td").path, tmp_path / "taken" / "1")
    before = set(tmp_path.rglob("*"))
    if isinstance(model, list):
        model = keras.Sequential([keras.Input((3, 3, 3)), *model])
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.export(model, to=tmp_path, **options)
    assert set(tmp_path.rglob("*")) == before
