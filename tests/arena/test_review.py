"""Where the analyst samples, a review says only what it would say every time."""

import pytest

import tictac
from tests.support.common import BOXES, ROOT, TTT, random_game
from tictac.arena.bounds import result_bounds
from tictac.arena.review import review
from tictac.core.survey import survey
from tictac_cli.web.app import create_app
from tictac_cli.web.roster import Roster


def verdicts(agent, positions):
    return [step.verdict for step in review(tictac.load(agent, positions[0].game), positions)]


@pytest.mark.parametrize("agent", ["mcts,sims=20", "mcts,sims=20,level=2"])
def test_in_a_small_game_the_verdicts_are_the_solvers(agent):
    for seed in range(3):
        positions = random_game(TTT, seed)
        assert verdicts(f"{agent},seed={seed}", positions) == verdicts("minimax", positions)


def test_in_a_large_game_only_a_move_that_is_seen_to_lose_is_a_blunder():
    positions = tictac.game("connect4").parse_all("1212134")[4:]
    assert verdicts("mcts,sims=10,seed=0", positions) == [None, "blunder", None]


def test_bounds_follow_extra_turns():
    def result(position, player):
        if position.outcome:
            return position.returns[position.game.players.index(player)]
        pick = max if position.turn == player else min
        return pick(result(position.after(move), player) for move in position.legal_moves())

    for seed in range(10):
        position = random_game(tictac.game(BOXES), seed)[-6]
        ends = {
            move: result(position.after(move), position.turn) for move in position.legal_moves()
        }
        assert result_bounds(position) == {move: (end, end) for move, end in ends.items()}


@pytest.mark.parametrize("seats", [1, 2, 3])
def test_bounds_hold_the_expected_return_where_there_are_dice(seats, monkeypatch):
    monkeypatch.setattr("tictac.arena.bounds._MOST_MOVES", 1000)
    game = tictac.game(f"py:{ROOT}/examples/pig.py:Pig(goal=6,seats={seats})")
    for position in survey(game).decisions[:10]:
        scores, bounds = (
            tictac.load("minimax", game).analyze(position).scores,
            result_bounds(position),
        )
        assert all(
            low - 1e-3 <= scores[move] <= high + 1e-3 for move, (low, high) in bounds.items()
        )
        assert bounds[0].high - bounds[0].low < 1


def test_the_page_is_told_that_scores_are_sampled():
    game = "lines,rows=4,columns=5,k=4,gravity=1"
    client = create_app(Roster(["mcts,sims=10"], game)).test_client()
    found = client.post(
        "/api/analysis", json={"game": game, "moves": ["a4", "b4", "a3", "b3", "a2"]}
    ).json
    assert (found["sampled"], found["best"]) == (True, "a1")
    assert [move for move, each in found["moves"].items() if not each["verdict"]] == ["a1"]
