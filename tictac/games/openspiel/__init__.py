"""OpenSpiel's games, as `openspiel:NAME(key=value,...)`."""

from tictac.core.registry import Family

PREFIX = "openspiel:"
FAMILY = Family(
    build=f"{__name__}.game:build",
    prefix=PREFIX,
    example=f"{PREFIX}hex(board_size=7)",
    vary=f"{__name__}.game:varied",
)
