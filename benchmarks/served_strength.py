"""Level 5 of the served ut3-td against OpenSpiel's MCTS, with each side's CPU time for a move.

python benchmarks/served_strength.py [GAMES] [MODEL]
"""

import sys
import time
from collections.abc import Callable

import tensorflow as tf

import tictac
from tictac.store.models import find_model

tf.config.threading.set_inter_op_parallelism_threads(1)
tf.config.threading.set_intra_op_parallelism_threads(1)
games = int(sys.argv[1]) if len(sys.argv) > 1 else 400
model = find_model(sys.argv[2] if len(sys.argv) > 2 else "ut3-td")
play = tf.saved_model.load(str(model.path)).signatures["play"]
LEVEL, SEED = tf.constant([5]), tf.constant([0])


def level_5(position: tictac.Position) -> int:
    """The top level's move."""
    answer = play(position=tf.constant([str(position)]), level=LEVEL, seed=SEED)
    return int(answer["move"].numpy()[0])


class Timed:
    """An agent that adds up the CPU time of its moves, which other processes cannot disturb."""

    def __init__(self, name: str, choose: Callable[[tictac.Position], int]) -> None:
        self.name, self._choose, self.seconds, self.moves = name, choose, 0.0, 0

    def move(self, position: tictac.Position) -> int:
        began = time.process_time()
        move = self._choose(position)
        self.seconds, self.moves = self.seconds + time.process_time() - began, self.moves + 1
        return move


level_5(model.game.start())  # the warm-up that a server would do
peer = tictac.load("openspiel,sims=10000,seed=0")
ours, theirs = Timed("level 5", level_5), Timed(peer.name, peer.move)
print(tictac.match(ours, theirs, games, seed=0, progress=True))
our_ms, their_ms = (1000 * each.seconds / each.moves for each in (ours, theirs))
print(f"{our_ms:.1f} and {their_ms:.1f} ms of CPU time a move: {our_ms / their_ms:.3f} of its time")
