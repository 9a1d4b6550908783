"""Fixtures for real Chromium."""

import shutil
import subprocess
import threading
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tests.support.common import TICTAC
from tictac_cli.web.app import create_app
from tictac_cli.web.roster import Roster

expect.set_options(timeout=30_000)


@contextmanager
def web_server(*arguments, port=0):
    """Runs `tictac web`, and yields its address."""
    command = [*TICTAC, "web", *arguments, "--port", str(port)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[1]
            assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
            yield address
        finally:
            server.terminate()


@contextmanager
def server_of(game, agent):
    """Serves a game from this process, and yields the address."""
    server = make_server("127.0.0.1", 0, create_app(Roster([agent], game)), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        yield f"http://127.0.0.1:{server.port}/"
    finally:
        server.shutdown()


def launch(browser_type, *flags):
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        pytest.skip("Chromium is not on PATH")
    return browser_type.launch(
        executable_path=path, args=["--disable-gpu", "--disable-quic", *flags]
    )


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright.chromium)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(30_000)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []


def moves_of(tab):
    return [text.rstrip("?!") for text in tab.locator("#moves button span").all_text_contents()]


def click_a_move(tab):
    """Plays the first legal move, and waits for the reply. False once the game is over."""
    if tab.wait_for_selector(".cell.legal, #review:not([hidden])").get_attribute("id") == "review":
        return False
    count = len(moves_of(tab))
    tab.locator(".cell.legal").first.click()
    tab.wait_for_selector(f"#moves [data-ply='{count + 1}']")
    return True
