"""`--format c`: the library referees and plays as Python does, and builds anywhere."""

import logging
import platform
import re
import shutil
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import keras
import pytest

import tictac
from tests.support.common import DATA, PIG, ROOT, random_game
from tests.support.in_c import PIG_IN_C, edited_pig
from tests.support.library import STRICT, Bot, decisions, model_of, run
from tictac.core.searcher import Limits
from tictac.engine.c_source import Source as CSource
from tictac.exports.library.joining import has_long
from tictac.networks.default import new_network

slow = pytest.mark.slow
BACKGAMMON, OTHELLO = (f"c:{ROOT}/examples/{name}.c" for name in ("backgammon", "othello"))
PIG_FOR_3, PIG_FOR_POINTS = f"{PIG_IN_C}(goal=20,seats=3)", f"{PIG_IN_C}(goal=20,scores=True)"
QUICK = ["connect4-td", PIG_FOR_3]
OTHERS = ["ut3-count-td", PIG_FOR_POINTS, BACKGAMMON, OTHELLO]
SEARCHERS = [*QUICK, *(pytest.param(each, marks=slow) for each in OTHERS)]
GOES_ON, DRAW = -1, -2
BAD_ARGUMENT, BAD_POSITION, BAD_MOVE, NO_CHOICE, NO_MEMORY, BROKEN = range(-10, -16, -1)
TABLE = "const Rules rules = {"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    @cache
    def export(name):
        model, game = model_of(name)
        folder = tictac.export(model, tmp_path_factory.mktemp("c"), "my", format="c", game=game)
        return folder, tictac.load(model, game)

    return export


@pytest.mark.parametrize("name", [*SEARCHERS, "ttt-qlearn"])
def test_it_referees_as_python_does(exported, name):
    folder, agent = exported(name)
    bot, other, game = Bot(folder), Bot(folder), agent.game
    for seed in range(3):
        for position in random_game(game, seed):
            assert (bot.play(position.last_move) if position.plies else bot.at("start").turn()) == 0
            for each in bot, other.at(position):
                assert each.moves() == list(position.legal_moves())
                outcomes = {None: GOES_ON, "draw": DRAW} | {
                    p: i for i, p in enumerate(game.players)
                }
                assert each.outcome() == outcomes[position.outcome]
            assert position.outcome or bot.turn() == position.seat
            returns = [getattr(bot, "return")(seat) for seat in range(len(game.players))]
            assert returns == pytest.approx(position.returns)
            assert [bot.cell(at).decode() for at in range(len(position.marks))] == [*position.marks]
            rolls = {roll: bot.chance(roll) for roll in bot.moves() if bot.is_roll()}
            assert rolls == pytest.approx(dict(position.chances() or {}))
            for move in bot.moves()[:2]:
                assert bot.move_name(move).decode() == game.move_name(move)
                assert bot.find_move(game.move_name(move).upper().encode()) == move


@pytest.mark.parametrize("name", SEARCHERS)
@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=slow)])
def test_with_nodes_it_plays_pythons_moves(exported, name, count):
    folder, agent = exported(name)
    bot, same = Bot(folder), 0
    for position in decisions(agent.game, count):
        agent.new_game()
        move = bot.at(position).choose(0, 1000, 0, 0)
        assert move in position.legal_moves()
        same += move == agent.move(position, Limits(nodes=1000))
    assert same >= 0.99 * count


@pytest.mark.parametrize("name", SEARCHERS)
@pytest.mark.parametrize(("nodes", "depth"), [(0, 1), (20_000, 3), (30, 9)])
def test_with_a_depth_it_has_pythons_scores(exported, name, nodes, depth):
    folder, agent = exported(name)
    bot = Bot(folder)
    for position in decisions(agent.game, 60)[::6]:
        agent.new_game()
        theirs = agent.analyze(position, Limits(None, nodes or None, depth)).scores
        assert bot.at(position).score(nodes, depth) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("name", ["ttt-qlearn", "connect4-td", PIG_FOR_3])
