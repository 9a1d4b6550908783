"""`models.config` and `compose.yaml`: the folder must run as it is, and stay the user's."""

import re

import pytest
import yaml

import tictac
from tests.support.common import ROOT
from tictac.exports.saved_model.listing import list_version
from tictac.exports.saved_model.server_config import Config, checked_base_path

THEIRS = """# ours {
model_config_list {
  config { name: 'cats' base_path: '/models/cats' model_platform: 'tensorflow' }  # meow
}
# the end }
"""


def publish(folder, name, base_path=None, number=1):
    (folder / name / str(number)).mkdir(parents=True, exist_ok=True)
    list_version(folder / name / str(number), base_path)
    return {entry.name: entry.base_path for entry in Config(folder).entries}


def service(folder):
    return yaml.safe_load((folder / "compose.yaml").read_text())["services"]["models"]


@pytest.mark.parametrize("base_path", [None, "/models", '/a "b": $c #d'])
def test_compose_mounts_the_folder_where_the_entries_expect_it(tmp_path, base_path):
    entries, found = publish(tmp_path, "bot", base_path), service(tmp_path)
    [mount] = found["volumes"]
    assert (mount["source"], mount["target"].replace("$$", "$") + "/bot") == (".", entries["bot"])
    assert found["command"][0] == f"--model_config_file={mount['target']}/models.config"
    assert "--allow_version_labels_for_unavailable_models" in found["command"]
    assert re.fullmatch(r"tensorflow/serving:[\d.]+", found["image"])
    assert all(port.startswith("127.0.0.1:") for port in found["ports"])


def test_nothing_that_is_shipped_turns_batching_on(tmp_path):
    publish(tmp_path, "bot")
    for folder in (tmp_path, ROOT / "saved_models"):
        assert not any("batching" in flag for flag in service(folder)["command"])
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        assert not any("batching" in code for code in page.read_text().split("```")[1::2])


def test_compose_is_renewed_until_the_user_edits_it(tmp_path):
    publish(tmp_path, "bot", "/a")
    publish(tmp_path, "bot", "/b")
    assert service(tmp_path)["volumes"][0]["target"] == "/b"
    mine = (tmp_path / "compose.yaml").read_text().replace("8501:8501", "9000:8501")
    (tmp_path / "compose.yaml").write_text(mine)
    publish(tmp_path, "bot", "/c")
    assert (tmp_path / "compose.yaml").read_text() == mine


def test_a_new_entry_follows_the_base_path_of_the_others(tmp_path):
    publish(tmp_path, "first", "/models")
    assert publish(tmp_path, "second")["second"] == "/models/second"
    assert publish(tmp_path, "third", checked_base_path("gs://bucket/m/"))["third"] == (
        "gs://bucket/m/third"
    )


def test_a_folder_takes_new_models_after_it_has_moved(tmp_path):
    publish(tmp_path / "here", "first")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert publish(moved, "second") == {"first": "/models/first", "second": "/models/second"}


def test_a_folder_that_is_listed_by_its_own_path_stays_so_until_it_is_told_otherwise(tmp_path):
    publish(tmp_path, "first", tmp_path.as_posix())
    assert publish(tmp_path, "second")["second"] == (tmp_path / "second").as_posix()
    for name in ("first", "second"):
        publish(tmp_path, name, "/models")
    for name in ("models.config", "compose.yaml"):
        assert tmp_path.as_posix() not in (tmp_path / name).read_text()


def test_the_config_keeps_its_comments_its_mode_and_its_link(tmp_path):
    real = tmp_path / "real.config"
    real.write_text(THEIRS, "utf-8-sig")
    real.chmod(0o640)
    (tmp_path / "models.config").symlink_to(real)
    assert publish(tmp_path, "bot")["bot"] == "/models/bot"
    assert set(THEIRS.splitlines()) <= set(real.read_text("ascii").splitlines())
    assert publish(tmp_path, "cats", "/b") == {"cats": "/b/cats", "bot": "/models/bot"}
    assert re.findall("#.*", real.read_text()) == re.findall("#.*", THEIRS)
    assert ((tmp_path / "models.config").is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("base_path", "basepath", 'no field named "basepath"'),
        ("/models/cats", "C:/models/cats", "begins with /"),
        ("model_platform: 'tensorflow'", "", "needs model_platform"),
    ],
)
def test_what_the_server_would_refuse_is_refused_before_anything_is_written(
    tmp_path, old, new, cause
):
    (tmp_path / "models.config").write_text(THEIRS.replace(old, new))
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.export("ttt-cmaes", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["models.config"]


def test_a_pinned_model_says_that_its_new_version_will_not_be_served(tmp_path, caplog):
    pin = "model_version_policy { specific { versions: 1 } } model_platform"
    (tmp_path / "models.config").write_text(THEIRS.replace("model_platform", pin))
    publish(tmp_path, "cats", number=2)
    assert "Version 2 of cats will not be served: models.config pins it to version 1" in caplog.text
