import pytest

from tictac.engine import memory
from tictac.engine.deepening import new_search
from tictac.engine.line import MATE
from tictac.engine.memory import EXACT, LOWER, UPPER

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
