"""An export clears away what an earlier one left, and touches nothing that it did not write."""

import hashlib
import json

import pytest

import tictac
from tictac.exports.placing import LEDGER, place


def export(model, folder):
    return tictac.export(model, folder, format="web")


def contents(folder):
    """All that is in a folder, but the empty file that exports lock."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if path.name != f"{LEDGER}.lock" or path.stat().st_size
    }


def claim(folder, name):
    """Lists a file in the ledger, as if an export had written it."""
    digest = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    ledger = json.loads((folder / LEDGER).read_text())
    (folder / LEDGER).write_text(json.dumps(ledger | {str(name): [digest]}))


def test_a_site_over_another_models_has_only_its_own_files(tmp_path):
    for model in ("ut3-td", "ttt-dqn", "connect4-td"):
        over, alone = (contents(export(model, tmp_path / to)) for to in ("site", model))
        assert json.loads(over.pop(LEDGER)) == json.loads(alone.pop(LEDGER))
        assert over == alone


def test_it_keeps_edited_files_the_users_files_and_other_formats(tmp_path, caplog):
    export("ut3-td", tmp_path)
    bot = tictac.export("ut3-count-td", tmp_path, format="codingame")
    mine = ["weights.bin", "games/ultimate/notes.txt", "games/lines/game.js"]
    for name in mine:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    before, after = contents(tmp_path), contents(export("ttt-dqn", tmp_path))
    assert before.keys() - after.keys() == {"games/ultimate/game.js"}
    assert all(after[name] == before[name] for name in [*mine, bot.name])
    assert "weights.bin is no longer needed, but it has been edited" in caplog.text
    tictac.export("ut3-count-td", tmp_path, format="codingame")
    assert contents(tmp_path) == after


def test_a_ledger_cannot_lead_to_other_files(tmp_path):
    site = export("ut3-td", tmp_path / "site")
    names = ["../above.txt", tmp_path / "absolute.txt", "games/../notes.txt", "games/other.js"]
    for name in names:
        (site / name).write_text("mine")
        claim(site, name)
    export("ttt-dqn", site)
    assert [(site / name).read_text() for name in names] == ["mine"] * len(names)


@pytest.mark.parametrize("name", ["games/ultimate", "weights.bin"])
def test_nothing_is_deleted_or_replaced_through_a_link(tmp_path, name):
    site, elsewhere = export("ut3-td", tmp_path / "site"), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (site / name).symlink_to((site / name).rename(elsewhere / "moved"))
    before = contents(elsewhere)
    with pytest.raises(tictac.TictacError, match=f"{name} is no export of tictac's"):
        export("ut3-td", site)
    export("ttt-dqn", site)
    assert (contents(elsewhere), (site / name).is_symlink()) == (before, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (LEDGER, "my notes"),
        (LEDGER, '{"mine": ["a", "b"]}'),
        pytest.param(LEDGER, "[" * 300_000, id="nested"),
        (f"{LEDGER}.lock", "my notes"),
    ],
)
@pytest.mark.parametrize("is_link", [False, True])
def test_a_users_file_with_the_ledgers_name_is_refused(tmp_path, name, text, is_link):
    site = tmp_path / "site"
    site.mkdir()
    if is_link:
        (site / name).symlink_to(tmp_path / "mine")
    (site / name).write_text(text)
    before = contents(tmp_path)
    with pytest.raises(tictac.TictacError, match=f"{name} is no export of tictac's"):
        export("ut3-td", site)
    assert contents(tmp_path) == before


def test_the_next_export_finishes_one_that_was_cut_short(tmp_path, monkeypatch):
    def replace(source, target):
        if target.name == "last":
            raise KeyboardInterrupt
        source.rename(target)

    place(tmp_path, {"first": b"1", "last": b"1"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("pathlib.Path.replace", replace)
        place(tmp_path, {"first": b"2", "extra": b"2", "last": b"2"})
    assert (tmp_path / "extra").exists()
    place(tmp_path, {"first": None, "extra": None, "last": b"3"})
    assert contents(tmp_path).keys() == {LEDGER, "last"}
    assert (tmp_path / "last").read_bytes() == b"3"
