"""The clients of a served model: against a stand-in, and TF Serving if it is installed."""

import json
import shutil
import socket
import subprocess
import urllib.error
import urllib.request
from contextlib import suppress

import pytest

import tictac
from tests.support.browser import browser, page  # noqa: F401
from tests.support.common import ROOT, wait_until
from tests.support.rest_double import rest_double
from tictac.exports.saved_model import compose
from tictac.store.models import INSTALLED, installed_names


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(url):
    with suppress(tictac.TictacError):
        return all(tictac.load(f"{url}/{name}") for name in installed_names())


@pytest.fixture(scope="module")
def double():
    with rest_double() as url:
        yield url


@pytest.fixture(scope="module", params=["stand-in", "tensorflow_model_server"])
def server(request, double, tmp_path_factory):
    if request.param == "stand-in":
        yield double
        return
    if not shutil.which(request.param):
        pytest.skip("tensorflow_model_server is not on PATH")
    config, port = tmp_path_factory.mktemp("server") / "models.config", free_port()
    config.write_text(
        (INSTALLED / "models.config").read_text().replace('"/models', f'"{INSTALLED}')
    )
    flags = [f"--model_config_file={config}", f"--rest_api_port={port}", f"--port={free_port()}"]
    with subprocess.Popen([request.param, *flags, *compose.FLAGS]) as process:
        try:
            url = f"http://127.0.0.1:{port}/v1/models"
            wait_until(lambda: answers(url))
            yield url
        finally:
            process.terminate()


def test_a_served_model_tells_its_game(server):
    games = [
        tictac.load(f"{server}/{name},timeout=60").game.name
        for name in ("ttt-dqn", "ut3-td", "ut3-count-td")
    ]
    assert games == ["ttt", "ut3", "ut3-count"]


def test_audits_and_matches_work_on_a_served_model(server):
    audit = tictac.audit(f"{server}/ttt-dqn")
    assert (audit.unbeatable, audit.optimal, audit.exact) == (True, 4520, True)
    for options in ("", ",level=4"):
        result = tictac.match(f"{server}/ut3-td{options}", "random", 4, seed=0)
        assert (result.wins, result.forfeits) == (4, (0, 0))


def test_the_example_page_plays_a_whole_game(server, page):  # noqa: F811
    page.goto((ROOT / "examples" / "rest_client.html").as_uri())
    page.fill("#url", f"{server}/ut3-td")
    page.click("#new")
    while (
        page.wait_for_selector("#board button:enabled, #status.over").get_attribute("id")
        != "status"
    ):
        page.locator("#board button:enabled").first.click()
    assert page.inner_text("#status") == "You lose."


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("/absent", "answered 404: 'Servable not found"),
        ("/slow,timeout=0.2", "did not answer within 0.2 s"),
        ("/stranger", "does not answer as a tictac model"),
        ("", "write http://HOST:8501/v1/models/NAME"),
    ],
)
def test_a_failing_server_gets_one_line(double, ending, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.load(double + ending)


def test_a_server_that_is_down_gets_one_line():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        with pytest.raises(tictac.TictacError, match=r"cannot reach .*refused"):
            tictac.load(f"http://127.0.0.1:{ours.getsockname()[1]}/v1/models/ut3-td")


def test_the_agent_sends_fewer_rows_to_a_server_that_limits_them():
    with rest_double(max_bytes=3000) as url:
        assert tictac.audit(f"{url}/ttt-dqn").optimal == 4520


def post(url, body, **options):
    body = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, **options)) as reply:
            return reply.status, json.loads(reply.read() or "{}")
    except urllib.error.HTTPError as error:
        return error.code, None


def to_play(**row):
    return {
        "signature_name": "play",
        "instances": [{"position": "b2", "level": 3, "seed": 0} | row],
    }


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"inputs": ["start"]}, 200),
        (b'{"instances": ["\xff"]}', 200),
        ({"instances": [{"b64": "c3RhcnQ="}]}, 200),
        ({"signature_name": "", "instances": ["start"]}, 200),
        ({"instances": []}, 400),
        (b"{", 400),
        (to_play(level=3.0), 400),
        (to_play(seed=2**31), 400),
        ({"instances": "start"}, 400),
        ({"instances": ["start", {"position": "start"}]}, 400),
    ],
)
def test_the_stand_in_takes_what_the_server_takes(server, body, status):
    assert post(f"{server}/ttt-dqn:predict", body)[0] == status


def test_a_preflight_needs_a_web_origin(server):
    for origin, status in (("null", 400), ("http://localhost", 200)):
        options = {"method": "OPTIONS", "headers": {"Origin": origin}}
        assert post(f"{server}/ttt-dqn:predict", None, **options)[0] == status


def test_no_rows_many_rows_and_a_scalar_level_are_answered(server):
    url = f"{server}/ttt-dqn:predict"
    assert post(url, {"inputs": []})[1]["outputs"]["move"] == []
    inputs = {"position": ["XX./OO./..."] * 1001, "level": 3, "seed": 0}
    _, reply = post(url, {"signature_name": "play", "inputs": inputs})
    assert reply["outputs"]["square"] == ["c1"] * 1001
