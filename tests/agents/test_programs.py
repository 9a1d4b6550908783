import json
import shlex
import uuid

import psutil
import pytest

import tictac
from tests.support.common import TICTAC, UT3, UT3_COUNT, cli, wait_until
from tests.support.players import bot, engine
from tictac.agents.ugi_server import serve


def test_a_codingame_bot_plays_whole_games(tmp_path):
    result = tictac.match(bot("first"), "random", 2, seed=0, record=tmp_path / "games")
    assert (result.game, result.forfeits) == ("ut3-count", (0, 0))
    moves = json.loads((tmp_path / "games").read_text().splitlines()[0])["moves"]
    for ply in range(2, len(moves), 2):
        assert (
            UT3_COUNT.move_index(moves[ply])
            == UT3_COUNT.parse(" ".join(moves[:ply])).legal_moves()[0]
        )
    with pytest.raises(tictac.TictacError, match="openings must be 0"):
        tictac.match(bot("first"), "random", openings=2)


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ("crash", "exit status 3"),
        ("hang", "did not answer within"),
        ("flood", "did not answer within"),
        ("illegal", "moved illegally"),
        ("babble", "'hello' is not a row and a column"),
    ],
)
def test_a_bad_program_forfeits_and_leaves_no_process(tmp_path, behaviour, reason):
    tag, timeout = uuid.uuid4().hex, 0.5 if "within" in reason else 30
    result = tictac.match(
        f"{bot(behaviour, tag)},timeout={timeout}", "random", 2, seed=0, record=tmp_path / "games"
    )
    assert (result.losses, result.forfeits) == (2, (2, 0))
    assert reason in json.loads((tmp_path / "games").read_text().splitlines()[0])["termination"]
    wait_until(
        lambda: (
            not any(
                tag in (each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])
            )
        ),
        5,
    )


def test_our_engine_over_ugi_plays_as_it_does_here(tmp_path):
    engine = f"ugi:{shlex.join(TICTAC)} engine ut3-td,nodes=2000,timeout=120"
    games = []
    for number, agent in enumerate((engine, "ut3-td,nodes=2000")):
        tictac.match(agent, "ut3-td,depth=2", 2, seed=0, record=tmp_path / str(number))
        games.append(
            [
                json.loads(line)["moves"]
                for line in (tmp_path / str(number)).read_text().splitlines()
            ]
        )
    assert games[0] == games[1]


def test_the_ugi_dialogue():
    won = "b4 e2 e5 f4 i1 g2 a6 a8 c4 h2 e4 e3 f9 g7 a3 a7 c1 i2 h5 f6 g8 a5 b5 e6 d9 a9 b2"
    dialogue = [
        ("setoption name Hash value 1\nisready", "readyok"),
        ("position startpos moves e5\nquery p1turn", "response false"),
        ("query result", "response none"),
        (
            "position startpos moves e5 e5",
            "info string error: at move 2, e5 is not legal here: X is already there.",
        ),
        (f"position fen {UT3.parse(won)} moves f5\nquery gameover", "response true"),
        ("query result", "response p2win"),
        (f"position startpos moves {won}\ngo p1time 1000 p2time 1000\nuginewgame", "bestmove f5"),
        (f"position startpos moves {won}\ngo infinite\nisready", "readyok"),
        ("stop\nposition startpos\ngo infinite", "bestmove f5"),
    ]
    lines = cli(
        "engine",
        "ut3-td",
        stdin="\n".join(["ugi", *(said for said, _ in dialogue), "stop", "quit"]),
    ).stdout.splitlines()
    assert lines[2:-1] == ["ugiok", *(reply for _, reply in dialogue)]
    assert lines[-1].startswith("bestmove ")


def test_an_engine_that_oversteps_its_time_forfeits(tmp_path):
    path = tmp_path / "games"
    late = tictac.match(f"{engine('slow')},ms=5", "random", 2, game="ttt", record=path)
    assert (late.losses, late.forfeits) == (2, (2, 0))
    assert "more than 200 ms past its 5" in path.read_text()
    assert tictac.match(f"{engine('slow')},ms=2000", "random", 1, game="ttt").forfeits == (0, 0)


def test_our_engine_never_leaves_a_referee_waiting(monkeypatch):
    said, agent = [], tictac.load("random", "ttt")
    monkeypatch.setattr(agent, "move", lambda position: 1 / 0)

    def load():
        assert said[-1] == "ugiok"  # nothing slow comes before that
        return agent

    lines = ["ugi", "isready", "go nodes 1", "uginewgame", "position fen XXXX", "query gameover"]
    serve(load, [*lines, "position startpos", "query weather"], said.append)
    assert [line for line in said[3:] if not line.startswith("info")] == [
        "readyok",
        "bestmove none",
        "response false",
        "response false",
    ]
