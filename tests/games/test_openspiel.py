"""Every one of OpenSpiel's games that tictac accepts, held to OpenSpiel's own state."""

import random
import re
from contextlib import suppress

import pyspiel
import pytest

import tictac
from tests.support.common import random_game

VARIANTS = [
    "hex(num_rows=2,num_cols=4)",
    "hex(board_size=3,swap=true)",
    "hex(board_size=3,plain_obs_tensor=true)",
    "havannah(board_size=3,swap=true)",
    "mnk(m=3,n=4,k=3)",
    "quoridor(board_size=3,ansi_color_output=true)",
    "dots_and_boxes(num_rows=1,num_cols=3)",
    "y(board_size=4)",
    "chess(chess960=true)",
    "quoridor(board_size=5,players=3)",
    "pig(players=3,winscore=10)",
    "dots_and_boxes(utility_margin=true)",
]
# For each game with a board: how OpenSpiel draws an empty cell, X's and O's, and a blocked one.
DRAWN = {"hex": ".xo", "havannah": ".O@", "y": ".O@", "othello": "-xo", "amazons": ".XO#"}
MOVING = {"breakthrough": "bw", "checkers": "o+8*", "clobber": "ox", "lines_of_action": "xo"}


def accepted():
    for kind in pyspiel.registered_games():
        with suppress(tictac.TictacError):
            if kind.default_loadable:
                yield tictac.game(f"openspiel:{kind.short_name}") and kind.short_name


def cells_drawn_by_us(name, position):
    if name == "mancala":
        marks = position.marks
        return [*marks[1:7], marks[0], marks[15], *marks[9:15]]
    return position.cells.replace(" ", "").replace("+", "")


def drawn_cells(name, state):
    kind = name.partition("(")[0]
    if kind == "mancala":
        return re.findall("[0-9]+", str(state))[:14]
    if kind == "dots_and_boxes":
        text = re.sub("[^|12-]", "", str(state).replace("───", "-").replace("│", "|"))
        return text.translate(str.maketrans("12", "XO"))
    if kind in MOVING:
        text = "".join(line[1:] for line in str(state).splitlines() if line[:1].isdigit())
        return text.translate(str.maketrans(MOVING[kind], "xoXO"[: len(MOVING[kind])]))
    signs = DRAWN.get(kind, ".xo")
    text = str(state).partition("\n")[2] if name == "othello" else str(state)
    text = re.sub("[a-z]", "", text) if "@" in signs else text
    return "".join(".XO#"[signs.index(letter)] for letter in text if letter in signs)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] if name == "yacht" else [])
        for name in [*accepted(), *VARIANTS]
    ],
)
def test_a_game_is_what_openspiel_says(name):
    game, rng = tictac.game(f"openspiel:{name}"), random.Random(0)
    by_planes, by_position, plies = {}, {}, 0
    while plies < 300:
        position, state, names = game.start(), pyspiel.load_game(name).new_initial_state(), []
        while not state.is_terminal() and len(names) < 150:
            legal, planes = state.legal_actions(), game.planes([position]).tobytes()
            assert position.legal_moves() == legal
            choices = len(legal) if name == "hive" else legal  # its moves name pieces by number
            if state.is_chance_node():
                assert position.chances() == pytest.approx(dict(state.chance_outcomes()))
            else:
                assert by_planes.setdefault(planes, choices) == choices
            assert by_position.setdefault(position, planes) == planes
            if position.cells:
                assert cells_drawn_by_us(name, position) == drawn_cells(name, state)
            move = rng.choice(legal)
            names.append(" ".join(state.action_to_string(move).split()))
            assert position.move_name(move) == names[-1]
            assert game.move_name(move) in (names[-1], str(move))
            assert position.legal_move(str(move)) == move
            before, picks = position.marks, position.move_cells(move)
            position = position.play(names[-1])
            assert all(position.marks[cell] != before[cell] for cell in picks) or name == "mancala"
            state.apply_action(move)
        plies += len(names)
        assert list(position.history) == state.history()
        assert bool(position.outcome) == state.is_terminal()
        assert sorted(position.returns) == pytest.approx(sorted(state.returns()))
        for text in (str(position), " ".join(map(str, state.history()))):
            assert game.parse(text).history == position.history
        assert str(position).startswith(names[0])
        assert "x1b" not in position.draw()


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("othello", "F5, d6, c3", "f5 d6 c3"),
        ("othello", "37 43 18", "f5 d6 c3"),
        ("hex(board_size=3)", "1,3,4", "b1 a2 b2"),
        ("chess", "1. e4 f5 2. Qh5", "e4 f5 Qh5+"),
        ("go(board_size=5)", "b a1 w b2", "B a1, W b2"),
        ("gomoku", "7,7 7,8", "7,7 7,8"),
    ],
)
def test_moves_are_read_as_people_write_them(name, text, written):
    assert str(tictac.game(f"openspiel:{name}").parse(text)) == written


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("chess", "e4 e4", "at move 2, 'e4' is no move here: the legal moves are .*e5"),
        ("gomoku", "7,7 7,7", "at move 2, 7,7 is not legal"),
    ],
)
def test_a_wrong_move_is_named(name, text, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.game(f"openspiel:{name}").parse(text)


def test_a_board_has_its_rows_and_all_its_stones():
    assert tictac.game("openspiel:hex(board_size=3)").parse("1 3 4").cells == ".X.OX...."
    wide = tictac.game("openspiel:hex(num_rows=2,num_cols=4)")
    assert wide.rules.board(wide.parse("d1 a2").state) == ["...X", "O..."]
    assert wide.plane_shape[:2] == (2, 4)


@pytest.mark.parametrize("name", ["hex(board_size=2,swap=true)", "chinese_checkers"])
def test_a_game_is_played_to_its_own_end(name):
    game = tictac.game(f"openspiel:{name}")
    ends = [random_game(game, seed)[-1] for seed in range(1 if "checkers" in name else 40)]
    assert all(end.state.spiel.is_terminal() for end in ends)
    assert max(end.plies for end in ends) > min(1000, game.rules.spiel.max_game_length())