@pytest.mark.parametrize("level", [1, 3, 4, 5])
def test_a_level_chooses_as_often_as_pythons(exported, name, level):
    folder, agent = exported(name)
    bot, limits = Bot(folder), {} if "ttt" in name else {"nodes": 200}
    position = next(each for each in decisions(agent.game, 9)[2:] if len(each.legal_moves()) > 1)
    levelled = tictac.load(*model_of(name), level=level, **limits)
    [chances] = levelled.policy([position]).chances
    counts = Counter(bot.at(position).choose(0, 200, 0, level) for _ in range(1500))
    assert all(abs(counts[m] / 1500 - chances.get(m, 0)) < 0.04 for m in position.legal_moves())


def test_rolls_are_fair_and_follow_the_seed(exported):
    folder, _ = exported(PIG_FOR_3)
    bots = [Bot(folder, seed=seed).at("0") for seed in (1, 1, 2)]
    one, same, other = ([bot.roll() for _ in range(1200)] for bot in bots)
    assert one == same != other
    assert [one.count(face) for face in range(2, 8)] == pytest.approx([200] * 6, abs=45)


def test_it_keeps_to_its_memory_and_its_clock(exported):
    folder, _ = exported(PIG_FOR_3)
    bot = Bot(folder, "-DMY_BOT_MEMORY=100000").at("0 4")
    assert {bot.choose(0, 2**31 - 1, 0, 0), bot.choose(0, 0, 999, 0), bot.choose(1, 0, 0, 0)} <= {
        0,
        1,
    }


def test_a_board_is_read_whoever_has_started(exported):
    folder, agent = exported("ttt-qlearn")
    bot = Bot(folder)
    for text in "XX./OO./...", "XX./OO./... o", "o../.../...", "xxx/oo./...", "OOO/XX./...":
        position = agent.game.parse(text)
        assert bot.at(text).turn() == position.seat
        assert "".join(bot.cell(at).decode() for at in range(9)) == position.cells
        assert [getattr(bot, "return")(seat) for seat in (0, 1)] == list(position.returns)
        if not position.outcome:
            assert bot.score() == pytest.approx(agent.analyze(position).scores, abs=1e-6)


EMPTY_ROWS = "......./" * 4


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "empty"),
        (" \n", "empty"),
        ("d6 z9", "At move 2, 'z9' is no move"),
        ("d6 d6", "At move 2, 'd6' is not legal here: the legal moves are d5 a6 b6"),
        ("a6 b6 a5 b5 a4 b4 a3 b3", "At move 8, 'b3' is not legal here: the game is over"),
        ("é" * 500, "'" + "é" * 30 + "' is no move"),
        ("%s%n", "'%s%n' is no move"),
        ("XX./OO./...", "for each cell"),
        (EMPTY_ROWS + "......./XX.....", "not taken turns"),
        (EMPTY_ROWS + "......./O...... x", "X starts"),
        (EMPTY_ROWS + "X....../....... o", "breaks the rules"),
        (EMPTY_ROWS + "OOO..../XXXX..O x", "already won"),
        (EMPTY_ROWS + "......./....... x 3", "after its cells comes the player"),
    ],
)
def test_a_bad_position_is_an_error_with_a_message_and_changes_nothing(exported, text, reason):
    bot = Bot(exported("connect4-td")[0]).at("Start moves: A6, b6")
    before = bot.moves()
    assert bot.set_position(text and text.encode()) == BAD_POSITION
    assert reason in bot.error().decode() and bot.moves() == before


def test_other_bad_input_is_an_error(exported):
    bot = Bot(exported(PIG_FOR_3)[0])
    assert [bot.play(-1), bot.play(8), bot.roll(), bot.play(1)] == [BAD_MOVE] * 4
    for limits in (-1, 0, 0, 0), (float("nan"), 0, 0, 0), (0, -1, 0, 0), (0, 0, 0, 6):
        assert bot.choose(*limits) == BAD_ARGUMENT
    assert bot.at("0").choose(0, 0, 0, 0) == NO_CHOICE and b"a roll comes next" in bot.error()
    bot.address = None
    assert bot.choose(0, 0, 0, 0) == bot.set_position(b"start") == BAD_ARGUMENT


