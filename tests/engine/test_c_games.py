"""Naming, compiling and loading a game whose rules are in C."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tictac
from tests.support.common import PIG, ROOT, cli, random_game
from tests.support.in_c import PIG_IN_C, edited_pig
from tictac.engine import c_source

TABLE = "const Rules rules = {"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(game):
    with pytest.raises(tictac.TictacError) as caught:
        tictac.game(game)
    return str(caught.value)


def test_parameters_of_every_kind_reach_the_file_and_text_stays_text():
    declarations = """
    static const int HEAPS[][2] = {PARAMETER(heaps, {0, 0})};
    static void caption(const State *state, Text line) {
        snprintf(line, sizeof(Text), "%d %g %d %s", PARAMETER(is_on, 0), PARAMETER(share, 1.0),
                 HEAPS[sizeof HEAPS / sizeof *HEAPS - 1][1], PARAMETER(words, ""));
    }
    """
    game = edited_pig(TABLE, f"{declarations}\n{TABLE} .caption = caption,")
    words = """"); exit(1); /* \\ ??/ %s 'é' $(ls) @x"""
    given = f"(is_on=True, share=-0.25, heaps=[(1, 2), (3, -4)], words={words!r})"
    rules = tictac.game(game + given).rules
    assert rules.caption(rules.start()) == f"1 -0.25 -4 {words}"


@pytest.mark.parametrize(
    ("parameters", "reason"),
    [
        ("(gaol=3)", "no parameter 'gaol'. Its parameters are goal, seats, "),
        ("(goal=None)", "C cannot take None for goal"),
        ("(goal=1e999)", "C cannot take inf"),
        (f"(goal={2**64})", "at most 64 bits"),
        ("(goal=exit(1))", "cannot read the parameters"),
        ("(goal='ten')", "PARAMETER(goal"),
        ("pp", "write c:FILE.c"),
        ("/none.c", "cannot read"),
    ],
)
def test_a_bad_name_is_refused(parameters, reason):
    assert reason in refusal(PIG_IN_C + parameters)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (TABLE, f"int wrong = missing;\n{TABLE}", "identifier 'missing', in pig.c, line"),
        (TABLE, f"int f(int x) {{ if (x) return 1; }}\n{TABLE}", "`int f(int x) {"),
        (TABLE, "const Rules table = {", "must define `struct State`, and `const Rules rules`"),
        (TABLE, f"void lost(void);\n{TABLE} .prepare = lost,", "lost"),
        (".play = play,", "", "`rules` lacks `.play`"),
        ("sizeof(State)", "1", "Set it to sizeof(State)"),
        (".move_count = 8", ".move_count = -8", "`.move_count` is -8, but must be from 1 to"),
        (TABLE, f"{TABLE} .symmetry_count = 2,", "`.symmetry_count` needs `.symmetry`"),
        ("PARAMETER(max_plies, 1000)", "1000000", "pig.c needs a `max_plies` from 1"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(old, new, reason):
    assert reason in refusal(edited_pig(old, new))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_that_is_not_in_utf_8_is_refused(tmp_path, encoding):
    game, file = edited_pig('"pig"', '"cochon à dés"'), tmp_path / "pig.c"
    file.write_text(file.read_text(), encoding)
    assert "Save it as UTF-8" in refusal(game)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_a_byte_order_mark_and_any_line_ends_are_read(tmp_path, encoding, newline):
    file = tmp_path / edited_pig().removeprefix("c:")
    file.write_text(file.read_text(), encoding, newline=newline)
    source = c_source.Source(file, {"seats": 3})
    file.write_text(file.read_text("utf-8-sig"))
    assert source.text.split() == c_source.Source(file, {"seats": 3}).text.split()


def test_the_extra_is_named_if_it_is_missing(monkeypatch):
    monkeypatch.setattr(c_source, "find_spec", lambda _: None)
    assert 'pip install ".[c]"' in refusal(PIG_IN_C)


def test_the_cache_goes_by_content_with_the_headers(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "c")
    header = "my é.h"
    game = edited_pig(TABLE, f'#include "{header}"\n{TABLE}', "max_plies, 1000", "_, LONGEST")
    built = []
    for longest in (70, 80, 70):
        (tmp_path / header).write_text(f"enum {{ LONGEST = {longest} }};")
        os.utime(header, (0, 0))
        rules = tictac.game(game).rules
        assert rules.max_plies == longest
        built.append(len(list(tmp_path.glob("c/*.so"))))
    assert built[0] + 1 == built[1] == built[2]
    assert [path.name for path in rules.source.files] == ["pig.c", header]


@pytest.mark.slow
def test_processes_compile_one_file_at_once_and_get_its_game_from_a_pickle(tmp_path):
    name = edited_pig(TABLE, f'{TABLE} .about = "{tmp_path.name} {os.getpid()}",') + "(seats=3)"
    command = [sys.executable, "-c", f"import tictac; print(tictac.game({name!r}).players)"]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert {child.communicate()[0].strip() for child in children} == {b"('red', 'blue', 'green')"}
    last = random_game(tictac.game(name), 0)[-1]
    command = [sys.executable, "-c", "import pickle, sys; print(pickle.load(sys.stdin.buffer))"]
    done = subprocess.run(command, input=pickle.dumps(last), cwd=ROOT, capture_output=True)
    assert done.stdout.decode().strip() == str(last)


def test_threads_share_one_loaded_file():
    def play(seed):
        game = tictac.game(f"c:{ROOT}/examples/othello.c") if seed < 2 else shared
        return [game.planes([each]).tobytes() for each in random_game(game, seed)]

    shared = tictac.game(f"c:{ROOT}/examples/othello.c")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(play, range(24))) == list(map(play, range(24)))


