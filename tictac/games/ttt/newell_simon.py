"""Newell and Simon's eight rules for tic-tac-toe. The first that applies decides."""

from collections.abc import Iterator, Sequence

from tictac.agents.base import ScoringAgent
from tictac.core.game import Position
from tictac.core.searcher import Limits, Stop
from tictac.games.shared.grid import LINES
from tictac.games.shared.marks import marked, opponent

CENTRE, CORNERS, SIDES = 4, (0, 2, 6, 8), (1, 3, 5, 7)


class RulesAgent(ScoringAgent):
    """A move scores 1 if the rules permit it, and 0 if not."""

    estimates_value = False

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        permitted = (decide(position)[1] for position in positions)
        return [
            {move: float(move in moves) for move in position.legal_moves()}
            for position, moves in zip(positions, permitted, strict=True)
        ]


def decide(position: Position) -> tuple[str, list[int]]:
    """The rule that applies in a position that is not over, and the moves that it permits."""
    return next((rule, moves) for rule, moves in _rules(position) if moves)


def _rules(position: Position) -> Iterator[tuple[str, list[int]]]:
    cells, empty = position.cells, position.legal_moves()
    me, them = position.turn.upper(), opponent(position.turn).upper()
    yield "win", _threats(cells, me)
    yield "block", _threats(cells, them)
    yield "fork", _forks(cells, me)
    yield "block fork", _fork_blocks(cells, me, them)
    yield "centre", [move for move in empty if move == CENTRE]
    yield "opposite corner", [move for move in empty if move in CORNERS and cells[8 - move] == them]
    yield "corner", [move for move in empty if move in CORNERS]
    yield "side", [move for move in empty if move in SIDES]


def _empty(cells: str) -> list[int]:
    return [move for move, cell in enumerate(cells) if cell == "."]


def _threats(cells: str, mark: str) -> list[int]:
    """The empty cells that would complete a line of `mark`."""
    pairs = (line for line in LINES if sum(cells[cell] == mark for cell in line) == 2)
    return sorted({cell for line in pairs for cell in line if cells[cell] == "."})


def _forks(cells: str, mark: str) -> list[int]:
    """The moves that make two threats on different cells."""
    return [move for move in _empty(cells) if len(_threats(marked(cells, move, mark), mark)) > 1]


def _fork_blocks(cells: str, me: str, them: str) -> list[int]:
    """Blocks the opponent's only fork. If they have several, makes a threat that leads to none."""
    forks = _forks(cells, them)
    if len(forks) <= 1:
        return forks
    forcing = []
    for move in _empty(cells):
        after = marked(cells, move, me)
        replies = _threats(after, me)
        if len(replies) == 1 and len(_threats(marked(after, replies[0], them), them)) < 2:
            forcing.append(move)
    return forcing or forks
