"""Temporal-difference self-play for ultimate tic-tac-toe.

Workers (`players`) play games and compare networks, on threads or on Ray (`crew`), while the
`loop` turns their games into `targets`, keeps them in `replay`, and has the `learner` train.
"""

from typing import Any


def train(settings: Any, session: Any) -> None:
    """Runs the method. The import waits until now, since workers must not load TensorFlow."""
    from tictac.learners.td import loop

    loop.train(settings, session)