@slow
def test_rules_that_break_a_promise_are_an_error(exported):
    bot = Bot(exported(f"{PIG_IN_C}(fault=2,goal=48)")[0]).at("0 7 " * 7)
    assert bot.choose(0, 500, 0, 0) == BROKEN and b"tictac check" in bot.error()


@pytest.mark.parametrize("name", SEARCHERS)
def test_the_example_passes_as_cpp_and_fails_with_another_network(exported, name):
    folder, _ = exported(name)
    flags = ["-x", "c++", *STRICT, f"-I{folder}"]
    run("g++", *flags, "-c", folder / "my_bot.c")
    run("gcc", *STRICT, folder / "my_bot_example.c", "my_bot.o", "-lstdc++", "-lm", "-o", "example")
    assert run("./example").endswith("The self-test has passed.\n")
    example = (folder / "my_bot_example.c").read_text()
    Path("wrong.c").write_text(re.sub(r"(, \d+, \S+)\},", r"\1 + 0.5},", example, count=1))
    run("g++", *flags, "wrong.c", "-x", "none", "my_bot.o", "-o", "wrong")
    with pytest.raises(AssertionError, match="the scores differ"):
        run("./wrong")


@pytest.mark.parametrize("name", QUICK)
def test_it_has_no_state_and_no_name_but_its_own(exported, name):
    folder, _ = exported(name)
    run("gcc", "-fno-pie", "-c", folder / "my_bot.c")
    symbols = [line.split()[-2:] for line in run("nm", "my_bot.o").splitlines()]
    assert {kind for kind, _ in symbols} <= set("TtrU")
    declared = re.findall(r"(?m)^MY_BOT_API .*?(\w+)\(", (folder / "my_bot.h").read_text())
    assert {name for kind, name in symbols if kind == "T"} == set(declared)


@slow
@pytest.mark.parametrize("name", ["ut3-count-td", "connect4-td", BACKGAMMON, OTHELLO])
@pytest.mark.parametrize("target", ["x86_64-linux", "aarch64-macos", "x86_64-windows"])
def test_clang_builds_it_cleanly_for_other_machines(exported, name, target):
    for language in "c", "c++":
        command = sys.executable, "-m", "ziglang", "cc", "-target", target, "-x", language
        run(*command, *STRICT, "-c", exported(name)[0] / "my_bot.c", "-o", "my_bot.o")


@slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are flags of x86-64")
@pytest.mark.parametrize("flag", ["-DTICTAC_PLAIN", "-march=native"])
def test_the_kernel_gives_the_same_scores_with_any_instructions(exported, flag):
    folder, _ = exported("ut3-count-td")
    assert Bot(folder, flag).at("e5 d4").score(20_000) == Bot(folder).at("e5 d4").score(20_000)


@slow
@pytest.mark.parametrize("name", [*QUICK, "ut3-count-td", "ttt-qlearn", BACKGAMMON])
@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_two_bots_on_two_threads_under_the_sanitizers(exported, name, sanitizers):
    folder, _ = exported(name)
    flags = f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all", "-pthread", f"-I{folder}"
    run("gcc", *flags, DATA / "two_bots.c", folder / "my_bot.c", "-lm")
    assert run("./a.out") == "alike\n"


@slow
@pytest.mark.skipif(not shutil.which("rustc"), reason="Rust is not on PATH")
def test_another_language_calls_it(exported):
    folder, agent = exported("connect4-td")
    run("gcc", "-c", folder / "my_bot.c")
    links = [f"-Clink-arg={each}" for each in ("my_bot.o", "-lm", "-lc")]
    run("rustc", ROOT / "examples" / "call_bot.rs", *links)
    agent.new_game()
    move = agent.move(agent.game.parse("d6 d5"), Limits(nodes=10_000))
    assert run("./call_bot", "d6 d5") == f"{agent.game.move_name(move)}\n"
    assert "'z9' is no move" in run("./call_bot", "z9")


