"""Damaged and oversized files get one line, with little memory and before TensorFlow loads."""

import json
import resource
import shutil
import zipfile

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import cli
from tictac.networks.files import reloaded
from tictac.runs.checkpoint import read_checkpoint
from tictac.store import cards
from tictac.store.models import CARD, NETWORK, PATTERN_WEIGHTS, find_model


def capped(*arguments):
    """Runs a command in 2 GB of address space, in which TensorFlow cannot even be imported."""
    return cli(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31,) * 2))


def edit_config(version, edit):
    with zipfile.ZipFile(version / NETWORK) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    config = json.loads(members["config.json"])
    edit([layer["config"] for layer in config["config"]["layers"]], config["config"]["layers"])
    with zipfile.ZipFile(version / NETWORK, "w") as archive:
        for name, contents in (members | {"config.json": json.dumps(config)}).items():
            archive.writestr(name, contents)


def add_member(path, name, megabytes):
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as member,
    ):
        member.write(b"no array" + bytes(megabytes * 2**20))


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def flip(path):
    contents = bytearray(path.read_bytes())
    contents[len(contents) // 2] ^= 1
    path.write_bytes(contents)


def widen(units):
    return lambda at: edit_config(at, lambda dense, _: dense[2].update(units=units))


def call_function(module, name):
    function = {"module": module, "class_name": "function", "config": name}
    return lambda at: edit_config(at, lambda dense, _: dense[2].update(activation=function))


def use_layer(name):
    return lambda at: edit_config(at, lambda _, layers: layers[2].update(class_name=name))


@pytest.mark.parametrize(
    ("model", "damage", "cause"),
    [
        ("ut3-td", lambda at: add_member(at / PATTERN_WEIGHTS, "x.npy", 20), "unpacks to 20 MB"),
        ("ut3-td", lambda at: add_member(at / PATTERN_WEIGHTS, "x.txt", 0), "npz is damaged"),
        ("ut3-td", lambda at: (at / CARD).write_bytes(bytes(2**25)), "larger than 16 MB"),
        ("ttt-dqn", widen(2_000_000), "damaged: its layers are larger than its weights"),
        ("ttt-dqn", lambda at: cut(at / NETWORK), "model.keras is damaged"),
        ("ttt-dqn", lambda at: flip(at / NETWORK), "fails its checksum"),
        ("ttt-dqn", call_function("keras.utils", "set_random_seed"), "no part of a network"),
        ("ttt-dqn", call_function("keras", "config.enable_traceback_filtering"), "no part of"),
        ("ttt-dqn", use_layer("TFSMLayer"), "foreign code"),
    ],
)
def test_a_damaged_model_is_refused_in_one_line(tmp_path, model, damage, cause):
    version = shutil.copytree(find_model(model).path, tmp_path / "1")
    damage(version)
    done = capped("analyze", version)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_layers_that_outgrow_their_weights_only_together_are_refused(tmp_path):
    version = shutil.copytree(find_model("ttt-dqn").path, tmp_path / "1")
    edit_config(version, lambda dense, _: [each.update(units=150_000) for each in dense[2:4]])
    with pytest.raises(tictac.TictacError, match="layers are larger than its weights"):
        tictac.keras_model(version)


def test_what_networks_are_made_of_is_admitted():
    layers, planes = keras.layers, keras.Input((3, 3, 3))
    inner = keras.Sequential([layers.Conv2D(4, 2, kernel_regularizer="l2"), layers.PReLU()])
    inner.compile("adam", "mse")
    hidden = layers.BatchNormalization()(inner(planes))[:, 0] * 2 + keras.ops.ones(4)
    hidden = layers.GRU(3, kernel_constraint="non_neg")(keras.activations.gelu(hidden))
    network = keras.Model(planes, layers.Dense(1, keras.ops.tanh)(layers.Dropout(0.1)(hidden)))
    inputs = np.ones((2, 3, 3, 3))
    np.testing.assert_array_equal(reloaded(network)(inputs), network(inputs))


@pytest.mark.parametrize("listed", [True, False], ids=["today's", "version 1.0's"])
def test_a_checkpoint_that_lacks_an_array_is_refused(tmp_path, without_export, listed):
    tictac.train("td", tmp_path, recipe="classic", games=2, workers=0)
    path = tmp_path / "checkpoint" / "state.npz"
    arrays = dict(np.load(path))
    del arrays["replay.rows"]
    if listed:
        np.savez(path, **arrays)
        done = capped("train", "td", "--out", tmp_path)
        assert done.stderr.endswith("replay.rows is missing, or has the wrong shape.\n")
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        return
    notes = json.dumps(read_checkpoint(tmp_path).notes).encode()
    np.savez(path, **arrays | {"notes": np.frombuffer(notes, np.uint8)})
    with pytest.raises(tictac.TictacError, match=r"damaged: it has no replay\.rows"):
        tictac.train("td", tmp_path)


def test_a_replay_buffer_that_does_not_fit_is_explained():
    from tictac.learners.td.replay import Replay

    with pytest.raises(tictac.TictacError, match=r"needs .* GB.*Lower replay"):
        Replay(10**15, np.dtype("V32"), 1, {})


def test_a_card_names_files_without_their_folders(tmp_path):
    card = {
        "command": "tictac train transformer --data '/home/me/private/my x.csv' --lr 0.5 && "
        "tictac train td --init 'C:\\Users\\me\\first\\model\\3'",
        "parent": {"command": "tictac train td --init ../secret/second/"},
        "book": {"command": "tictac book /home/me/run --to /srv/models"},
    }
    cards.write(tmp_path / "card.json", card)
    assert json.loads((tmp_path / "card.json").read_text()) == {
        "format": 1,
        "command": "tictac train transformer --data 'my x.csv' --lr 0.5 && "
        "tictac train td --init first",
        "parent": {"command": "tictac train td --init second"},
        "book": {"command": "tictac book run --to models"},
    }
