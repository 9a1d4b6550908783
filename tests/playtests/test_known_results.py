"""With players that it trains itself, a playtest finds what is known about some games.

The games that can be solved get less than the default training, which they do not need.
"""

import json

import pytest

import tictac
from tests.support.common import NIM, PIG, cli_json
from tests.support.designs import Coins

pytestmark = pytest.mark.slow


def balance(game, out, *options):
    [rows] = cli_json("balance", game, "--out", out, *options)
    assert rows == json.loads((out / "results.json").read_text())
    return rows


def brief(games):
    return {"seeds": 2, "games": 200, "training": {"games": games}}


def test_pig_favours_the_first_player_until_the_second_has_a_head_start(tmp_path):
    rows = balance(PIG, tmp_path, "--vary", "head_start=0,4,12")
    plain, mended, overdone = firsts = [row["seats"][0] for row in rows]
    assert 0.5 < plain["low"] < 0.5306 < plain["high"]
    assert mended["low"] < 0.5 < mended["high"] and overdone["high"] < 0.5
    assert [row["verdict"] for row in rows] == ["unfair", "fair", "unfair"]
    assert all(seat["high"] - seat["low"] < 0.1 for seat in firsts)


def test_nims_winner_changes_with_the_heap(tmp_path):
    rows = tictac.balance(NIM, tmp_path, vary={"heap": [12, 13]}, **brief(500)).rows
    assert [row["exact"]["shares"] for row in rows] == [[0, 1], [1, 0]]
    assert [row["seats"][0]["share"] for row in rows] == pytest.approx([0, 1], abs=0.05)
    assert "The best first move is 1." in rows[1]["findings"]


def test_tic_tac_toe_is_a_draw(tmp_path):
    [row] = tictac.balance("ttt", tmp_path, **brief(1500)).rows
    assert row["findings"][0] == "With perfect play the game is a draw."
    assert row["draw_rate"] > 0.9 and row["distinct_games"] > 20


def test_the_swap_rule_takes_away_the_first_players_win_in_hex(tmp_path):
    rows = balance("openspiel:hex(board_size=5)", tmp_path, "--vary", "swap=false,true")
    plain, swapped = (row["seats"][0] for row in rows)
    assert plain["low"] > 0.6 and rows[0]["verdict"] == "unfair"
    assert swapped["share"] < 0.55


def test_the_centre_is_the_best_first_move_of_connect_four(tmp_path):
    [row] = balance("connect4", tmp_path)
    assert max(row["first_moves"], key=lambda move: move["value"])["move"][0] == "d"


def test_pure_luck_shows_no_skill(tmp_path):
    [row] = tictac.balance(Coins, tmp_path, minutes=0.05, seeds=2).rows
    assert row["skill"]["vs_random_low"] < 0.5 < row["skill"]["vs_random_high"]
    assert row["verdict"] == "fair" and row["luck"] > 0.9
    assert not any("matters" in sentence for sentence in row["findings"])
