"""What the pattern network is told of a small board."""

from functools import cache
from itertools import product

import numpy as np

import tictac
from tictac.games.shared.grid import LINES, has_line, result
from tictac.games.ultimate.patterns import CENTRE, FEATURES, ONE, PATTERN


def filled(cells, mark, *places):
    return "".join(mark if at in places else cell for at, cell in enumerate(cells))


def empty(cells):
    return [at for at, cell in enumerate(cells) if cell == "."]


def prospects(cells, mark):
    lines = [(line, sorted(cells[at] for at in line)) for line in LINES]
    begun = {at for line, held in lines if held == [".", ".", mark] for at in line}
    wins = [at in empty(cells) and has_line(filled(cells, mark, at), mark) for at in range(9)]
    threats = [at in empty(cells) and at in begun for at in range(9)]
    is_blocked = not has_line(filled(cells, mark, *empty(cells)), mark)
    return [*wins, any(wins), *threats, any(threats), is_blocked]


@cache
def odds(cells, mark):
    if result(cells):
        return 255 * has_line(cells, mark)
    after = [odds(filled(cells, taker, at), mark) for at in empty(cells) for taker in "XO"]
    return sum(after) // len(after)


def outlook(cells, mark):
    begun = [line for line in LINES if sorted(cells[at] for at in line) == [".", ".", mark]]
    forks = [at in empty(cells) and sum(at in line for line in begun) > 1 for at in range(9)]
    swings = [
        at in empty(cells)
        and odds(filled(cells, "X", at), mark) - odds(filled(cells, "O", at), mark)
        for at in range(9)
    ]
    has_two = sum(prospects(cells, mark)[:9]) > 1
    return [*(ONE * each for each in (*forks, has_two)), odds(cells, mark), *map(abs, swings)]


def test_the_features_of_every_board():
    for digits in product(range(3), repeat=9):
        cells = "".join(".XO"[digit] for digit in reversed(digits))
        ending = [result(cells) == each for each in ("x", "o", "draw")]
        flags, hopes = [False] * 18 + ending + [False] * 42, [0] * 40
        if not any(ending):
            marks = [cell == mark for mark in "XO" for cell in cells]
            flags = marks + ending + prospects(cells, "X") + prospects(cells, "O")
            hopes = outlook(cells, "X") + outlook(cells, "O")
        code = int("".join(map(str, digits)), 3)
        assert FEATURES[PATTERN[code]].tolist() == [ONE * flag for flag in flags] + hopes, cells


def test_the_centre_stays_as_saved_models_have_learned_it():
    np.testing.assert_allclose(CENTRE @ np.arange(len(CENTRE)), 996.1776, rtol=1e-6)


def test_a_network_sees_the_same_features_in_training_and_in_play():
    body = tictac.layers.pattern_network("ut3", 16).layers[-1]
    patterns = np.arange(len(FEATURES), dtype=np.int32)
    inputs = np.column_stack([*[patterns] * 10, patterns % 10])
    np.testing.assert_allclose(body(inputs, training=True), body(inputs), atol=1e-6)
