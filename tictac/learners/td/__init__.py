"""Temporal-difference self-play, for any game.

A `SelfPlay` plays games and compares networks, on threads, in processes or on Ray (`crew`), while
the `loop` keeps their `Experience` in `replay`, and has the `learner` train on it.
"""
