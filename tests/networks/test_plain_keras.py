"""Our networks are ordinary Keras, and a `.keras` file is a model."""

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import ROOT, cli_json, python


def test_plain_keras_opens_every_network_in_a_new_process(tmp_path):
    for name in ("conv_network", "mlp_network"):
        getattr(tictac.layers, name)("openspiel:mancala" if "mlp" in name else "connect4").save(
            tmp_path / f"{name}.keras"
        )
    paths = [*ROOT.glob("saved_models/*/*/assets.extra/model.keras"), *tmp_path.iterdir()]
    code = f"""
import keras, tictac.layers
print(len([keras.models.load_model(path) for path in {list(map(str, paths))}]))"""
    assert python(code) == "9"
    assert all(getattr(tictac.layers, name).__doc__ for name in tictac.layers.__all__)


@pytest.mark.parametrize("model", ["ut3-count-td", "connect4-td", "ttt-cmaes"])
def test_a_saved_network_keeps_its_game_and_its_output(tmp_path, model):
    tictac.keras_model(model).save(tmp_path / "mine.keras")
    ours, theirs = (tictac.load(each, depth=1) for each in (model, tmp_path / "mine.keras"))
    assert theirs.game == ours.game
    assert theirs.analyze(ours.game.start()) == ours.analyze(ours.game.start())


@pytest.mark.slow
def test_a_file_serves_wherever_a_model_does(tmp_path, without_export):
    path = tmp_path / "mine.keras"
    network = tictac.layers.q_network(seed=3)
    network.save(path)
    assert cli_json("audit", path)[0]["optimal"] == tictac.audit(network).optimal
    assert tictac.export(str(path), tmp_path / "site", format="web").name == "site"

    tictac.layers.transformer_network(seed=3).save(path)
    for number, options in enumerate([{"init": path}, {"network": path}]):
        tictac.train("transformer", tmp_path / str(number), steps=1, lr=1e-9, **options)
        trained, start = without_export[-1][0], keras.models.load_model(path)
        np.testing.assert_allclose(trained.weights[0], start.weights[0], atol=1e-6)


def test_a_file_that_is_no_network_is_explained(tmp_path):
    (tmp_path / "mine.keras").write_text("hello")
    with pytest.raises(tictac.TictacError, match=r"mine\.keras is damaged"):
        tictac.load(tmp_path / "mine.keras")