def test_a_crash_outside_the_check_points_to_it():
    game = edited_pig("State *state, int move) {", "State *state, int move) { abort();")
    done = cli("match", "random", "random", "--game", game, "--jobs", 1)
    assert done.returncode and "tictac check c:" in done.stderr


def test_a_port_fits_the_fingerprint_of_the_other_but_has_its_own_positions():
    in_c, in_python = tictac.game(PIG_IN_C), tictac.game(PIG)
    assert in_c.fits(in_python.fingerprint) and in_python.fits(in_c.fingerprint)
    assert not tictac.game(f"{PIG_IN_C}(goal=99)").fits(in_python.fingerprint)
    with pytest.raises(tictac.TictacError, match="other rules"):
        tictac.load("random", in_c).move(in_python.start())


def test_a_port_of_an_openspiel_game_answers_to_its_name():
    port, spiel = tictac.game(f"c:{ROOT}/examples/othello.c"), tictac.game("openspiel:othello")
    assert port.answers_to(spiel.name, spiel.fingerprint)
    assert spiel.answers_to(port.name, port.fingerprint)
    assert not tictac.game(PIG_IN_C).answers_to(spiel.name, spiel.fingerprint)


PLAY = "State *state, int move) {"
RARE = [
    "if (state->pot == 999) state->pot = {};",
    "state->pot += {} * (state->pot == 999);",
    "switch (state->pot) {{ case 999: state->pot = {}; }}",
]


@pytest.mark.parametrize("rule", RARE)
def test_an_edit_to_a_rare_rule_makes_another_game(rule):
    saved = tictac.game(edited_pig(PLAY, PLAY + rule.format(1))).fingerprint
    edited = tictac.game(edited_pig(PLAY, PLAY + rule.format(2)))
    assert "random games do not test" in edited.difference_from(saved)


def test_comments_looks_and_tested_code_may_change_beside_a_rare_rule():
    rare = PLAY, PLAY + RARE[0].format(1)
    saved = tictac.game(edited_pig(*rare)).fingerprint
    edits = "#include", "// A comment.\n#include", '"pig",', '"pig", .about = "Oink.",'
    edits += "6 * state->is_rolling", "state->is_rolling ? 6 : 0"
    assert tictac.game(edited_pig(*rare, *edits)).fits(saved)
