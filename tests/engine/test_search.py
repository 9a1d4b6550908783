import _thread
import threading
from functools import cache

import psutil
import pytest

import tictac
from tests.support.common import UT3, UT3_MODELS, random_game
from tictac.agents.base import winning_moves
from tictac.core.scoring import MAX_ESTIMATE, proved_score

load = cache(tictac.load)


@cache
def solve(position):
    """A plain solver: the result for the mover, and the plies to it."""
    if position.outcome:
        return position.returns[position.seat], 0
    ends = [solve(position.play(move)) for move in position.legal_moves()]
    return max(
        ((-result, plies + 1) for result, plies in ends), key=lambda end: (end[0], -end[0] * end[1])
    )


def open_cells(position):
    return int((position.game.planes([position])[0, :, :, [0, 1, 3, 4, 5]].sum(axis=0) == 0).sum())


@cache
def endgames(game, cells=9):
    games = (random_game(game, seed)[:-1] for seed in range(70))
    small = (
        [position for position in positions[-cells - 3 :] if open_cells(position) <= cells]
        for positions in games
    )
    return [positions[0] for positions in small if positions]


@pytest.mark.parametrize("model", UT3_MODELS)
def test_endgames_are_proved_as_a_plain_solver_has_them(model):
    agent = load(model, nodes=10**6)
    positions = endgames(agent.game)
    assert {solve(position)[0] for position in positions} >= {-1, 1}
    for position in positions:
        analysis = agent.analyze(position)
        assert analysis.proved
        assert {move: round(score) for move, score in analysis.scores.items()} == {
            move: -solve(position.play(move))[0] for move in position.legal_moves()
        }
        assert -solve(position.play(agent.move(position)))[0] == solve(position)[0]


@pytest.mark.parametrize("model", UT3_MODELS)
def test_skipping_moves_never_proves_what_a_full_search_denies(model):
    selective, full, proofs = load(model, nodes=20_000), load(model, depth=81), 0
    for position in endgames(selective.game, cells=22):
        truth = full.analyze(position).scores
        for move, score in selective.analyze(position).scores.items():
            if abs(score) > MAX_ESTIMATE:
                proofs += 1
                assert round(score) == round(truth[move])
    assert proofs > 100


@pytest.mark.parametrize("model", UT3_MODELS)
def test_the_nearer_of_two_wins_is_taken(model):
    agent, choices = load(model, nodes=10**6), 0
    for position in endgames(agent.game):
        ends = {move: solve(position.play(move)) for move in position.legal_moves()}
        wins = {move: plies for move, (result, plies) in ends.items() if result == -1}
        if len(set(wins.values())) > 1:
            choices += 1
            agent.new_game()
            assert wins[agent.move(position)] == min(wins.values())
            assert agent.analyze(position).value == proved_score(1, min(wins.values()) + 1)
    assert choices >= 3


@pytest.mark.parametrize(
    "options", ["depth=1", "nodes=1", "ms=0.01", "nodes=5000", "level=1", "level=5,nodes=99"]
)
def test_a_win_in_one_is_never_missed(options):
    agent = load(f"ut3-td,{options}")
    chances = [
        each for seed in range(40) for each in random_game(UT3, seed)[-12:] if winning_moves(each)
    ]
    assert len(chances) > 30
    for position in chances:
        assert agent.move(position) in winning_moves(position)


def test_scores_are_minimax_values_at_equal_depth():
    plain, deep = load("ut3-td", depth=1), load("ut3-td", depth=3)

    def minimax(position, depth):
        if depth == 1:
            return plain.analyze(position).value
        return max(-minimax(position.play(move), depth - 1) for move in position.legal_moves())

    for position in (random_game(UT3, seed)[12] for seed in range(3)):
        deep.new_game()
        analysis = deep.analyze(position)
        assert analysis.scores == {
            move: -minimax(position.play(move), 2) for move in position.legal_moves()
        }
        assert not analysis.proved
        assert (
            UT3.parse(f"{position} moves {' '.join(map(UT3.move_name, analysis.line))}").plies > 13
        )


def test_the_same_seed_and_nodes_give_the_same_games(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        tictac.match("ut3-td,nodes=3000", "ut3-td,nodes=1000", 4, seed=seed, record=tmp_path / name)
    a, b, c = ((tmp_path / name).read_text() for name in "abc")
    assert a == b != c


def test_more_search_is_stronger():
    assert tictac.match("ut3-td,nodes=10000", "ut3-td,nodes=500", 60, seed=0).elo_low > 0


def test_ctrl_c_stops_a_search_whose_memory_does_not_grow():
    agent, process = load("ut3-td", depth=81), psutil.Process()
    before = process.memory_info().rss
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        agent.move(UT3.start())
    assert agent.searcher.report["nodes"] > 10_000
    assert process.memory_info().rss - before < 10 * 2**20
    assert agent.move(endgames(UT3)[0]) in endgames(UT3)[0].legal_moves()


@pytest.mark.parametrize("threads", [1, 3])
def test_stop_ends_a_search_that_has_no_other_limit(threads):
    agent, stop = load("ut3-td", depth=81, threads=threads), threading.Event()
    threading.Timer(0.1, stop.set).start()
    assert agent.move(UT3.start(), stop=stop) in UT3.start().legal_moves()


@pytest.mark.parametrize("model", UT3_MODELS)
def test_threads_that_share_a_table_prove_what_one_thread_does(model):
    alone, together = load(model, depth=81), load(model, depth=81, threads=4)
    for position in endgames(alone.game, cells=20)[:40]:
        truth = {move: round(score) for move, score in alone.analyze(position).scores.items()}
        assert {
            move: round(each) for move, each in together.analyze(position).scores.items()
        } == truth
        assert truth[together.move(position)] == max(truth.values())


def test_a_helper_leaves_its_findings_in_the_table_and_ends_with_the_search():
    def entries_after_a_search(threads):
        agent = tictac.load("ut3-td", nodes=300_000, threads=threads)
        agent.analyze(UT3.start())
        return agent.searcher.memory[-(2**24) :].view("u8")[::4].astype(bool).sum()

    before = threading.active_count()
    assert entries_after_a_search(8) > entries_after_a_search(1)
    assert threading.active_count() == before


def test_several_threads_do_not_claim_to_repeat_themselves():
    for options in ("nodes=100", "nodes=100,level=4"):
        agents = (load(f"ut3-td,{options},threads={threads}") for threads in (1, 2))
        assert [agent.policy([UT3.start()]).exact for agent in agents] == [True, False]


@pytest.mark.parametrize(
    ("agent", "message"),
    [("ut3-td,threads=0", "threads must be from 1"), ("mcts,threads=2", "has no option threads")],
)
def test_threads_that_cannot_be_had_are_refused(agent, message):
    with pytest.raises(tictac.TictacError, match=message):
        tictac.load(agent)
