"""The rules in plain Python: the reference that the engine and the serving graph are held to."""

from tictac.errors import SettingError, did_you_mean, quoted
from tictac.games.base import Game, Position
from tictac.games.ttt import TicTacToe
from tictac.games.ut3 import Ultimate

TTT = TicTacToe("ttt")
UT3 = Ultimate("ut3", counts_boards=False)
UT3_COUNT = Ultimate("ut3-count", counts_boards=True)
GAMES: dict[str, Game] = {each.name: each for each in (TTT, UT3, UT3_COUNT)}

__all__ = ["GAMES", "TTT", "UT3", "UT3_COUNT", "Game", "Position", "game"]


def game(name: str | Game) -> Game:
    """The game called `ttt`, `ut3` or `ut3-count`."""
    if isinstance(name, Game):
        return name
    if not isinstance(name, str) or name.strip().lower() not in GAMES:
        raise SettingError(
            f"no game named {quoted(name)}.{did_you_mean(name, GAMES)} "
            f"The games are {', '.join(GAMES)}."
        )
    return GAMES[name.strip().lower()]
