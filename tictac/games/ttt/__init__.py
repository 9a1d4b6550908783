"""Tic-tac-toe. Its four learners are in `tictac.learners.ttt`."""

from tictac.core.registry import Family, OwnAgent

FAMILY = Family(
    build=f"{__name__}.game:build",
    names=("ttt",),
    agents={"rules": OwnAgent("ttt", f"{__name__}.newell_simon:RulesAgent")},
    layers=(f"{__name__}.networks", f"{__name__}.transformer"),
)
