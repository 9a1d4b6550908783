"""How far the engine's 16-bit scores are from those of Keras, for every move of random games.

python benchmarks/rounding.py
"""

from itertools import islice

import numpy as np

import tictac
from tictac.core.scoring import Output
from tictac.core.survey import random_games
from tictac.networks.interface import predictor
from tictac.search.scores import Evaluator

for name in ("ut3-td", "ut3-count-td", "connect4-td"):
    engine = tictac.load(name, depth=1)
    game = engine.game
    unfinished = (position for played in random_games(game) for position in played[:-1])
    positions = list(islice(unfinished, 10_000))
    exact = Evaluator.of(game, predictor(tictac.keras_model(name), game), Output.VALUE)
    gaps = [
        abs(score - scores[move])
        for position, scores in zip(positions, exact.scores(positions), strict=True)
        for move, score in engine.analyze(position).scores.items()
    ]
    print(
        f"{name}: {len(gaps):,} moves in {len(positions):,} positions; mean {np.mean(gaps):.4f},",
        f"99% within {np.quantile(gaps, 0.99):.4f}, at most {max(gaps):.4f}",
    )
