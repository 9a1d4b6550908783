"""One agent in several threads, and its copies in other processes."""

import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tictac
from tests.support.common import UT3, python, random_game
from tests.support.players import engine, minimax_server
from tictac.core.searcher import Limits


class Forgetful:
    """A player that keeps its position in an attribute, as much of users' code does."""

    def move(self, position):
        self.position = position
        time.sleep(0.0005)
        return self.position.legal_moves()[0]


@pytest.fixture(scope="module")
def server():
    with minimax_server() as running:
        yield running


@pytest.mark.parametrize(
    ("source", "game"),
    [
        ("ut3-td,ms=1", "ut3"),
        ("ut3-td,level=4,ms=1", "ut3"),
        ("openspiel,sims=10", "ut3"),
        (engine("first"), "ttt"),
        ("{url}", "ttt"),
        ("{url},level=5", "ttt"),
        (Forgetful(), "ut3"),
    ],
    ids=["search", "level", "openspiel", "ugi", "served", "served level", "object"],
)
def test_threads_share_an_agent(server, source, game):
    source = source.format(url=server.url) if isinstance(source, str) else source
    games = (random_game(tictac.game(game), seed)[:-1] for seed in range(10))
    positions = [position for each in games for position in each][:100]

    def use(number, position):
        if number % 25 == 5:
            agent.new_game()
        if number % 25 == 15:
            agent.close()
        analysis = agent.analyze(position)
        assert {agent.move(position), analysis.move} <= set(position.legal_moves())
        assert list(analysis.scores) in ([], position.legal_moves())

    with tictac.load(source, game) as agent, ThreadPoolExecutor(6) as threads:
        list(threads.map(use, range(100), positions))


def test_limits_that_one_thread_sets_reach_no_other_thread():
    agent, start = tictac.load("ut3-td,depth=3"), UT3.start()
    deep = agent.analyze(start).scores
    with ThreadPoolExecutor(2) as threads:
        found = threads.map(agent.analyze, [start] * 20, [Limits(depth=1), None] * 10)
        assert [each.scores == deep for each in found] == [False, True] * 10


def test_a_pickled_agent_plays_in_a_new_process(server, tmp_path, monkeypatch):
    (tmp_path / "locked.py").write_text(
        "import threading, tictac\n"
        "lock = threading.Lock()\n"
        "def last(position):\n"
        "    with lock: return position.legal_moves()[-1]\n"
        "loaded = tictac.load(lambda position: position.legal_moves()[1], 'ttt')\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    sources = ["random", "minimax,level=2", "openspiel,sims=10", engine("first"), server.url]
    sources += ["py:locked.py:last", "py:locked:last", "py:locked.py:loaded", lambda position: 5]
    agents = [tictac.load(source, "ttt") for source in sources]
    agents.append(tictac.load("ut3-td,level=4,nodes=500"))
    for agent in agents:
        agent.move(agent.game.start())
    (tmp_path / "agents").write_bytes(pickle.dumps(agents))
    code = (
        f"import pickle; agents = pickle.load(open({str(tmp_path / 'agents')!r}, 'rb'))\n"
        "print([agent.move(agent.game.start()) for agent in agents])"
    )
    monkeypatch.undo()
    assert python(code) == str([agent.move(agent.game.start()) for agent in agents])
    for agent in agents:
        agent.close()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_child_neither_waits_for_its_parents_threads_nor_harms_its_engine():
    code = f"""
import os, signal, sys, threading, psutil, tictac
agent = tictac.load({engine("first")!r}, "ttt")
start, busy, done = agent.game.start(), threading.Event(), threading.Event()
agent.move(start)
[program] = psutil.Process().children()

def hold():
    with agent.lock:
        busy.set()
        done.wait()

threading.Thread(target=hold).start()
busy.wait()
if not (child := os.fork()):
    signal.alarm(60)
    move = agent.move(start.play(0))
    agent.close()
    sys.exit(move)
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
done.set()
print(status, agent.move(start), psutil.Process().children() == [program])
"""
    assert python(code) == "1 0 True"
