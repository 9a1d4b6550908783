import pytest
import xo.ai
import xo.board

import tictac
from tests.support.common import BOXES, NIM, TTT, TTT_MODELS
from tictac.core import solver
from tictac.games.ttt.tree import swap_sides


def test_the_reference_players():
    minimax, rules = tictac.audit("minimax"), tictac.audit("rules")
    assert (minimax.positions, minimax.optimal, minimax.unbeatable, minimax.exact) == (
        4520,
        4520,
        True,
        True,
    )
    assert (rules.optimal, rules.unbeatable, rules.losing_line) == (4472, True, None)
    assert minimax.vs_random["x"]["win"] <= 191 / 192
    assert minimax.vs_minimax["o"] == {"win": 0, "draw": pytest.approx(1), "loss": 0}


def test_the_odds_of_random_play_are_the_known_ones():
    audit = tictac.audit("random")
    assert not audit.exact
    assert len(audit.losing_line) == 5

    from tictac.arena.audit import audit_chances
    from tictac.games.ttt.tree import graph

    exact = audit_chances([(graph(), graph().evenly(graph().move >= 0))]).vs_random["x"]
    assert exact == pytest.approx({"win": 737 / 1260, "draw": 160 / 1260, "loss": 363 / 1260})


@pytest.mark.parametrize("starter", ["x", "o"])
def test_a_single_losing_reply_is_caught(starter):
    trap = TTT.parse("a1 b2 c3")
    trap = trap if starter == "x" else swap_sides(trap)
    table = {}

    def almost_perfect(position):
        if position not in table:
            table[position] = "c1" if position == trap else solver.optimal_moves(position)[0]
        return table[position]

    audit = tictac.audit(almost_perfect)
    assert (audit.unbeatable, audit.optimal) == (False, 4519 if starter == "x" else 4520)
    assert audit.losing_line[3] == "c1"
    assert TTT.parse(f"{audit.losing_start} moves {' '.join(audit.losing_line)}").outcome == starter


def xo_minimax(position):
    board = xo.board.Board.fromstring(position.cells.lower())
    row, column = xo.ai.evaluate(board, position.turn).positions[position.plies % 2 - 1]
    return 3 * (row - 1) + column - 1


@pytest.mark.parametrize("model", TTT_MODELS)
def test_the_installed_models_are_unbeatable(model):
    audit = tictac.audit(model)
    assert (audit.unbeatable, audit.exact) == (True, True)
    assert audit.optimal == 4520 or model in ("ttt-transformer", "ttt-cmaes")
    assert tictac.audit(f"{model},level=5").unbeatable
    result = tictac.match(model, xo_minimax, 10, openings=0, seed=0)
    assert (result.draws, result.forfeits) == (10, (0, 0))


def test_the_installed_transformer_obeys_the_rules():
    from tictac.games.ttt import newell_simon
    from tictac.games.ttt.tree import tree

    policy = tictac.load("ttt-transformer").policy(tree().positions)
    for position, chances in zip(tree().positions, policy.chances, strict=True):
        assert set(chances) <= set(newell_simon.decide(position)[1])


def test_the_usual_openings_cost_a_perfect_player_nothing():
    assert tictac.match("ttt-dqn", "minimax", 100, seed=0).draws == 100


def test_nim_is_audited_only_where_it_can_be_won():
    perfect, hasty = (tictac.audit(each, NIM) for each in ("minimax", lambda position: 0))
    assert (perfect.positions, perfect.optimal, perfect.unbeatable) == (42, 42, True)
    assert (perfect.vs_minimax["x"]["win"], perfect.vs_minimax["o"]["loss"]) == (
        1,
        pytest.approx(1),
    )
    assert tictac.game(NIM).parse(" ".join(hasty.losing_line)).outcome == "o"


@pytest.mark.parametrize("game", ["openspiel:hex(board_size=7)", "openspiel:chess", BOXES])
def test_a_large_game_is_refused_before_it_is_enumerated(game, monkeypatch):
    moves, after = [], tictac.Position.after
    monkeypatch.setattr(tictac.Position, "after", lambda *given: moves.append(1) or after(*given))
    with pytest.raises(tictac.TictacError, match="more than 200,000 positions"):
        tictac.audit("random", game)
    assert len(moves) < 20_000
