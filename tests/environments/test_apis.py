"""The environments of Gymnasium, PettingZoo and tf-agents."""

import os
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import tictac
from tests.support.common import BOXES, GAME_2048, NIM, ROOT, python

PIG = f"py:{ROOT}/examples/pig.py:Pig(goal=10,seats=3)"
GAMES = ["ttt", "ut3", "connect4", NIM, BOXES, "openspiel:mancala", PIG, GAME_2048]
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


@pytest.mark.parametrize(("game", "seat"), [(PIG, "green"), (GAME_2048, None)])
def test_the_environment_rolls_by_its_seed_and_pays_the_learners_return(game, seat):
    def play(seed):
        env = tictac.environment(game, api="gymnasium", seat=seat, openings=3)
        env.reset(seed=seed)
        total, is_over, me = 0, False, env.position.seat
        while not is_over:
            assert (env.position.turn, env.position.chances()) == (seat or "player", None)
            _, reward, is_over, *_ = env.step(env.position.legal_moves()[0])
            total += reward
            assert total == env.position.returns[me]
        return env.position.history

    assert play(1) == play(1) != play(2)


@pytest.mark.parametrize("game", [PIG, GAME_2048, "openspiel:backgammon"])
def test_each_of_pettingzoos_agents_is_paid_its_return(game):
    env = tictac.environment(game, api="pettingzoo")
    env.reset(seed=0)
    totals = dict.fromkeys(env.possible_agents, 0)
    for agent in env.agent_iter():
        seen, reward, terminated, *_ = env.last()
        totals[agent] += reward
        env.step(None if terminated else seen["action_mask"].argmax())
    assert tuple(totals.values()) == env.position.returns


def test_an_illegal_move_loses_to_all_the_others():
    env = tictac.environment(PIG, api="pettingzoo")
    env.reset(seed=0)
    env.step(7)  # a six
    assert (list(env.rewards.values()), all(env.terminations.values())) == ([-1, 0.5, 0.5], True)


@pytest.mark.parametrize("name", ["othello", "backgammon", "maedn(players=3)"])
def test_in_openspiels_games_each_agent_has_its_own_view_of_the_present(name):
    env = tictac.environment(f"openspiel:{name}", api="pettingzoo")
    env.reset(seed=0)
    for _ in range(12):
        env.step(env.position.legal_moves()[-1])
        spiel = env.position.state.spiel
        for seat, agent in enumerate(env.possible_agents):
            own = np.reshape(
                spiel.observation_tensor(seat), spiel.get_game().observation_tensor_shape()
            )
            seen = np.moveaxis(env.observe(agent)["observation"], -1, 0)
            np.testing.assert_allclose(seen[: len(own)], own)


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        (PIG, {"opponent": None}, "negative discount"),
        (PIG, {"opponent": None, "api": "gymnasium"}, "negative discount"),
        (PIG, {"seat": "x", "api": "gymnasium"}, "one of red, blue, green"),
        (GAME_2048, {"opponent": "mcts", "api": "gymnasium"}, "a game for one"),
    ],
)
def test_what_an_api_cannot_express_is_refused(game, options, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.environment(game, **options)


@pytest.mark.slow
def test_tf_agents_passes_dice_and_scores_and_can_repeat_them():
    code = f"""
import tictac
for game, opponent in (({PIG!r}, "random"), ({GAME_2048!r}, None)):
    env = tictac.environment(game, opponent, seed=0)
    from tf_agents.environments.utils import validate_py_environment
    validate_py_environment(env, 3, env.split_observation)
env.reset()
state = env.get_state()
for _ in range(2):
    env.set_state(state)
    steps = [env.step(env.position.legal_moves()[0]) for _ in range(20)]
    assert sum(step.reward for step in steps) == env.position.returns[0] > 0
    assert all(step.discount == 1 for step in steps)
    print(env.position)
"""
    first, second = python(code, env=os.environ | {"TF_USE_LEGACY_KERAS": "1"}).splitlines()
    assert first == second


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(tictac.TictacError, match=r'pip install "\.\[pettingzoo\]"'):
        tictac.environment("ttt", api="pettingzoo")
