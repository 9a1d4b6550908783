"""The two games of ultimate tic-tac-toe, with their parts."""

from tictac.core.game import Game, Position
from tictac.core.parts import Parts
from tictac.games.ultimate.guide import UltimateGuide
from tictac.games.ultimate.notation import UltimateNotation
from tictac.games.ultimate.rules import Boards, Ultimate


class UltimatePosition(Position):
    """A position that also tells of its small boards."""

    @property
    def boards(self) -> Boards:
        """The outcome of each small board in reading order: "x", "o", "draw" or None."""
        return self.state.boards

    @property
    def forced_board(self) -> int | None:
        """The small board to play in, as an index into `boards`; None for any, or when over."""
        return self.state.forced_board


def build(name: str) -> Game:
    """`ut3` or `ut3-count`."""
    name = name.lower()
    parts = Parts(
        guide=UltimateGuide,
        notation=UltimateNotation,
        kernel=f"{__package__}.kernel:UltimateKernel",
        networks={net: f"{__package__}.network:{net}_network" for net in ("pattern", "conv")},
        tensor_rules=f"{__package__}.tensors:UltimateTensors",
        open_spiel=f"{__package__}.openspiel:UltimateBridge" if name == "ut3" else None,
        script=("ultimate/game.js", {"kernel": "ultimate", "parameters": [name == "ut3-count"]}),
        bot="ultimate/codingame.c" if name == "ut3-count" else None,
        legal_plane=2,
        model=f"{name}-td",
        material=lambda state, seat: state.boards.count(Ultimate.players[seat]),
        opening_plies=4,
        temperatures=(0.25, 0.1, 0.03, 0.02),
    )
    return Game(Ultimate(name, counts_boards=name == "ut3-count"), parts, UltimatePosition, True)
