"""What the pattern network is told of a small board."""

from itertools import product

from tictac.games.shared.grid import LINES, has_line, result
from tictac.games.ultimate.patterns import FEATURES, PATTERN


def prospects(cells, mark):
    def filled(*places):
        return "".join(mark if at in places else cell for at, cell in enumerate(cells))

    empty = [at for at, cell in enumerate(cells) if cell == "."]
    lines = [(line, sorted(cells[at] for at in line)) for line in LINES]
    begun = {at for line, held in lines if held == [".", ".", mark] for at in line}
    wins = [at in empty and has_line(filled(at), mark) for at in range(9)]
    threats = [at in empty and at in begun for at in range(9)]
    return [*wins, any(wins), *threats, any(threats), not has_line(filled(*empty), mark)]


def test_the_features_of_every_board():
    for digits in product(range(3), repeat=9):
        cells = "".join(".XO"[digit] for digit in reversed(digits))
        ending = [result(cells) == each for each in ("x", "o", "draw")]
        expected = [False] * 18 + ending + [False] * 42
        if not any(ending):
            marks = [cell == mark for mark in "XO" for cell in cells]
            expected = marks + ending + prospects(cells, "X") + prospects(cells, "O")
        code = int("".join(map(str, digits)), 3)
        assert FEATURES[PATTERN[code]].tolist() == expected, cells
