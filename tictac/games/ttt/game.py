"""Tic-tac-toe with its parts."""

from tictac.core.game import Game
from tictac.core.parts import Parts
from tictac.games.shared.marks import State
from tictac.games.shared.notation import MarkNotation
from tictac.games.ttt.guide import TicTacToeGuide
from tictac.games.ttt.rules import TicTacToe


class _Notation(MarkNotation):
    def typed_move(self, state: State, text: str) -> int:
        return int(text) - 1 if text in list("123456789") else self.move_index(text)

    def typing_help(self) -> str:
        return f"{super().typing_help()}\nOr give the cell, 1 to 9 in reading order."


def build(name: str) -> Game:
    """The one game of this family."""
    parts = Parts(
        guide=TicTacToeGuide,
        notation=_Notation,
        tensor_rules="tictac.games.shared.tensors:KInARowTensors",
        open_spiel=f"{__package__}.openspiel:TicTacToeBridge",
        script=("shared/marks.js", {"kernel": "lines", "parameters": [3, 3, 3, 0]}),
        legal_plane=2,
        model="ttt-dqn",
        is_solved=True,
        other_starts=(State("." * 9, "o", None),),
        temperatures=(0.45, 0.28, 0.2, 0.15),
    )
    return Game(TicTacToe(), parts, is_built_in=True)