NAMES = ['*/ "', "</script>", "??/", "\\", "TICTAC_WORDS", "tictac_bot", "é%s", "//"]


def test_names_stay_text_and_the_rules_may_use_any_word(caplog, tmp_path):
    Path("own.h").write_text("#pragma once\n#define count 3\nstatic int expand(void) { return 1; }")
    Path("secret.h").write_text("not included")
    listed = ", ".join('"' + "".join(f"\\{byte:03o}" for byte in n.encode()) + '"' for n in NAMES)
    additions = f"""
#include "own.h"
#include "own.h"  // again
typedef int Player, Step, Player_;
static const char *const WORDS[] = {{{listed}}};
static void name_of(int move, Text name) {{ strcpy(name, WORDS[move * expand()]); }}
int main(void) {{ return count; }}
{TABLE} .move_name = name_of,"""
    game = tictac.game(edited_pig(TABLE, additions, '"pig"', r'"*/ \"pig\\"') + "(goal=20)")
    network = new_network(game, "nnue", 0, width=8)
    with caplog.at_level(logging.WARNING):
        folder = tictac.export(network, "out", "2 */ </script>", format="c", game=game)
    assert caplog.messages == ["game_2_script_bot.c holds your source: pig.c, own.h."]
    for file in folder.glob("*.[ch]"):
        assert str(tmp_path) not in file.read_text() and "not included" not in file.read_text()
    run("gcc", *STRICT, *folder.glob("*.c"), "-lm")
    assert NAMES[0] in run("./a.out").splitlines()
    bot, last = Bot(folder), random_game(game, 0)[-1]
    assert [bot.move_name(move).decode() for move in range(8)] == NAMES
    assert bot.at(last).outcome() == game.players.index(last.outcome)


@slow
def test_rules_that_are_only_c_are_said_to_be(caplog):
    game = tictac.game(edited_pig(TABLE, f"static int new;\n{TABLE}"))
    tictac.export(new_network(game, "nnue", 0, width=8), "out", "my", format="c", game=game)
    assert "Build my_bot.c as C" in caplog.text and "`static int new;`" in caplog.text


@pytest.mark.parametrize(
    ("line", "is_long"),
    [
        ("unsigned long bits;", True),
        ("enum { BIT = 0x1UL };", True),
        ('long long bits = 1ULL; char *word = "long";  // long', False),
    ],
)
def test_a_long_is_found(line, is_long):
    assert has_long(CSource(Path(edited_pig(TABLE, f"{line}\n{TABLE}")[2:]), {})) == is_long


def odd_network(game, outputs=1, activation="gelu"):
    layers = [keras.Input(tictac.game(game).plane_shape), keras.layers.Flatten()]
    layers += [keras.layers.Dense(4, activation, name="odd"), keras.layers.Dense(outputs, name="z")]
    return keras.Sequential(layers, name="mine")


@pytest.mark.parametrize(
    ("kind", "game", "options", "reason"),
    [
        ("c", PIG_IN_C, {}, "only TensorFlow can run 'odd', a Dense"),
        ("c", PIG_IN_C, {"outputs": 8, "activation": "relu"}, "'z' scores moves"),
        ("c", "connect4", {}, "only the pattern network, and not 'odd'"),
        ("c", PIG, {}, "its rules are in Python"),
        ("c", "openspiel:tic_tac_toe", {}, "its rules are in OpenSpiel"),
        ("web", PIG, {}, "only TensorFlow can run 'odd', a Dense"),
        ("web", PIG, {"outputs": 8, "activation": "relu"}, "'z' scores moves"),
        ("web", "openspiel:tic_tac_toe", {}, "its rules are in OpenSpiel"),
    ],
)
def test_what_it_cannot_run_is_refused_with_the_formats_that_can(kind, game, options, reason):
    output = "q_values" if options else "value"
    with pytest.raises(tictac.TictacError, match=f"{reason}.* Its formats are saved_model, .*onnx"):
        tictac.export(odd_network(game, **options), "out", format=kind, game=game, output=output)
    assert not Path("out").exists()
