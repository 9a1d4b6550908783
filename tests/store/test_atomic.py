import os
import stat

import pytest

from tictac.store.atomic import replace_text, replacing


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_text("old")
    return tmp_path / "file"


def test_a_file_keeps_its_mode(path):
    path.chmod(0o640)
    replace_text(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o640)


def test_a_link_is_written_through(path):
    link = path.with_name("link")
    link.symlink_to(path.name)
    replace_text(link, "new")
    assert (link.is_symlink(), path.read_text()) == (True, "new")


def test_of_two_writers_the_last_to_finish_wins_whole(path):
    with replacing(path) as slow:
        slow.write(b"slow")
        replace_text(path, "the quick one")
        assert path.read_text() == "the quick one"
    assert (path.read_text(), os.listdir(path.parent)) == ("slow", ["file"])


def test_an_interrupted_writer_leaves_only_the_old_file(path):
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(path.parent)) == ("old", ["file"])


def test_what_a_killed_writer_left_long_ago_is_cleared_away(path):
    left = path.with_name(".file.tictac-partial")
    left.write_text("half")
    os.utime(left, (0, 0))
    replace_text(path, "new")
    assert (path.read_text(), os.listdir(path.parent)) == ("new", ["file"])


def test_the_partial_file_of_another_program_is_kept(path):
    theirs = path.with_name(".file.partial")
    theirs.write_text("half a download")
    os.utime(theirs, (0, 0))
    replace_text(path, "new")
    assert (path.read_text(), theirs.read_text()) == ("new", "half a download")


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        replace_text(tmp_path / "pipe", "new")
        assert reader.read() == "new"
