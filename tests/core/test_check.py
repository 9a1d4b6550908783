"""Where users of other libraries go wrong, and what `check` says of it."""

import pickle
import random
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import tictac
from tests.support.common import BOXES, KERNEL_GAMES, MORRIS, NIM, ROOT, cli, random_game
from tests.support.games import Drop, Race, extra_turn, loop, variant
from tictac.core.symmetry import Symmetries
from tictac.games.openspiel.rules import OpenSpielRules

OPEN_SPIEL = [
    "hex(board_size=5)",
    "connect_four",
    "mancala",
    "othello",
    "checkers",
    "nim",
    "quoridor",
]


@pytest.mark.parametrize(
    "game",
    [
        "ttt",
        *KERNEL_GAMES,
        NIM,
        BOXES,
        MORRIS,
        Drop(),
        extra_turn(),
        *(f"openspiel:{n}" for n in OPEN_SPIEL),
    ],
    ids=lambda game: str(getattr(game, "name", game))[-20:],
)
def test_every_game_conforms(game):
    game = tictac.game(game)
    found = tictac.check_game(game, games=4)
    assert found.x_wins + found.o_wins + found.draws == found.games == 4
    assert not found.warnings
    for position in random_game(game, 0)[:30]:
        assert game.parse(str(position)) == position
        assert position.draw().endswith(position.caption())
    assert position.picture().svg().startswith("<svg")


def in_place(self, state, move):
    state[move] += self.turn(state)
    return state


class Heap:
    def __init__(self):
        self.columns = ["", "", "", ""]

    def __iter__(self):
        return iter(self.columns)

    def __getitem__(self, at):
        return self.columns[at]

    def __setitem__(self, at, marks):
        self.columns[at] = marks


def absolute_planes(self, state):
    cells = np.array(list(map(list, self.board(state))))
    return np.stack([cells == "x", cells == "o"], axis=-1)


