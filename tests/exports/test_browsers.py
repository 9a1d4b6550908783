"""Whole games on the sites of users' rules, in real Chromium and Firefox, online and offline."""

import json
import queue
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from functools import cache
from urllib.parse import unquote

import psutil
import pytest
from playwright.sync_api import sync_playwright

import tictac
from tests.support.browser import launch
from tests.support.common import DATA, PIG, ROOT
from tests.support.library import model_of, tutorials_class
from tests.support.site import static_server

pytestmark = pytest.mark.slow
GAMES = {"pig": f"{PIG}(goal=12,seats=3)", "backgammon": f"c:{ROOT}/examples/backgammon.c"}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    @cache
    def export(name):
        folder = tmp_path_factory.mktemp(name)
        model, game = model_of(GAMES.get(name) or tutorials_class(folder))
        tictac.export(model, folder / "site", format="web", game=game)
        shutil.copy(DATA / "visitor.html", folder)
        return folder, game

    return export


@contextmanager
def chromium(address, profile):
    requests = []
    with sync_playwright() as playwright:
        page = launch(playwright.chromium).new_page()
        page.context.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield
        page.evaluate("0")  # which brings the events in
    assert any("/site/" in each for each in requests)
    assert all(re.match(r"(blob:)?http://127\.0\.0\.1:", each) for each in requests)


@contextmanager
def firefox(address, profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    # With these, Firefox itself asks nothing of any other machine.
    settings = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
    (profile / "user.js").write_text(settings)
    command = [program, "--headless", "--no-remote", "--profile", profile, address]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize("browser", [chromium, firefox])
@pytest.mark.parametrize("name", ["domineering", *GAMES])
def test_a_whole_game_online_and_then_offline(exported, name, browser, tmp_path):
    (folder, game), reports = exported(name), queue.Queue()

    def listen(host):
        reports.put(json.loads(unquote(host.path[1:])))
        return host.answer(204)

    def next_game():
        report = reports.get(timeout=600)
        assert "error" not in report
        assert game.replay(map(game.move_index, report["moves"])).outcome
        return report

    with static_server(tmp_path, listen) as listener, ExitStack() as visit:
        with static_server(folder) as address:
            visit.enter_context(browser(f"{address}visitor.html#{listener}", tmp_path))
            said = next_game()["said"]
        next_game()
    counts = [each for each in said if re.fullmatch(r"Loading… \d+ of \d+ MB", each)]
    assert len(counts) > 1 or game.text.startswith("c:")
