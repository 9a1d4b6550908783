import sys
from itertools import pairwise

import keras
import pytest

import tictac
from tests.support.common import BOXES, NIM, TTT, TTT_MODELS, UT3, python, random_game

AGENTS = [
    *(("random", name) for name in ("ttt", "ut3")),
    ("greedy", "ut3-count"),
    ("minimax", None),
    ("minimax", NIM),
    ("mcts,sims=20", BOXES),
    ("openspiel,sims=20", "openspiel:mancala"),
    ("ttt-dqn,nodes=50", None),
    ("ttt-transformer,depth=2", None),
    ("ttt-cmaes,nodes=50,level=4", None),
    ("rules", None),
    ("openspiel,sims=20", "ttt"),
    ("openspiel,sims=20", "ut3"),
    ("ut3-td,nodes=500", None),
    ("ut3-count-td,level=2,nodes=500", None),
    *((name, None) for name in TTT_MODELS),
]


@pytest.mark.parametrize(("text", "game"), AGENTS)
def test_every_agent_keeps_the_contract(text, game):
    agent = tictac.load(text, game, seed=1)
    *positions, finished = random_game(agent.game, 5)
    moves = [agent.move(position) for position in positions]
    agent.new_game()
    assert [agent.move(position) for position in positions] == moves
    for position, move in zip(positions, moves, strict=True):
        analysis = agent.analyze(position)
        assert type(move) is type(analysis.move) is int
        assert {move, analysis.move} <= set(position.legal_moves())
        assert analysis.line[0] == analysis.move
        assert list(analysis.scores) in ([], position.legal_moves())
        assert all(-1 <= score <= 1 for score in analysis.scores.values())
    assert analysis._repr_svg_().startswith("<svg")
    with pytest.raises(tictac.TictacError, match="game is over"):
        agent.move(finished)
    with pytest.raises(tictac.TictacError, match=f"plays {agent.game}, not"):
        agent.move((UT3 if agent.game == TTT else TTT).start())


@pytest.mark.slow
def test_mcts_beats_greedy_in_a_game_with_extra_turns():
    assert tictac.match("mcts,sims=200", "greedy", 30, game=BOXES, seed=0).elo_low > 0


def test_greedy_takes_a_small_board():
    agent = tictac.load("greedy")
    assert {UT3.move_name(agent.move(UT3.parse("e4 e2 e6 e8"))) for _ in range(20)} == {"e5"}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("ut3td", {}, "Did you mean 'ut3-td'"),
        ("ut3-td", {"game": "ttt"}, "ut3-td plays ut3, not ttt"),
        ("minimax", {"game": "ut3"}, "ut3 is too large to solve: it has more than 200,000"),
        ("openspiel", {"game": "ut3-count"}, "not ut3-count"),
        ("random", {"game": "chess"}, "no game named 'chess'"),
        ("ut3-td,ms=0", {}, "ms must be from"),
        ("ut3-td,ms=nan", {}, "ms must be from"),
        ("ut3-td,depth=two", {}, "depth must be a whole number"),
        ("ut3-td,level=6", {}, "level must be from 1 to 5"),
        ("ut3-td,dept=2", {}, "Did you mean 'depth'"),
        ("ut3-td,ms=1,ms=2", {}, "given twice"),
        ("greedy,depth=2", {}, "no option depth: it does not search"),
        ("random,level=2", {}, "does not score its moves"),
        ("py:nowhere:x", {}, "cannot import nowhere"),
        ("py:json:nothing", {}, "has nothing named"),
        ("py:json", {}, "write py:MODULE:NAME"),
        ("py:math:pi", {}, "neither a function"),
        ("ugi:no-such-program", {}, "no such program"),
        (42, {}, "is no agent"),
    ],
)
def test_bad_agents_are_explained(text, options, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.load(text, **options)


def test_the_users_own_code(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(
        "def last(position): import neighbour; return position.legal_moves()[-1]\n"
        "class Named:\n    def move(self, position): return 'b2'\n"
        "named = Named()\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "neighbour.py").write_text("import tictac\nperfect = tictac.load('minimax')\n")
    assert tictac.load(f"py:{tmp_path}/my_bots.py:last", "ttt").move(TTT.start()) == 8
    assert tictac.load("py:my_bots:named", "ttt").move(TTT.start()) == 4
    assert tictac.load("py:neighbour:perfect").analyze(TTT.start()).proved


def test_a_keras_model_is_an_agent():
    searcher = tictac.load(tictac.keras_model("ut3-td"), nodes=2000)
    assert (
        searcher.analyze(UT3.start()).scores
        == tictac.load("ut3-td", nodes=2000).analyze(UT3.start()).scores
    )
    untrained = keras.Sequential(
        [keras.Input((3, 3, 3)), keras.layers.Flatten(), keras.layers.Dense(1, "tanh")]
    )
    assert tictac.load(untrained).analyze(TTT.parse("XX./OO./...")).scores[2] == 1


def test_each_level_loses_less_often_than_the_one_below():
    audits = [tictac.audit(f"ttt-dqn,level={level}") for level in range(1, 6)]
    losses = [audit.vs_minimax["o"]["loss"] for audit in audits]
    assert all(lower > higher for lower, higher in pairwise(losses))
    assert losses[0] > 0.3
    assert audits[-1].unbeatable


def test_the_slips_of_a_level_do_not_add_up_in_a_long_game():
    short, long = (
        tictac.audit("minimax,level=1", f"{NIM}(heap={heap})").vs_minimax["x"]["loss"]
        for heap in (14, 202)
    )
    assert long < short < 0.05 and short > 0.01


def test_each_level_beats_the_one_below_and_the_top_one_varies():
    levels = [tictac.load("ut3-td", level=level, nodes=10_000) for level in range(1, 6)]
    for lower, higher in pairwise(levels):
        assert tictac.match(higher, lower, 30, seed=0).score > 0.5
    assert tictac.match(levels[-1], "ut3-td,depth=1", 10, seed=0, openings=0).distinct_games > 4


@pytest.mark.slow
def test_playing_the_dqn_does_not_import_tf_agents():
    code = "import sys, tictac; tictac.audit('ttt-dqn'); print('tf_agents' in sys.modules)"
    assert python(code) == "False"
