import pytest

import tictac
from tests.support.common import cli
from tictac_cli.common import output_file


def test_of_two_commands_that_write_one_file_the_second_is_refused(tmp_path):
    path, link = tmp_path / "a.csv", tmp_path / "link.csv"
    link.symlink_to(path)
    with output_file(str(path)) as file:
        file.write(b"first")
        for done in (
            cli("dataset", "--game", "ttt", "--out", path),
            cli("analyze", "minimax", "--svg", link),
        ):
            assert (done.returncode, "another command is writing" in done.stderr) == (2, True)
    assert (path.read_text(), sorted(tmp_path.iterdir())) == ("first", [path, link])


def test_a_file_that_is_saved_while_a_command_works_is_kept(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(tictac.TictacError, match="left alone"), output_file(str(path)):
        path.write_text("mine")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("mine", [path])


def test_a_picture_that_was_edited_is_kept(tmp_path):
    path = tmp_path / "board.svg"
    assert cli("analyze", "minimax", "--svg", path).returncode == 0
    path.write_text(edited := path.read_text().replace("</svg>", '<circle r="4"/></svg>'))
    assert "left alone" in cli("analyze", "minimax", "b2", "--svg", path).stderr
    assert path.read_text() == edited
