"""The environments of Gymnasium and PettingZoo."""

import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import tictac
from tests.support.common import BOXES, NIM

GAMES = ["ttt", "ut3", "connect4", NIM, BOXES, "openspiel:mancala"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("game", GAMES)
def test_each_library_passes_them(game):
    check_env(tictac.environment(game, api="gymnasium", render_mode="ansi"))
    api_test(tictac.environment(game, api="pettingzoo", render_mode="ansi"), num_cycles=200)
    seed_test(lambda: tictac.environment(game, api="pettingzoo", openings=2), num_cycles=50)


def test_gymnasium_has_masks_and_rewards():
    env = tictac.environment(
        "ttt", lambda position: position.legal_moves()[0], api="gymnasium", seat="x"
    )
    env.reset(seed=0)
    steps = [env.step(move) for move in (4, 2, 6)]
    assert [step[1:4] for step in steps] == [(0, False, False), (0, False, False), (1, True, False)]
    assert steps[0][4]["action_mask"].tolist() == [0, 1, 1, 1, 0, 1, 1, 1, 1]
    env.reset()
    assert env.action_masks().all()
    env.step(4)
    assert env.step(4)[1:3] == (-1, True)


def test_pettingzoo_follows_extra_turns_and_rewards_the_winner():
    env, rewards, turns = tictac.environment(BOXES, api="pettingzoo"), {}, []
    env.reset(seed=0)
    for agent in env.agent_iter():
        seen, rewards[agent], terminated, *_ = env.last()
        if not terminated:
            turns.append(agent)
            assert agent == {"x": "player_0", "o": "player_1"}[env.position.turn]
        env.step(None if terminated else seen["action_mask"].argmax())
    result = {"x": 1, "o": -1, "draw": 0}[env.position.outcome]
    assert rewards == {"player_0": result, "player_1": -result}
    assert any(map(str.__eq__, turns, turns[1:]))


@pytest.mark.parametrize("game", ["ttt", "connect4", "ut3"])
def test_each_agent_observes_from_its_own_side(game):
    env = tictac.environment(game, api="pettingzoo")
    env.reset(seed=0)
    while not env.position.outcome:
        env.step(env.position.legal_moves()[0])
        for agent, marks in (("player_0", "XO"), ("player_1", "OX")):
            seen = env.observe(agent)
            planes = seen["observation"].reshape(len(env.position.cells), -1).T.tolist()
            assert planes[:2] == [[cell == mark for cell in env.position.cells] for mark in marks]
            assert planes[2] == seen["action_mask"].tolist()


def test_where_the_rules_show_only_the_movers_side_the_other_keeps_its_last_view():
    env = tictac.environment(BOXES, api="pettingzoo")
    env.reset(seed=0)
    assert not env.observe("player_1")["observation"].any()
    env.step(env.position.legal_moves()[0])
    own = env.game.planes([env.position])[0]
    env.step(env.position.legal_moves()[0])
    assert env.agent_selection == "player_0"
    assert env.observe("player_1")["observation"].tolist() == own.tolist()


@pytest.mark.parametrize("opponent", ["random", "mcts,sims=20,level=3"])
@pytest.mark.parametrize("is_reset", [False, True])
def test_np_random_drives_the_opponent(opponent, is_reset):
    def game(seed):
        env = tictac.environment("connect4", opponent, api="gymnasium", seat="x")
        env.reset()
        env.np_random = np.random.default_rng(seed)
        if is_reset:
            env.reset()
        while not env.position.outcome:
            env.step(env.position.legal_moves()[0])
        return env.position.history

    assert game(1) == game(1) != game(2)


@pytest.mark.parametrize("game", ["lines,rows=15,columns=15,k=5", "openspiel:hex(board_size=19)"])
def test_a_picture_holds_the_whole_board(game):
    env = tictac.environment(game, api="gymnasium", render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(env.position.legal_moves()[0])
    assert env.render().shape == first.shape
    assert first.shape[0] > 15 * len(env.position.draw().splitlines())
    assert first[-4:].min() == first[:, -4:].min() == 255 > first.min()


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(tictac.TictacError, match=r'pip install "\.\[pettingzoo\]"'):
        tictac.environment("ttt", api="pettingzoo")
