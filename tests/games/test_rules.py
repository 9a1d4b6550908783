import csv
import pickle

import numpy as np
import pytest
from hypothesis import given, settings

import tictac
from tests.support.common import DATA, RULE_CASES, TTT, UT3, random_game, seeds
from tictac.agents.openspiel import bridge_of
from tictac.core import solver
from tictac.games.shared.grid import MOVE_AT
from tictac.games.ttt import newell_simon
from tictac.games.ttt.tree import evenly, tree


def count_sequences(position, depth):
    moves = position.legal_moves()
    return (
        len(moves)
        if depth == 1
        else sum(count_sequences(position.play(m), depth - 1) for m in moves)
    )


def test_move_counts():
    assert [count_sequences(UT3.start(), depth) for depth in (1, 2, 3, 4)] == [81, 720, 6336, 55080]


@pytest.mark.parametrize("case", RULE_CASES, ids=lambda case: case["case"])
@pytest.mark.parametrize("name", ["ut3", "ut3-count"])
def test_corner_cases(name, case):
    game = tictac.game(name)
    position = game.parse(case["moves"])
    assert str(position) == case["position"]
    assert game.parse(case["position"]) == position
    assert [game.move_name(move) for move in position.legal_moves()] == case["legal"].split()
    assert position.outcome == case["outcome"][name]


@given(seed=seeds)
@settings(max_examples=25)
@pytest.mark.parametrize("game", [TTT, UT3], ids=str)
def test_openspiel_agrees(game, seed):
    peer = bridge_of(game)
    for position in random_game(game, seed):
        state = peer.state_of(position)
        if position.outcome:
            assert state.is_terminal()
            assert state.returns()[0] == {"x": 1, "draw": 0, "o": -1}[position.outcome]
            continue
        theirs = state.legal_actions()
        if game == UT3 and position.forced_board is None:
            theirs = [
                MOVE_AT[board, cell]
                for board in theirs
                for cell in state.child(board).legal_actions()
            ]
        elif game == UT3:
            theirs = MOVE_AT[position.forced_board, theirs]
        assert sorted(theirs) == position.legal_moves()


def test_a_position_is_a_value(game):
    start = game.start()
    after = start.play("b2")
    assert (
        after
        == start.play(game.rules.columns + 1)
        == start.play(np.int64(game.rules.columns + 1))
        != start
    )
    assert len({after, game.parse(str(after)), pickle.loads(pickle.dumps(after))}) == 1
    assert (start.cells, after.turn) == ("." * game.move_count, "o")
    with pytest.raises(AttributeError):
        after.turn = "x"


@pytest.mark.parametrize(
    ("moves", "move", "message"),
    [
        ("a1", "d4", r"d4 is not legal here: O must play in the top-left board \(a1 to c3\)"),
        ("a1", "a1", "X is already there"),
        ("d1 b1 d2 b4 d3 b7", "e1", r"the top board \(d1 to f3\) is closed"),
        (RULE_CASES[5]["moves"], "a1", "the game is over"),
        ("start", "j1", "the moves are a1 to i9"),
        ("start", 81, "the moves are 0 to 80"),
        ("start", -1, "the moves are 0 to 80"),
        ("start", True, "is no move"),
        ("start", 1.0, "is no move"),
    ],
)
def test_illegal_moves(moves, move, message):
    with pytest.raises(tictac.TictacError, match=message):
        UT3.parse(moves).play(move)


def test_planes_are_from_the_movers_side():
    position = UT3.parse("e4 e2 e6 e8 e5")
    [planes] = UT3.planes([position])
    marked = [np.flatnonzero(planes[..., layer]).tolist() for layer in range(6)]
    assert marked == [[13, 67], [31, 40, 49], position.legal_moves(), [], MOVE_AT[4].tolist(), []]
    assert planes.dtype == np.float32
    assert TTT.planes([]).shape == (0, 3, 3, 3)
    with pytest.raises(tictac.TictacError, match="not a position of ttt"):
        TTT.planes([position])


def test_solver_and_rules_agree_with_the_reference():
    rows = list(csv.DictReader((DATA / "ttt_positions.csv").open()))
    assert {TTT.parse(row["position"]) for row in rows} == set(tree().positions)
    minimax, rules = tictac.load("minimax"), tictac.load("rules")
    for row in rows:
        position = TTT.parse(row["position"])
        optimal, permitted = (
            [TTT.move_index(n) for n in row[key].split()] for key in ("optimal", "permitted")
        )
        assert (solver.value(position), solver.optimal_moves(position)) == (
            int(row["value"]),
            optimal,
        )
        assert newell_simon.decide(position) == (row["rule"], permitted)
        assert minimax.move(position) in optimal
        assert rules.move(position) in permitted


def test_the_tree():
    assert (len(tree().positions), tree().classes.max() + 1) == (4520, 627)
    for moves in (tree(), tree().by_class()):
        at_random = evenly(moves.legal)
        assert moves.chances_of(1, at_random, at_random, 0)[0] == pytest.approx(737 / 1260)


@pytest.mark.parametrize("seed", range(5))
def test_a_game_is_found_for_a_bare_position(game, seed):
    for played in random_game(game, seed)[2:32:6]:
        moves = game.parse(str(played)).retrace()
        assert game.parse(" ".join(map(game.move_name, moves))) == played
