"""Any `Searcher` as an agent."""

from abc import abstractmethod
from collections.abc import Sequence

from tictac.agents.base import Policy, ScoringAgent, best_moves, probes, shares
from tictac.core.game import Game, Position
from tictac.core.searcher import Analysis, Limits, Searcher, Stop
from tictac.engine.kernel import Weights, kernel_of
from tictac.engine.searcher import NODES_PER_MS, EngineSearcher
from tictac.engine.simulator import KernelSimulator
from tictac.engine.tree import Forest, KernelForest
from tictac.search.forest import forest_for
from tictac.search.scores import Evaluator
from tictac.search.searcher import TreeSearcher
from tictac.store.books import Book

_ENGINE_LIMITS = Limits(ms=100)


class SearchAgent(ScoringAgent):
    """Searches within its own `limits`, or within those that a call brings."""

    searcher: Searcher

    def __init__(self, name: str, game: Game, limits: Limits) -> None:
        super().__init__(name, game)
        self.limits = limits

    @abstractmethod
    def forest(self) -> Forest:
        """A new host of the best-first search, with its network, for many positions at once."""

    def new_game(self, seed: int | None = None) -> None:
        super().new_game(seed)
        self.searcher.forget()

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        return self.searcher.search(position, limits or self.limits, stop)

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        return self.searcher.analyze([position], limits or self.limits, stop)[0]

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        analyses = self.searcher.analyze(positions, limits or self.limits, stop)
        return [analysis.scores for analysis in analyses]

    def policy(self, positions: Sequence[Position]) -> Policy:
        """A search uses no chance, so one move says all, unless it is a race."""
        return Policy([{self.move(each): 1.0} for each in positions], exact=not self.races)


class EngineAgent(SearchAgent):
    """A pattern network in the compiled engine, which needs no TensorFlow.

    With only a clock to limit it, it plays from its `book` where that has looked further.
    """

    searcher: EngineSearcher

    def __init__(
        self,
        name: str,
        game: Game,
        weights: Weights,
        limits: Limits,
        book: Book | None = None,
        threads: int = 1,
    ) -> None:
        super().__init__(name, game, limits if any(limits) else _ENGINE_LIMITS)
        self.searcher = EngineSearcher(kernel_of(game), weights, self.limits, threads)
        self._weights, self._book, self._threads = weights, book, threads

    @property
    def races(self) -> bool:
        return super().races or self._threads > 1

    def forest(self) -> Forest:
        forest = KernelForest(KernelSimulator(self.game))
        forest.use(self._weights)
        return forest

    def makeup(self) -> object:
        entries = self._book.entries.values() if self._book else ()
        return self.game, self.limits, self._threads, dict(self._weights), repr(list(entries))

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        ms, nodes, depth = limits or self.limits
        if self._book and ms and not (nodes or depth):
            moves = self._book.moves_in(position, ms * NODES_PER_MS)
            if moves:
                return self.rng.choice(moves)
        return super().move(position, limits, stop)


class EvaluatorAgent(SearchAgent):
    """Any other network. With no limit it plays the move that the network scores highest."""

    evaluator: Evaluator

    @property
    def searcher(self) -> Searcher:  # type: ignore[override]
        return TreeSearcher(self.evaluator)

    def forest(self) -> Forest:
        return forest_for(self.evaluator)

    def makeup(self) -> object:
        """A network's answers show what its weights do not, such as the code of its layers."""
        answers = self.evaluator(self.game.planes(probes(self.game)))
        return self.game, self.limits, self.evaluator.output.value, answers

    def new_game(self, seed: int | None = None) -> None:
        ScoringAgent.new_game(self, seed)  # its searcher remembers nothing, and need not be built

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        if self._searches(limits):
            return super().move(position, limits, stop)
        return self.rng.choice(best_moves(self.evaluator.scores([position])[0]))

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        if self._searches(limits):
            return super().analyze(position, limits, stop)
        if self.game.value_count > 1 and self.estimates_value:  # only a tree has them all
            return super().analyze(position, Limits(depth=1))
        return ScoringAgent.analyze(self, position, limits)

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        if self._searches(limits):
            return super().score(positions, limits, stop)
        return self.evaluator.scores(positions)

    def policy(self, positions: Sequence[Position]) -> Policy:
        if self._searches(None):
            return super().policy(positions)
        return Policy([shares(best_moves(each)) for each in self.score(positions)], exact=True)

    def _searches(self, limits: Limits | None) -> bool:
        """At a depth of 1 there is nothing to search."""
        return (limits is not None or any(self.limits)) and (limits or self.limits).depth != 1
