"""The environments of Gymnasium and PettingZoo."""

import sys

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


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(tictac.TictacError, match=r'pip install "\.\[pettingzoo\]"'):
        tictac.environment("ttt", api="pettingzoo")
