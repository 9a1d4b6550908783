"""The page's server."""

import mimetypes
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

import tictac
from tests.support.browser import web_server
from tests.support.common import NIM, PIG, cli
from tictac_cli.web import roster as roster_module
from tictac_cli.web.app import create_app
from tictac_cli.web.cli import address_of
from tictac_cli.web.roster import MAX_SEARCHES, Roster


@pytest.fixture(scope="module")
def roster():
    return Roster(["ut3-td,depth=81", "greedy"], "ut3")


@pytest.fixture
def client(roster):
    return create_app(roster).test_client()


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({}, 200),
        ({"headers": {"Origin": "http://localhost"}}, 200),
        ({"headers": {"Host": "other.example"}}, 403),
        ({"headers": {"Origin": "http://other.example"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"json": {"game": "ut3", "opponent": "random"}}, 400),
        ({"json": {"game": "ut3", "opponent": "py:math:floor"}}, 400),
        ({"json": {"game": "ttt", "opponent": "greedy"}}, 400),
        ({"json": {"game": "ut3", "opponent": "ut3-td,depth=81", "level": 0}}, 400),
        ({"json": {"game": "ut3", "opponent": "greedy", "moves": ["a1", "a1"]}}, 400),
        ({"json": {"game": [], "moves": 3}}, 400),
        ({"json": {"game": NIM, "opponent": "greedy"}}, 400),
        ({"json": []}, 400),
        ({"json": {"padding": "." * 600_000}}, 413),
    ],
)
def test_requests_are_checked(client, request_parts, status):
    reply = client.post(
        "/api/move", **{"json": {"game": "ut3", "opponent": "greedy"}} | request_parts
    )
    assert reply.status_code == status
    assert ("error" in reply.json) == (status != 200)


@pytest.mark.parametrize("level", [None, 5])
def test_an_endless_search_is_cut_short(client, monkeypatch, level):
    monkeypatch.setattr(roster_module, "MAX_THINKING_SECONDS", 0.1)
    reply = client.post(
        "/api/move", json={"game": "ut3", "opponent": "ut3-td,depth=81", "level": level}
    )
    assert len(reply.json) == 2


def test_an_analysis_is_the_same_each_time(client):
    asked = {"game": "ut3", "moves": ["e5", "d4"]}
    assert (
        client.post("/api/analysis", json=asked).json
        == client.post("/api/analysis", json=asked).json
    )


def test_a_column_that_connect_four_lacks_is_named_as_such():
    client = create_app(Roster(["random"], "connect4")).test_client()
    reply = client.post("/api/game", json={"game": tictac.game("connect4").name, "moves": ["0"]})
    assert reply.json["error"] == "'0' is no column: they are a to g, or 1 to 7."


def test_luck_is_how_far_a_roll_lies_above_the_average_one():
    client = create_app(Roster(["minimax"], f"{PIG}(goal=6)")).test_client()
    told = client.post("/api/analysis", json={"game": "pig", "moves": ["roll"]}).json
    luck = [told["moves"][face]["luck"] for face in "123456"]
    assert luck == sorted(luck) and luck[0] < -0.5
    assert sum(luck) == pytest.approx(0, abs=1e-9)
    assert told["values"][0] + luck[-1] == pytest.approx(1)


def test_searches_at_once_are_capped_and_share_no_agent(client, roster, monkeypatch):
    monkeypatch.setattr(roster_module, "_PATIENCE_SECONDS", 0)
    with ExitStack() as stack:
        agents = [
            stack.enter_context(roster.borrow(roster.opponents[0]))[0] for _ in range(MAX_SEARCHES)
        ]
        assert len({agent.searcher.memory.ctypes.data for agent in agents}) == MAX_SEARCHES
        assert (
            client.post("/api/move", json={"game": "ut3", "opponent": "greedy"}).status_code == 429
        )


def test_a_second_server_on_a_port_is_refused():
    with web_server("random") as url:
        done = cli("web", "random", "--port", urlsplit(url).port)
    assert (done.returncode, "Choose another --port" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("host", "shown"), [("*", "127.0.0.1"), ("::", "[::1]"), ("[::1]", "[::1]"), ("box", "box")]
)
def test_the_address_that_is_printed_can_be_opened(host, shown):
    assert address_of(host, 8000) == f"http://{shown}:8000/"


def test_modules_get_their_type_whatever_the_system_says(roster):
    mimetypes.add_type("text/plain", ".js")
    assert create_app(roster).test_client().get("/main.js").mimetype == "text/javascript"


def test_the_lessons_show_what_they_say(game):
    examples = [game.parse(lesson.example) for lesson in game.guide.lessons]
    won, unlined = examples[-2:]
    assert won.outcome == "x"
    assert game.guide.winning_lines(won.state)
    assert unlined.outcome
    assert not game.guide.winning_lines(unlined.state)
