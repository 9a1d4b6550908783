import json
import shutil
import zipfile

import numpy as np
import pytest

import tictac
from tests.support.common import TTT_MODELS, UT3_MODELS
from tictac.store import cards
from tictac.store.models import (
    CARD,
    NETWORK,
    PATTERN_WEIGHTS,
    find_model,
    installed_names,
    versions,
)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(find_model("ut3-td").path, tmp_path / "a,b é" / "9")


def test_the_installed_models_are_small_and_say_how_they_were_made():
    assert installed_names() == sorted([*TTT_MODELS, *UT3_MODELS, "connect4-td"])
    for model in map(find_model, installed_names()):
        assert len(versions(model.path.parent)) == 1
        assert sum(path.stat().st_size for path in model.path.rglob("*")) < 2_000_000
        assert model.card["command"].startswith(f"tictac train {model.card['method']}")
        assert model.card["cost"]["seconds"] > 0


def test_the_newest_version_is_the_highest_number(copy):
    newest = shutil.copytree(copy, copy.with_name("10"))
    (copy.parent / "notes").mkdir()
    assert find_model(copy.parent).path == newest
    assert find_model(copy).path == copy
    assert tictac.load(f"{copy.parent},depth=1").game.name == "ut3"


def edit_card(**changes):
    return lambda at: (at / CARD).write_text(
        json.dumps(json.loads((at / CARD).read_text()) | changes)
    )


def nest_in_card(opening, closing, depth):
    nest = f'{{"parent": {opening * depth}0{closing * depth},'
    return lambda at: (at / CARD).write_text(
        nest + (at / CARD).read_text()[1:].replace('"parent"', '"old"')
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_card_is_read_in_any_encoding_of_json(copy, encoding):
    card = find_model(copy).card | {"notes": "крестики 井"}
    (copy / CARD).write_text(json.dumps(card, ensure_ascii=False), encoding)
    assert find_model(copy).card == card


def test_the_longest_lineage_that_is_read_can_be_saved_again(copy):
    nest_in_card('{"command": "tictac train td --init /home/me/run", "parent": ', "}", 499)(copy)
    cards.write(copy / CARD, find_model(copy).card)
    assert str(find_model(copy).card["parent"]).count("--init run'") == 499


def edit_weights(value):
    return lambda at: np.savez(
        at / PATTERN_WEIGHTS, **dict(np.load(at / PATTERN_WEIGHTS)) | {"lanes.bias": value}
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda at: (at / CARD).unlink(), "cannot read .*card.json"),
        (lambda at: (at / CARD).write_text("{"), "not JSON"),
        (lambda at: (at / CARD).write_text("[]"), "no format"),
        (lambda at: (at / CARD).write_text('{"by": "Zoë"}', "latin-1"), "not JSON .*'utf-8'"),
        (nest_in_card('{"parent": ', "}", 900), "nested more than 500 levels deep"),
        (nest_in_card("[", "]", 500), "nested more than 500 levels deep"),
        (nest_in_card("[", "]", 300_000), "nested more than 500 levels deep"),
        (edit_card(format=2), "newer than this tictac"),
        (edit_card(game="go"), "no built-in game"),
        (edit_card(game=None), "has no game"),
        (edit_card(game="ttt"), "no pattern network"),
        (lambda at: (at / PATTERN_WEIGHTS).unlink(), "pattern.npz is damaged"),
        (lambda at: (at / PATTERN_WEIGHTS).write_bytes(b"PK\x03\x04"), "pattern.npz is damaged"),
        (edit_weights(np.zeros(3, np.float32)), "wrong shape"),
        (edit_weights(np.full(128, np.nan, np.float32)), "NaN"),
        (edit_weights(np.full(128, 1e30, np.float32)), "too large"),
        (edit_weights(np.array([print], object)), "pickle"),
    ],
)
def test_a_damaged_folder_is_explained(copy, damage, cause):
    damage(copy)
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.load(copy)


def test_a_network_that_holds_code_is_not_opened(copy):
    import keras

    stack = [keras.Input((9, 9, 6)), keras.layers.Lambda(lambda planes: planes[:, 0, 0, :1])]
    keras.Sequential(stack).save(copy / NETWORK)
    assert zipfile.is_zipfile(copy / NETWORK)
    with pytest.raises(tictac.TictacError, match=r"cannot load .*Lambda"):
        tictac.keras_model(copy)
