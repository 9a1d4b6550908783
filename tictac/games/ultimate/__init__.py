"""Ultimate tic-tac-toe: nine small boards, where each move names the board of the next."""

from tictac.core.registry import Family, OwnAgent

FAMILY = Family(
    build=f"{__name__}.game:build",
    names=("ut3", "ut3-count"),
    agents={
        "codingame:": OwnAgent("ut3-count", f"{__name__}.codingame:CodinGameAgent", ("timeout",))
    },
    layers=(f"{__name__}.network",),
)
