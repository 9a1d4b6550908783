import pytest
import xo.ai
import xo.board

import tictac
from tests.arena.test_dice_and_seats import TWO, Bids
from tests.support.common import BOXES, NIM, PIG, TTT, TTT_MODELS
from tictac.core import enumeration, solver
from tictac.games.ttt import newell_simon
from tictac.games.ttt.tree import swap_sides, tree


def test_the_reference_players():
    minimax, rules = tictac.audit("minimax"), tictac.audit("rules")
    assert minimax.positions == minimax.optimal == 4520
    assert minimax.unbeatable and minimax.exact
    assert (rules.optimal, rules.unbeatable, rules.losing_line) == (4472, True, None)
    assert minimax.vs_random["x"]["win"] <= 191 / 192
    assert minimax.vs_minimax["o"] == {"win": 0, "draw": pytest.approx(1), "loss": 0}


def test_the_odds_of_random_play_are_the_known_ones():
    audit = tictac.audit("random")
    assert (audit.exact, len(audit.losing_line)) == (True, 5)
    known = {"win": 737 / 1260, "draw": 160 / 1260, "loss": 363 / 1260}
    assert audit.vs_random["x"] == pytest.approx(known)


@pytest.mark.parametrize("starter", ["x", "o"])
def test_a_single_losing_reply_is_caught(starter, monkeypatch):
    monkeypatch.setattr("tictac.agents.base.SAMPLES", 1)
    trap = TTT.parse("a1 b2 c3")
    trap = trap if starter == "x" else swap_sides(trap)
    table = {}

    def almost_perfect(position):
        if position not in table:
            table[position] = "c1" if position == trap else solver.optimal_moves(position)[0]
        return table[position]

    audit = tictac.audit(almost_perfect)
    assert not audit.exact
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


@pytest.mark.parametrize(("limit", "exact"), [("nodes=100", True), ("ms=1", False)])
@pytest.mark.parametrize("level", [None, 5])
def test_a_search_under_a_clock_is_not_called_exact(limit, exact, level):
    agent = tictac.load(f"connect4-td,{limit}", level=level)
    assert agent.policy([agent.game.start()]).exact == exact


def test_the_installed_transformer_obeys_the_rules():
    policy = tictac.load("ttt-transformer").policy(tree().positions)
    for position, chances in zip(tree().positions, policy.chances, strict=True):
        assert set(chances) <= set(newell_simon.decide(position)[1])


def test_the_usual_openings_cost_a_perfect_player_nothing():
    assert tictac.match("ttt-dqn", "minimax", 100, seed=0).draws == 100


def test_nim_is_audited_only_where_it_can_be_won():
    perfect, hasty = (tictac.audit(each, NIM) for each in ("minimax", lambda position: 0))
    assert (perfect.positions, perfect.optimal, perfect.unbeatable) == (42, 42, True)
    assert perfect.vs_minimax["x"]["win"] == 1 == pytest.approx(perfect.vs_minimax["o"]["loss"])
    assert tictac.game(NIM).parse(" ".join(hasty.losing_line)).outcome == "o"


@pytest.mark.parametrize("game", ["openspiel:hex(board_size=7)", "openspiel:chess", BOXES])
def test_a_large_game_is_refused_before_it_is_enumerated(game, monkeypatch):
    moves, after = [], tictac.Position.after
    monkeypatch.setattr(tictac.Position, "after", lambda *given: moves.append(1) or after(*given))
    with pytest.raises(tictac.TictacError, match="more than 200,000 positions"):
        tictac.audit("random", game)
    assert len(moves) < 20_000


def pig_by_hand(goal, rolls):
    """The chance that a player who `rolls` beats a perfect one, as the first and as the second.

    This is Neller and Presser's recurrence over (own score, other score, pot). None is perfect.
    """
    states = [(i, j, k) for i in range(goal) for j in range(goal) for k in range(goal - i)]
    best, mine, theirs = (dict.fromkeys(states, 0.5) for _ in range(3))

    def roll_and_hold(own, other, i, j, k):
        roll = 1 - other[j, i, 0] + sum(own.get((i, j, k + face), 1) for face in range(2, 7))
        return roll / 6, 1 - other[j, i + k, 0] if k else 0

    for _ in range(60):
        for state in reversed(states):
            roll, hold = roll_and_hold(best, best, *state)
            best[state] = max(roll, hold)
            theirs[state] = roll_and_hold(theirs, mine, *state)[hold > roll]
            mine[state] = roll_and_hold(mine, theirs, *state)[not rolls(state[2])]
    return best[0, 0, 0], mine[0, 0, 0], 1 - theirs[0, 0, 0]


def timid(position):
    assert not position.chances()
    return "hold" if position.state.pot >= 4 else "roll"


def test_pig_agrees_with_a_value_iteration_and_with_a_match():
    best, first, second = pig_by_hand(10, lambda pot: pot < 4)
    audit = tictac.audit(timid, TWO)
    assert audit.vs_minimax["red"] == pytest.approx({"win": first, "draw": 0, "loss": 1 - first})
    assert audit.returns_vs_minimax == pytest.approx({"red": 2 * first - 1, "blue": 2 * second - 1})
    assert audit.perfect_returns == pytest.approx({"red": 2 * best - 1, "blue": 1 - 2 * best})
    assert (audit.unbeatable, audit.losing_line, audit.losing_start) == (None, None, None)
    result = tictac.match(timid, "random", 2000, game=TWO, seed=0)
    exact = sum(seat["win"] for seat in audit.vs_random.values()) / 2
    assert result.score_low < exact < result.score_high < exact + 0.04


@pytest.mark.parametrize(("seats", "positions"), [(1, 6), (3, 6 + 6 * 6 + 36 * 6)])
def test_a_game_with_scores_is_audited_where_a_player_chooses(seats, positions):
    perfect, modest = (tictac.audit(each, Bids(seats)) for each in ("minimax", lambda position: 0))
    assert perfect.positions == perfect.optimal == 2 * modest.optimal == positions
    players = "abc"[:seats]
    assert perfect.returns_vs_minimax == pytest.approx(dict.fromkeys(players, 4))
    assert modest.perfect_returns == pytest.approx(dict.fromkeys(players, 4))
    assert modest.returns_vs_minimax == pytest.approx(dict.fromkeys(players, 3))
    if seats == 3:  # it ties for the lead when neither of the others throws more than 3
        assert modest.vs_minimax["b"] == pytest.approx({"win": 0, "draw": 1 / 4, "loss": 3 / 4})


@pytest.mark.parametrize(("limit", "is_solved"), [(-1, False), (0, True)])
def test_a_game_with_dice_is_counted_exactly_before_it_is_enumerated(monkeypatch, limit, is_solved):
    start = tictac.game(f"{PIG}(goal=9)").start()
    decisions = len(enumeration.enumerate_from(start).decisions)
    monkeypatch.setattr(enumeration, "MAX_POSITIONS", decisions + limit)
    assert enumeration._has_too_many(start) != is_solved
