"""One learner's side of a game, which every library's environment wraps."""

import random

import numpy as np

from tictac.agents.loading import AgentLike, load
from tictac.arena.openings import random_opening
from tictac.core.game import Game
from tictac.core.rules import titled
from tictac.core.survey import scale_of
from tictac.support import checks
from tictac.support.errors import SettingError

RENDER_MODES = ("ansi", "rgb_array", "human")
_ATTEMPTS = 1000
_SMALLEST_PICTURE, _DPI = (480, 320), 100


class Episodes:
    """Games in which an `opponent` has the other seats. With none, the learner plays them all."""

    def __init__(
        self,
        game: Game,
        opponent: AgentLike | None,
        seat: str | None,
        openings: int,
        seed: int | None,
        render_mode: str | None,
    ) -> None:
        self.render_mode = render_mode and checks.choice("render_mode", render_mode, RENDER_MODES)
        self.game, self.position = game, game.start()
        self._seat = seat and checks.choice("seat", seat, game.players)
        self._openings = checks.whole_number("openings", openings, 0, game.rules.max_plies - 1)
        self._opponent = None if opponent is None else load(opponent, game)
        self.is_self_play = opponent is None and len(game.players) > 1
        self.paid = np.zeros(len(game.players))
        """The part of each seat's return that it has already been given as rewards."""
        self.seed = None if seed is None else checks.whole_number("seed", seed, 0)
        self.rngs = [random.Random(self.seed), *(self._opponent.all_rngs if self._opponent else [])]
        """All the sources of randomness. The first rolls, and seeds the others."""

    def reseed(self, seed: int) -> None:
        """Makes what follows, even within a game, depend on `seed`."""
        for place, rng in enumerate(self.rngs):
            rng.seed(f"{seed} {place}")

    def begin(self, seed: int | None = None) -> None:
        """Starts a game, and plays on until the learner is to move."""
        rng = self.rngs[0]
        if seed is not None:
            rng.seed(int(seed))
        seat = self._seat or rng.choice(self.game.players)
        self.paid = np.zeros_like(self.paid)
        for _ in range(_ATTEMPTS):
            self.position = random_opening(self.game, rng.randint(0, self._openings), rng)
            if self._opponent:
                self._opponent.new_game(rng.getrandbits(63))
            self._play_on(seat)
            if not self.position.outcome:
                return
        raise SettingError(f"every game ends before {titled(seat)} has a move.")

    def act(self, move: int) -> tuple[list[float], bool]:
        """Makes a move and plays on. Returns each seat's reward, and whether the game is over.

        An illegal move ends the game. Its player loses as much as a win is worth, and the others
        share that.
        """
        if move not in self.position.legal_moves():
            stake, others = scale_of(self.game), len(self.paid) - 1
            is_mover = (seat == self.position.seat for seat in range(len(self.paid)))
            return [-stake if each else stake / others for each in is_mover], True
        me, paid = self.position.turn, self.paid
        self.position = self.position.after(move)
        self._play_on(me)
        self.paid = np.array(self.position.returns)
        return (self.paid - paid).tolist(), bool(self.position.outcome)

    def planes(self) -> np.ndarray:
        """What the player to move sees."""
        return self.game.planes([self.position])[0]

    def mask(self) -> np.ndarray:
        """Whether each move is legal."""
        return np.isin(np.arange(self.game.move_count), self.position.legal_moves())

    def render(self, mode: str) -> str | np.ndarray | None:
        """The board as text (`ansi`), as a picture (`rgb_array`), or printed (`human`)."""
        drawing = self.position.draw()
        if checks.choice("mode", mode, RENDER_MODES) == "human":
            print(drawing)
            return None
        return drawing if mode == "ansi" else _picture(drawing, self.game.start().draw())

    def close(self) -> None:
        """Ends any program of the opponent's."""
        if self._opponent:
            self._opponent.close()

    def _play_on(self, learner: str) -> None:
        """Rolls, and lets the opponent move, until the learner is to choose."""
        while not (position := self.position).outcome:
            if position.chances():
                self.position = position.after(position.random_move(self.rngs[0]))
            elif self._opponent and position.turn != learner:
                self.position = position.play(self._opponent.move(position))
            else:
                return


def _picture(drawing: str, first: str) -> np.ndarray:
    """A picture of a text, as uint8 `[height, width, 3]`.

    All the frames of a video must have one size. So the `first` text sets the size, and a later one
    that needs more room is shrunk.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasAgg(figure := Figure(dpi=_DPI))
    text = figure.text(0.03, 0.97, first, family="monospace", va="top", parse_math=False)

    def needed() -> np.ndarray:
        return text.get_window_extent().size / 0.94

    size = np.maximum(_SMALLEST_PICTURE, 16 * np.ceil(needed() / 16))  # as video codecs like it
    figure.set_size_inches(*size / _DPI)
    text.set_text(drawing)
    while (needed() > size).any() and (points := float(text.get_fontsize())) > 1:
        text.set_fontsize(0.9 * points)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
