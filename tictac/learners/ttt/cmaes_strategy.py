"""The evolution strategy of `cma`, with a generator of its own, and saved without pickle."""

import cma
import numpy as np

from tictac.learners.ttt.settings import CMAES
from tictac.runs.checkpoint import Arrays


class Evolution:
    """A CMA-ES. A checkpoint holds the losses that it was told, and resuming tells them again."""

    def __init__(self, settings: CMAES, start: np.ndarray, saved: Arrays) -> None:
        self._settings = settings
        self._begin(start, float(saved.get("sigma", settings.sigma)))
        for losses in saved.get("losses", ()):
            self.ask()
            self.tell(losses)
        # With another version of cma or of BLAS, that may lead elsewhere.
        if saved and not np.allclose(self.favourite, saved["favourite"]):
            self._begin(saved["favourite"], self.sigma)

    def _begin(self, start: np.ndarray, sigma: float) -> None:
        settings, noise = self._settings, np.random.default_rng(self._settings.seed)
        options = {
            "popsize": settings.population,
            "CMA_diagonal": settings.diagonal,
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,  # the default collapses sigma here
            "randn": lambda *shape: noise.standard_normal(shape),
            "seed": np.nan,  # leaves NumPy's global generator alone
            "signals_filename": "",
            "verbose": -9,
        }
        self._strategy = cma.CMAEvolutionStrategy(start, sigma, options)
        self._start, self._first_sigma = start, sigma
        self._losses: list[np.ndarray] = []

    @property
    def favourite(self) -> np.ndarray:
        """The mean of the distribution."""
        return np.array(self._strategy.mean)

    @property
    def sigma(self) -> float:
        """The step size."""
        return float(self._strategy.sigma)

    def ask(self) -> np.ndarray:
        """A generation of weight vectors."""
        self._asked = self._strategy.ask()
        return np.array(self._asked)

    def tell(self, losses: np.ndarray) -> None:
        """Moves toward the vectors of the last generation that lost least."""
        self._strategy.tell(self._asked, losses.tolist())
        self._losses.append(losses)

    def state(self) -> Arrays:
        """The arrays for a checkpoint."""
        arrays = {"start": self._start, "sigma": self._first_sigma, "losses": self._losses}
        arrays["favourite"] = self.favourite
        return {name: np.array(each) for name, each in arrays.items()}
