"""Any `Searcher` as an agent."""

from collections.abc import Sequence

from tictac.agents.base import Habits, Orders, ScoringAgent, probes, shares
from tictac.core.game import Game, Position
from tictac.core.searcher import Analysis, Limits, Searcher
from tictac.engine.kernel import Weights, kernel_of
from tictac.engine.searcher import NODES_PER_MS, EngineSearcher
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

    def limits_for(self, orders: Orders) -> Limits:
        """What holds for one call."""
        limits = self.limits if orders.limits is None else orders.limits
        depths = filter(None, (limits.depth, orders.max_depth))
        return limits._replace(depth=min(depths, default=None))

    def forget(self) -> None:
        self.searcher.forget()

    def choose(self, position: Position, orders: Orders) -> int:
        return self.searcher.search(position, self.limits_for(orders), orders.stop)

    def examine(self, position: Position, orders: Orders) -> Analysis:
        return self.searcher.analyze([position], self.limits_for(orders), orders.stop)[0]

    def score(self, positions: Sequence[Position], orders: Orders) -> list[dict[int, float]]:
        analyses = self.searcher.analyze(positions, self.limits_for(orders), orders.stop)
        return [analysis.scores for analysis in analyses]

    def habits(self, positions: Sequence[Position], orders: Orders) -> Habits:
        """A search uses no chance, so one move says all, unless a clock limits it."""
        moves = [self.choose(position, orders) for position in positions]
        return Habits([shares([move]) for move in moves], exact=not self.limits_for(orders).ms)


class EngineAgent(SearchAgent):
    """A pattern network in the compiled engine, which needs no TensorFlow.

    With only a clock to limit it, it plays from its `book` where that has looked further.
    """

    searcher: EngineSearcher

    def __init__(
        self, name: str, game: Game, weights: Weights, limits: Limits, book: Book | None = None
    ) -> None:
        super().__init__(name, game, limits if any(limits) else _ENGINE_LIMITS)
        self.searcher, self._book = EngineSearcher(kernel_of(game), weights, self.limits), book
        self._weights = weights

    def makeup(self) -> object:
        entries = self._book.entries.values() if self._book else ()
        return self.game, self.limits, dict(self._weights), repr(list(entries))

    def choose(self, position: Position, orders: Orders) -> int:
        ms, nodes, depth = self.limits_for(orders)
        if self._book and ms and not (nodes or depth):
            moves = self._book.moves_in(position, ms * NODES_PER_MS)
            if moves:
                return self.dice.choice(moves)
        return super().choose(position, orders)


class EvaluatorAgent(SearchAgent):
    """Any other network. With no limit it plays the move that the network scores highest."""

    evaluator: Evaluator

    @property
    def searcher(self) -> Searcher:  # type: ignore[override]
        return TreeSearcher(self.evaluator)

    def makeup(self) -> object:
        """A network's answers show what its weights do not, such as the code of its layers."""
        answers = self.evaluator([position.state for position in probes(self.game)])
        return self.game, self.limits, self.evaluator.output.value, answers

    def forget(self) -> None:
        pass

    def choose(self, position: Position, orders: Orders) -> int:
        return self._kind(orders).choose(self, position, orders)

    def examine(self, position: Position, orders: Orders) -> Analysis:
        return self._kind(orders).examine(self, position, orders)

    def habits(self, positions: Sequence[Position], orders: Orders) -> Habits:
        return self._kind(orders).habits(self, positions, orders)

    def score(self, positions: Sequence[Position], orders: Orders) -> list[dict[int, float]]:
        if self._kind(orders) is SearchAgent:
            return super().score(positions, orders)
        return self.evaluator.scores(positions)

    def _kind(self, orders: Orders) -> type[ScoringAgent]:
        """Whose methods answer a call. At a depth of 1 there is nothing to search."""
        has_limits = orders.limits is not None or any(self.limits)
        return SearchAgent if has_limits and self.limits_for(orders).depth != 1 else ScoringAgent
