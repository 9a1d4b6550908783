"""`check` on rules in C, and `check --against`."""

import re
from itertools import islice
from pathlib import Path

import pytest

import tictac
from tests.support.common import NIM, PIG, ROOT, cli, cli_json
from tests.support.in_c import PIG_IN_C, edited_pig
from tictac.core.survey import random_games
from tictac.engine import c_watch

PLAY = "static void play(State *state, int move) {"
PLANES = "float *planes) {"
FILL = "static void fill(int *to, int count) { while (count--) to[count] = 1; }\n"
slow = pytest.mark.slow
DOMINEERING = f"c:{ROOT}/examples/domineering.c"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fault(game, **options):
    with pytest.raises(tictac.TictacError) as caught:
        tictac.check_game(game, **options)
    return str(caught.value)


def moves_in(message):
    return re.search("after the moves '(.*?)'", message)[1]


FAULTS = [
    (PLAY, "*(volatile int *)(size_t)(16 * state->pot) = 1;", "crashes"),
    (PLAY, "for (;;) {}", "has not returned after 0.3 seconds"),
    (PLAY, "fill(state->banked, state->pot);", "writes past the end of the state"),
    (PLAY, "state->banked[state->pot - 9] = 0;", "outside its array, in pig.c, line 32: `static"),
    (PLAY, "assert(!state);", "a failed `assert`"),
    (PLAY, "state->seat = 1 << (3 * state->pot);", "shifts too far"),
    (PLAY, "int few[4]; fill(few, state->pot);", "writes outside a local array"),
    (PLAY, "static int calls; calls++;", "changes the static variable `play.calls`"),
    (PLANES, "planes[0] = planes[state->pot];", "reads past the end of the planes"),
    (PLANES, 'sprintf((char *)planes, "%20d", 1);', "writes outside the planes"),
    (PLANES, "((State *)state)->pot = 0;", "changes the state, which is const"),
    (PLANES, "int unset[16]; fill(unset, 2); planes[0] = unset[state->pot]; return;", "not set"),
]


@pytest.mark.parametrize(
    ("where", "code", "reason"), FAULTS[:3] + [pytest.param(*f, marks=slow) for f in FAULTS[3:]]
)
def test_a_fault_in_c_is_named_with_its_moves(monkeypatch, where, code, reason):
    monkeypatch.setitem(c_watch.SECONDS, "others", 0.3 if "seconds" in reason else 3)
    game = edited_pig(where, f"{where} if (state->pot == 13) {{ {code} }}", PLAY, FILL + PLAY)
    message = fault(game)
    assert reason in message
    assert tictac.game(PIG_IN_C).parse(moves_in(message)).state[8] == 13  # the pot


@slow
def test_a_call_of_rand_is_named():
    game = edited_pig("state->pot += move - 1;", "state->pot += rand() % 6;")
    assert "calls `rand`" in fault(game) and "`chances`" in fault(game)


@slow
def test_a_crash_before_the_first_move_does_not_reach_the_command():
    table = "const Rules rules = {"
    game = edited_pig(table, f"void prepare(void) {{ exit(3); }}\n{table} .prepare = prepare,")
    done = cli("check", game)
    assert done.returncode == 2
    assert done.stderr == "Error: in pig.c, `prepare` ends the process, with the status 3.\n"


@slow
def test_training_checks_in_the_same_way_before_it_begins():
    game = edited_pig(PLAY, f"{PLAY} if (state->pot > 5) abort();")
    with pytest.raises(tictac.TictacError, match=r"after the moves .* aborts"):
        tictac.train("td", game=game, games=1)


@slow
def test_ports_agree():
    game = f"c:{ROOT}/examples/othello.c"
    [found] = cli_json("check", game, "--against", "openspiel:othello", "--games", 5)
    assert (found["compared"], found["symmetries"]) == (5, 8)
    three = "(goal=20,seats=3)"
    assert tictac.check_game(tictac.game(PIG + three), 20, against=PIG_IN_C + three).compared == 20


def test_a_difference_that_comes_up_in_one_game_of_a_hundred_is_found_and_shrunk():
    """The port draws a game in which X fills the top row."""
    games = islice(random_games(tictac.game(DOMINEERING)), 2000)
    assert 10 < sum(game[-1].state.startswith(b"XXXXX") for game in games) <= 30
    source = Path(DOMINEERING[2:]).read_text()
    planted = 'if (!__builtin_memcmp(state->cells, "XXXXX", 5)) return DRAW;\n    int moves[CELLS];'
    Path("port.c").write_text(source.replace("int moves[CELLS];", planted))
    message = fault("c:port.c", against=DOMINEERING)
    assert "the outcome is 'draw' in c:port.c, but open in" in message
    assert len(moves_in(message).split()) == 9  # the fewest


@slow
def test_a_long_line_is_shrunk():
    game = edited_pig("state->pot ? 2 : 1", "state->pot && state->banked[1] != 23 ? 2 : 1")
    message = fault(game, against=PIG)
    assert "the move 1 is not legal in c:pig.c" in message
    assert len(moves_in(message).split()) <= 15  # the fewest are 13


@pytest.mark.parametrize(
    ("member", "value", "reason"),
    [
        ("move_count", 4, "`move_count` is 4 in"),
        ("max_plies", 500, "`max_plies` is 500 in"),
        ("turn", lambda *_: "x", "the turn is x in"),
        ("returns", lambda *_: (1, 0), "at the start, `returns` is (1.0, 0.0) in"),
        ("chances", lambda *_: {0: 1}, "what comes next is a roll in"),
        ("planes", lambda *_: [0], "played alike in 9 random games, but a model of one cannot"),
    ],
)
def test_any_two_games_are_compared_in_all_that_they_say(member, value, reason):
    other = type("Other", (type(tictac.game(NIM).rules),), {member: value})
    assert reason in fault(other, against=NIM, games=9)


@slow
def test_other_chances_planes_and_looks_are_told_apart():
    def against(old, new):
        Path("port.c").write_text(Path(DOMINEERING[2:]).read_text().replace(old, new))
        return fault("c:port.c", against=DOMINEERING, games=3)

    assert "planes[0, 0, 1] is 0 in" in against("+ 1] = state->seat == 0", "+ 1] = state->seat")
    assert re.search(
        r"look different: after the moves '(\d+)', the cell \1", against('"XO"', '"xo"')
    )
    loaded = edited_pig("= 1.0 / 6", "= face ? 0.1 : 0.5")
    assert "after the moves '0', the chance of 2 is 0.5 in" in fault(loaded, against=PIG)
