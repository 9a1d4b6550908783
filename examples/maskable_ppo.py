"""Train Stable-Baselines3's MaskablePPO on tic-tac-toe, and audit it against the whole game tree.

pip install ".[gymnasium]" sb3-contrib
python examples/maskable_ppo.py [STEPS]
"""

import sys

import numpy as np
from sb3_contrib import MaskablePPO

import tictac

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 60_000
env = tictac.environment("ttt", opponent="minimax,level=2", api="gymnasium", openings=4)
model = MaskablePPO("MlpPolicy", env, learning_rate=1e-3, seed=0).learn(steps)


def ppo(position: tictac.Position) -> int:
    [planes] = position.game.planes([position])
    mask = np.isin(np.arange(9), position.legal_moves())
    return int(model.predict(planes, action_masks=mask, deterministic=True)[0])


audit = tictac.audit(ppo, game="ttt")
print(f"optimal in {audit.optimal:,} of {audit.positions:,} positions")
print(f"unbeatable: {audit.unbeatable}")
