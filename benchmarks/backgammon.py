"""Agents in examples/backgammon.c against GNU Backgammon's 0-ply player.

python benchmarks/backgammon.py AGENT... [--games 10000]

It needs `pip install gnubg-nn`. Each pair of games has the same dice, with the seats exchanged.
In any other command, the opponent is `py:benchmarks/backgammon.py:gnubg`.
"""

import gnubg_nn
from measuring import match_parser, play_matches

import tictac

SIDE_BYTES = 40

gnubg_nn.set.score(1, 1)  # Both need one point, so it plays for the win alone, as our game does.


def board(state: bytes, seat: int) -> tuple[tuple[int, ...], ...]:
    """The checkers on the points 1 to 24 and the bar: first those of `seat`, then the other's."""
    return tuple(tuple(state[side * SIDE_BYTES :][1:26]) for side in (seat, 1 - seat))


def gnubg(position: tictac.Position) -> int:
    """The play after which GNU Backgammon's network gives itself the best chance to win."""
    rules, state, other = position.game.rules, position.state, 1 - position.seat
    dice = map(int, rules.move_name(position.last_move).split("-"))
    _, key = gnubg_nn.best_move(list(map(list, board(state, other))), *dice, n=0, b=1)
    wanted = gnubg_nn.board_from_position_key(key)[::-1]
    return next(m for m in rules.legal_moves(state) if board(rules.play(state, m), other) == wanted)


if __name__ == "__main__":
    parser = match_parser(__doc__, games=10_000)
    play_matches(parser.parse_args(), "backgammon.c", f"py:{__file__}:gnubg")
