import pickle

import pytest
from tictac.engine.deepening import new_search
from tictac.engine.line import MATE
from tictac.engine.memory import EXACT, LOWER, UPPER

import tictac
from tictac.engine import memory

KEY, MOVE, MARGIN = 12345, 40, 100


@pytest.mark.parametrize(
    ("score", "bound", "depth", "selective", "is_settled"),
    [
        (1, LOWER, 6, True, True),
        (1, UPPER, 6, True, False),
        (0, UPPER, 5, True, True),
        (0, EXACT, 7, True, False),
        (100, LOWER, 7, True, False),
        (101, LOWER, 7, True, True),
        (-199, UPPER, 8, True, False),
        (-200, UPPER, 8, True, True),
        (-200, LOWER, 8, True, False),
        (5000, LOWER, 9, True, False),
        (5000, LOWER, 6, False, False),
        (MATE - 5, LOWER, 20, False, True),
        (5 - MATE, UPPER, 20, False, True),
    ],
)
def test_what_a_selective_search_of_depth_6_settles(score, bound, depth, selective, is_settled):
    table = new_search(nodes=0)[0]["memory"]
    memory.store(table, KEY, 0, 6, True, MOVE, score, bound)
    assert memory.recall(table, KEY, 0, depth, selective, 0, 1, MARGIN) == (score, is_settled, MOVE)


@pytest.mark.parametrize(("nodes", "megabytes"), [(0, 16), (4e6, 16), (1e7, 64), (1e18, 512)])
def test_the_table_grows_with_the_search_up_to_a_limit(nodes, megabytes):
    search = new_search(nodes)
    table = search[0]["memory"]
    last = int(table["index_mask"])
    assert (last + 1) * 32 == megabytes << 20
    assert table["address"] + (megabytes << 20) <= search.base.ctypes.data + search.base.nbytes
    memory.store(table, last, 0, 6, True, MOVE, 0, EXACT)
    assert [memory.known_move(table, key) for key in (last, last // 2)] == [MOVE, memory.NO_MOVE]


def test_a_copy_of_an_agent_has_a_table_of_its_own():
    agent = tictac.load("ut3-td", nodes=5000)
    twin = pickle.loads(pickle.dumps(agent))
    assert twin._search["memory"]["address"] != agent._search["memory"]["address"]
    position = agent.game.parse("e5 d4")
    assert twin.analyze(position) == agent.analyze(position)
