"""Tic-tac-toe four ways: a DQN, a transformer, Q-learning and CMA-ES."""
