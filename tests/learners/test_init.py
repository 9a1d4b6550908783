"""`init` when the rules have changed."""

import logging
import shutil

import numpy as np
import pytest

import tictac
from tests.support.common import PIG, UT3
from tictac.core.survey import survey
from tictac.networks.default import mlp_network
from tictac.networks.interface import label
from tictac.runs.parent import adapted
from tictac.store import cards
from tictac.store.models import CARD, find_model

SHORT, LONG = (tictac.game(f"{PIG}(goal={goal})") for goal in (6, 50))
SIZE = {"width": 8, "depth": 1}


def model_of(game):
    return label(mlp_network(game, **SIZE), (game.name, game.fingerprint), "value")


def tells_high_scores_apart(network):
    values = np.ravel(network(np.array([[30, 0, 0, 0], [45, 0, 0, 0]], np.float32)))
    return values[0] != values[1]


def test_a_parent_sees_the_counts_of_new_rules_and_is_unchanged_by_its_own():
    assert not tells_high_scores_apart(adapted(model_of(SHORT), SHORT))
    widened = adapted(model_of(SHORT), LONG)
    assert tells_high_scores_apart(widened)
    assert widened.tictac_fingerprint == LONG.fingerprint


@pytest.mark.slow
def test_a_run_takes_the_weights_of_other_rules_and_says_so(tmp_path, caplog):
    caplog.set_level(logging.INFO, "tictac")
    (parent := model_of(SHORT)).save(path := tmp_path / "short.keras")
    options = {"init": path, "games": 1, "nodes": 1, "workers": 0, "lr": 1e-9, **SIZE}
    run = tictac.train("td", tmp_path / "long", game=LONG, **options)
    assert "learned other rules" in caplog.text
    child = tictac.keras_model(run)
    np.testing.assert_allclose(child.get_weights()[0], parent.get_weights()[0], atol=1e-6)
    assert tells_high_scores_apart(child)
    assert tictac.load(run, LONG).game == LONG
    with pytest.raises(tictac.TictacError, match=r"other rules.*trained with .*Pig\(goal=50\)'"):
        tictac.load(run, SHORT)
    with pytest.raises(tictac.TictacError, match=r"another shape.*players have changed"):
        tictac.train("td", tmp_path / "three", game=f"{PIG}(goal=6,seats=3)", **options)
    with pytest.raises(tictac.TictacError, match=r"it plays pig.*not fit ut3.*--game"):
        tictac.train("td", tmp_path / "no game", init=path)


@pytest.mark.slow
def test_a_rating_is_not_carried_over_to_other_rules(tmp_path, without_export):
    parent = shutil.copytree(find_model("ut3-td").path, tmp_path / "parent" / "1")
    strength = {"rating": 1500.0, "rating_high": 1600.0}
    cards.write(parent / CARD, find_model(parent).card | {"output": "value", "strength": strength})
    run = tictac.train("td", tmp_path / "run", game="ut3-count", init=parent, games=1, workers=0)
    assert (run.metrics[0]["gain"], "rating" in run.metrics[0]) == (0, False)


def test_a_pattern_network_keeps_its_parents_width_and_goes_on_with_it(tmp_path, without_export):
    (parent := tictac.layers.pattern_network("ut3", 12)).save(path := tmp_path / "narrow.keras")
    for options in ({"init": path}, {}):
        tictac.train("td", tmp_path / "run", games=1, nodes=1, workers=0, **options)
    assert [network.count_params() for network, _ in without_export] == [parent.count_params()] * 2


@pytest.mark.slow
def test_a_pattern_network_of_another_width_takes_after_its_parent(tmp_path, without_export):
    options = {"init": "ut3-td", "width": 96, "games": 1, "workers": 0, "lr": 1e-9}
    tictac.train("td", tmp_path / "run", **options)
    [(child, _)], parent = without_export, tictac.keras_model("ut3-td")
    planes = UT3.planes(survey(UT3).positions[::10])
    assert child.count_params() != parent.count_params()
    assert np.abs(child(planes) - parent(planes)).mean() < 0.05
