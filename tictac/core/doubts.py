"""What breaks no promise of `Rules`, but is most likely a mistake."""

import difflib
from collections.abc import Iterator, Sequence

from tictac.core.game import Game
from tictac.core.position import Position
from tictac.core.rules import Rules
from tictac.core.survey import survey


def doubts_about(game: Game, ends: Sequence[Position]) -> Iterator[str]:
    """A sentence for each. `ends` are the last positions of some random games."""
    if game.text.startswith("py:"):
        yield from _misspellings(game.rules)
    if all(end.is_cut_off for end in ends):
        yield "No random game ended before max_plies, so training may see no results."
    if not game.is_built_in:
        yield from _blind_spot(game)


def _misspellings(rules: Rules) -> Iterator[str]:
    """Members whose names are nearly those of optional ones that the rules go without."""
    kinds = type(rules).__mro__
    own = {*vars(rules)}.union(*map(vars, kinds[: kinds.index(Rules)]))
    for name in sorted(own - {*dir(Rules)}):
        for meant in difflib.get_close_matches(name, {*vars(Rules)} - own, 1, cutoff=0.9):
            yield f"`{name}` means nothing to tictac. Did you mean `{meant}`?"


def _blind_spot(game: Game) -> Iterator[str]:
    """The two earliest positions that have the same planes, but other legal moves."""
    seen: dict[tuple[int, bytes], Position] = {}
    hint = " Do the planes show the dice, and whether a roll comes next?" * game.has_chance
    sample = zip(survey(game).positions, survey(game).planes, strict=True)
    for position, planes in sorted(sample, key=lambda pair: pair[0].plies):
        twin = seen.setdefault((position.seat, planes.tobytes()), position)
        if twin is not position and twin.legal_moves() != position.legal_moves():
            yield (
                f"The planes are the same {twin.where} and {position.where}, where other moves are "
                "legal. A network will play better if it can tell them apart." + hint
            )
            return
