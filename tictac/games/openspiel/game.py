"""Which of OpenSpiel's games tictac can play, and their parts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from tictac.agents.openspiel import Bridge, import_pyspiel
from tictac.core.game import MAX_MOVE_COUNT, MAX_PLAYERS, Game
from tictac.core.guide import Guide, Lesson
from tictac.core.layout import Layout
from tictac.core.parts import Parts
from tictac.core.rules import titled
from tictac.games.openspiel import PREFIX, particulars
from tictac.games.openspiel.boards import Board
from tictac.games.openspiel.notation import OpenSpielNotation
from tictac.games.openspiel.rules import OpenSpielRules, State, has_scores
from tictac.support.errors import SettingError, did_you_mean, first_line, quoted

_FINGERPRINT_PLIES = 1000


class OpenSpielGuide(Guide):
    """The guide to one of OpenSpiel's games. If tictac has no board for it, OpenSpiel draws it."""

    rules: OpenSpielRules

    @property
    def title(self) -> str:
        return self.rules.spiel.get_type().long_name

    @cached_property
    def _drawing(self) -> Board:
        return self.rules.drawing or Board()

    @property
    def sides(self) -> tuple[str, ...]:
        return self._drawing.sides or super().sides

    @cached_property
    def layout(self) -> Layout:
        plain, drawing = super().layout, self._drawing
        names = plain.names if self.rules.has_fixed_names else [""] * plain.cell_count
        surface, borders = drawing.surface or plain.surface, drawing.borders
        return replace(plain, names=drawing.names or names, surface=surface, borders=borders)

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        text = self._drawing.about or f"This is {self.title}, by the rules of OpenSpiel."
        return (Lesson(text, "start"),)

    def tally(self, state: State) -> str | None:
        if not self._drawing.counts_pieces:
            return None
        marks = "".join(self.looks.marks(state)).lower()
        counts = zip(map(titled, self.sides), map(marks.count, "xo"), strict=True)
        return ", ".join(f"{side} {count}" for side, count in counts)

    def sketch(self, state: State) -> str:
        return particulars.text_of(state.spiel)


class SameGame(Bridge):
    """Lets the `openspiel` agent play one of OpenSpiel's own games."""

    @property
    def name(self) -> str:
        return self.game.name.removeprefix(PREFIX)


def build(name: str, is_mended: bool = True) -> Game:
    """The game of `openspiel:NAME(key=value,...)`."""
    spiel = _load(name[len(PREFIX) :].strip())
    differs = spiel.get_type().short_name in particulars.MENDS or has_scores(spiel)
    parts = Parts(
        OpenSpielGuide,
        OpenSpielNotation,
        open_spiel=f"{__name__}:SameGame",
        fingerprint_plies=min(spiel.max_game_length(), _FINGERPRINT_PLIES),
        earlier_edition=partial(build, name, is_mended=False) if is_mended and differs else None,
    )
    return Game(OpenSpielRules(spiel, is_mended), parts)


def varied(name: str, parameters: dict[str, Any]) -> str:
    """A game's name, with other values for some of its parameters."""
    pyspiel = import_pyspiel()
    try:
        given = pyspiel.game_parameters_from_string(name[len(PREFIX) :].strip())
        return PREFIX + str(pyspiel.game_parameters_to_string(given | parameters))
    except Exception:  # OpenSpiel raises several kinds, from C++
        raise SettingError(
            f"OpenSpiel cannot give {quoted(name)} the parameters {quoted(parameters)}. Write "
            "NAME(key=value,...), where a value is a number, a truth value or a text."
        ) from None


def _load(text: str) -> Any:
    pyspiel = import_pyspiel()
    short_name, known = text.partition("(")[0], pyspiel.registered_names()
    if short_name not in known:
        raise SettingError(
            f"OpenSpiel has no game named {quoted(short_name)}.{did_you_mean(short_name, known)}"
        )
    if "filename" in text:  # a card may hold this name, and no file may make us read another
        raise SettingError(f"tictac cannot play {quoted(text)}: it reads its rules from a file.")
    try:
        spiel = pyspiel.load_game(text)
        objections = list(_objections(spiel))
    except Exception as error:  # OpenSpiel raises several kinds, from C++
        raise SettingError(f"OpenSpiel cannot load {quoted(text)}: {first_line(error)}.") from None
    if objections:
        raise SettingError(f"tictac cannot play {quoted(text)}: it has {' and '.join(objections)}.")
    return spiel


def _objections(spiel: Any) -> Iterator[str]:
    kind = spiel.get_type()
    if spiel.num_players() > MAX_PLAYERS:
        yield f"{spiel.num_players()} players, which is more than {MAX_PLAYERS}"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        yield "luck whose chances it does not tell"
    elif spiel.max_chance_outcomes() > MAX_MOVE_COUNT:
        yield f"more than {MAX_MOVE_COUNT:,} ways to roll"
    if kind.information.name == "IMPERFECT_INFORMATION":
        yield "hidden information"
    if kind.dynamics.name == "SIMULTANEOUS":
        yield "simultaneous moves, which are hidden"
    if kind.dynamics.name == "MEAN_FIELD":
        yield "a crowd in place of players"
    if not kind.provides_observation_tensor:
        yield "no observation that a network could take"
    yield from particulars.faults(kind.short_name, spiel.get_parameters())
