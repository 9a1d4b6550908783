"""Connect Four, and every other game of k in a row."""

from tictac.core.registry import Family

FAMILY = Family(
    build=f"{__name__}.game:build",
    names=("connect4",),
    prefix="lines",
    example="lines,rows=8,columns=8,k=5",
    vary=f"{__name__}.game:varied",
    layers=(f"{__name__}.network",),
)
