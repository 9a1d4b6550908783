"""OpenSpiel's own names for moves, which may depend on the state. Numbers are read as well."""

import re
from collections.abc import Sequence

from tictac.core.notation import LEAD_IN, Notation, Setup, separator_for
from tictac.games.openspiel.rules import OpenSpielRules, State, name_in
from tictac.support.errors import MoveError, PositionError

_BETWEEN_MOVES = re.compile(r"(?:[\s,;|]|[0-9]+\.+(?![0-9]))*")
_CHECKS = "+#"


class OpenSpielNotation(Notation):
    """A name may hold spaces and commas, so a list is read by playing along."""

    rules: OpenSpielRules

    def name(self, state: State, move: int) -> str:
        return self._offered(state).get(move) or self.names[move]

    def names_along(self, moves: Sequence[int]) -> list[str]:
        return self.rules.names_along(moves)

    def separator(self, names: Sequence[str]) -> str:
        return separator_for(names)

    def move_index(self, name: str) -> int:
        is_number = re.fullmatch("[0-9]{1,6}", name.strip()) and int(name) < self.rules.move_count
        return int(name) if is_number else super().move_index(name)

    def read_move(self, state: State, text: str) -> int:
        offered = self._offered(state).items()
        for plain in (str.strip, lambda name: name.strip().rstrip(_CHECKS).lower()):
            if len(moves := [move for move, name in offered if plain(name) == plain(text)]) == 1:
                return moves[0]
        return super().read_move(state, text)

    def read(self, text: str) -> Setup:
        if not text.strip():
            raise PositionError("it is empty")
        rest, names = LEAD_IN.sub("", text, count=1), []
        state = start = self.rules.start()
        while rest := _BETWEEN_MOVES.sub("", rest, count=1):
            names.append(self._first_name(state, rest))
            rest = rest[len(names[-1]) :]
            try:
                move = self.read_move(state, names[-1])
            except MoveError:
                break  # whoever plays the moves will explain
            if move not in state.spiel.legal_actions():
                break
            state = self.rules.play(state, move)
        return Setup(start, 0, names)

    def _first_name(self, state: State, text: str) -> str:
        """The longest name of a legal move that a text begins with; or else its first word."""
        offered = sorted(self._offered(state).values(), key=len, reverse=True)
        for name in offered:
            head, tail = text[: len(name)], text[len(name) : len(name) + 1]
            if head.lower() == name.lower() and tail.strip() in ("", ",", ";", "|"):
                return head
        word = text.split(maxsplit=1)[0].rstrip(",;|")
        return word if any("," in name for name in offered) else word.partition(",")[0]

    def _offered(self, state: State) -> dict[int, str]:
        spiel = state.spiel
        return {move: name_in(spiel, move) for move in spiel.legal_actions()}