def lazy_play(self, state, move):
    return Drop.play(self, state, random.choice(self.legal_moves(state)))


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        (
            {"start": lambda _: [""] * 4, "play": in_place},
            "not hashable, so `play` could change it in place",
        ),
        ({"start": lambda _: Heap(), "play": in_place}, "changes the state in place"),
        ({"play": lazy_play}, "must not call `random`: give their luck with `chances`"),
        (
            {"legal_moves": lambda _, state: [] if state[0] else [0]},
            "after the moves '0', .*A pass must be a move",
        ),
        ({"legal_moves": lambda *_: [4]}, "4 is out of range.*A pass must be a move"),
        ({"legal_moves": lambda *_: [-1]}, "-1 is out of range"),
        ({"legal_moves": lambda *_: [0, 0, 2]}, "lists a move twice"),
        ({"legal_moves": lambda *_: [1, 1, 0, 1]}, "these look like a mask"),
        ({"legal_moves": lambda *_: np.ones(4, bool)}, "these look like a mask"),
        ({"legal_moves": lambda *_: np.ones(5)}, "these look like a mask"),
        (
            {"symmetries": lambda _, planes: [(np.rot90(planes), range(4))]},
            "symmetry 1 of drop is false",
        ),
        (
            {"symmetries": lambda _, planes: [(planes[:, ::-1], range(4))]},
            "symmetry 1 of drop is false",
        ),
        ({"symmetries": lambda _, planes: [(planes, [0, 1])]}, "permutation of all 4 moves"),
        ({"planes": absolute_planes}, "hide who is to move"),
        ({"planes": lambda _, state: np.zeros(len(state[0]) + 1)}, "must always be one shape"),
        ({"planes": lambda *_: [np.nan]}, "NaN"),
        ({"outcome": lambda *_: 0}, "`outcome` returns 0"),
        ({"turn": lambda *_: 1}, "`turn` returns 1"),
        ({"move_name": lambda *_: "drop"}, "4 are called 'drop'"),
        ({"move_name": lambda _, state, move: "a"}, r"`move_name` must .* takes \(self, move\)"),
        ({"move_count": 0}, "needs a `move_count` from 1"),
        ({"name": None}, "needs a `name`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_promise_is_named(methods, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.check_game(variant(**methods))


@pytest.mark.parametrize("agent", ["random", "greedy", "mcts,sims=3", "minimax"])
@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"outcome": lambda _, state: "z" if state[0] else None}, "`outcome` returns 'z'"),
        ({"turn": lambda _, state: "z" if state[0] else "x"}, "`turn` returns 'z'"),
        ({"legal_moves": lambda *_: [1, 1, 0, 1]}, "these look like a mask"),
    ],
    ids=["outcome", "turn", "mask"],
)
def test_a_match_names_a_broken_promise_too(agent, methods, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.match(agent, "random", 10, game=variant(**methods), seed=0)


def turned(turns, flips, moves_too=True):
    """The symmetries of Othello's board, and of its moves, of which the last is a pass."""

    def view(square, times, flip):
        return np.rot90(square[::-1] if flip else square, times)

    cells = np.arange(64).reshape(8, 8)
    return lambda _, planes: [
        (view(planes, t, f), [*(view(cells, t, f) if moves_too else cells.T).ravel(), 64])
        for t in turns
        for f in flips
    ]


def test_symmetries_that_change_the_start_are_judged_too():
    spiel = tictac.game("openspiel:othello").rules.spiel

    def othello(symmetries):
        return tictac.game(type("Othello", (OpenSpielRules,), {"symmetries": symmetries})(spiel, 1))

    game = othello(turned(range(4), (False, True)))
    assert tictac.check_game(game, games=2).symmetries == 8
    quarter_turn = np.rot90(np.arange(64).reshape(8, 8)).ravel()
    assert Symmetries(game).sources[2][:64].tolist() == quarter_turn.tolist()
    with pytest.raises(tictac.TictacError, match=r"symmetry 1 of .* is false"):
        tictac.check_game(othello(turned([1], [False], moves_too=False)), games=2)


def test_each_side_may_have_moves_of_its_own():
    def nim(ends_at):
        return variant(
            type(tictac.game(NIM).rules),
            move_count=6,
            move_name=str,
            legal_moves=lambda _, s: [at + 3 * (s[1] == "o") for at in range(min(3, s[0]))],
            play=lambda _, state, move: (state[0] - move % 3 - 1, "xo"[state[1] == "x"]),
            outcome=lambda _, s: "xo"[s[1] == "x"] if s[0] <= ends_at[s[1]] else None,
        )

    assert tictac.check_game(nim({"x": 0, "o": 0}), games=5).warnings == ()
    with pytest.raises(tictac.TictacError, match="two players have different prospects"):
        tictac.check_game(nim({"x": 0, "o": 2}), games=5)


def test_training_checks_the_game_first(tmp_path):
    with pytest.raises(tictac.TictacError, match="hide who is to move"):
        tictac.train("td", tmp_path / "run", game=variant(planes=absolute_planes))
    assert list(tmp_path.iterdir()) == []


def test_a_game_that_never_ends_is_counted_apart():
    rules = loop()
    rules.states, rules.max_plies = {"start": ("x", "back"), "back": ("o", "start")}, 50
    found = tictac.check_game(rules, games=3)
    assert (found.cut_off, "No random game ended" in found.warnings[0]) == (3, True)
    result = tictac.match("random", "mcts,sims=5", 2, game=rules)
    assert (result.draws, result.cut_off, "cut off" in str(result)) == (2, 2, True)


@pytest.mark.parametrize("command", [["check"], ["match", "random", "mcts", "--game"]])
def test_an_exception_in_the_rules_shows_the_users_line(tmp_path, command):
    source = (
        (ROOT / "examples/nim.py")
        .read_text()
        .replace("state[0] - move - 1,", "22 // (state[0] // 9) * 0 + state[0] - 1,")
    )
    (tmp_path / "mine.py").write_text(source)
    done = cli(*command, f"py:{tmp_path}/mine.py:Nim")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert re.search(r"ZeroDivisionError .* in mine.py, line \d+: `return 22 //", done.stderr)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("openspiel:stones_and_gems", "luck whose chances it does not tell"),
        ("openspiel:oshi_zumo", "simultaneous moves"),
        ("openspiel:phantom_ttt", "it has hidden information"),
        ("openspiel:pig(players=9)", "9 players, which is more than 8"),
        ("openspiel:hex(num_rows=3,num_cols=4,swap=true)", "swap on a board that is not square"),
        ("openspiel:hexx", "Did you mean 'hex'"),
        ("openspiel:hex(size=3)", "cannot load"),
        ("openspiel:efg_game(filename=mine.efg)", "reads its rules from a file"),
        ("py:math", "write py:MODULE:NAME"),
        (NIM.removesuffix(":Nim"), r"nim.py:NAME. It defines Nim"),
        (f"{NIM},heap=3", "Parameters go in brackets"),
        ("py:math:pi", "must be a subclass of tictac.Rules"),
        ("py:tictac:Rules", "cannot make a Rules"),
    ],
)
def test_games_that_are_refused(name, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.game(name)


@pytest.mark.parametrize("name", ["take {}", "({}, 0)", "<b>{}"])
def test_any_names_of_moves_survive_as_text(name):
    game = tictac.game(variant(move_name=lambda _, move: name.format(move)))
    position = game.replay([0, 3, 3])
    assert game.parse(str(position)).history == (0, 3, 3)
    assert ElementTree.fromstring(position.picture().svg())[0].text == str(position)


@pytest.mark.parametrize("first", ["start", "Moves", "start the engine"])
def test_a_first_move_is_not_taken_for_the_word_that_may_lead_a_list(first):
    game = tictac.game(variant(move_name=lambda _, move: str(move) if move else first))
    for history in ((), (0,), (0, 0, 3)):
        assert game.parse(str(game.replay(history))).history == history


def test_equal_states_are_equal_positions_and_survive_a_pickle():
    game = tictac.game(NIM)
    assert game.parse("1 3") == game.parse("3 1") == pickle.loads(pickle.dumps(game.parse("2 2")))
    assert game.parse("1 3") == tictac.game(NIM).parse("2 2") != game.parse("1 1 2")


@pytest.mark.parametrize(
    ("members", "warning"),
    [
        ({"player_colors": ("gold", "pink", "red")}, "Did you mean `player_colours`?"),
        ({"planes": lambda _, state: [*state[0], state[1]]}, "'roll', where other moves are legal"),
    ],
)
def test_a_likely_mistake_gets_a_warning(members, warning):
    assert tictac.check_game(Race(), games=1).warnings == ()
    [found] = tictac.check_game(variant(Race, **members), games=1).warnings
    assert warning in found and len(found) < 250


def test_an_error_keeps_the_last_of_many_moves():
    position = tictac.game(Race()).parse("roll 1 wait " * 100 + "roll 2 go")
    assert re.fullmatch(r"after the moves 'roll 1 .* \.\.\. .* roll 2 go'", position.where)


def test_an_unknown_move_is_answered_with_the_legal_ones():
    with pytest.raises(tictac.TictacError, match="'og' is no move here: the legal moves are go w"):
        tictac.game(Race()).parse("roll 1 og")
    with pytest.raises(tictac.TictacError, match="put ',' between the moves"):
        tictac.game(variant(move_name=lambda _, move: f"drop {move}")).parse("drop 1 drop 2")


def test_the_command_takes_its_game_as_an_argument():
    assert "check takes its game without --game" in cli("check", "--game", "ttt").stderr
