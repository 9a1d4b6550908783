"""An exported site's size, its wait for a first move, and its nodes a second in Chromium.

python benchmarks/site_speed.py MODEL [--game GAME] [--nodes 200000]

The wait is the median of five later visits, each in a new browser, until the top level has moved.
The site and the library take turns on the same positions, five times, and that figure is the median
ratio of their processor times.
"""

import argparse
import shutil
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import psutil
from playwright.sync_api import BrowserContext, Page, sync_playwright

import tictac
from tictac.core.survey import survey

SEARCHES = """async ([texts, nodes]) => {
    const bot = await (await import("./tictac.js")).load();
    for (const text of texts) await bot.move(text, { nodes });
}"""
HAS_MOVED = "document.querySelector('#moves button') && performance.now() / 1000"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def native_seconds(agent: tictac.Agent, positions: list[tictac.Position]) -> float:
    began = time.process_time()
    for position in positions:
        agent.new_game()
        agent.move(position)
    return time.process_time() - began


def browser_seconds(page: Page, job: list[object]) -> float:
    children = psutil.Process().children(recursive=True)
    renderers = [each for each in children if "--type=renderer" in " ".join(each.cmdline())]
    began = sum(sum(each.cpu_times()[:2]) for each in renderers)
    page.evaluate(SEARCHES, job)
    return sum(sum(each.cpu_times()[:2]) for each in renderers) - began


def seconds_to_move(context: BrowserContext, address: str) -> float:
    with context:
        page = context.new_page()
        page.goto(f"{address}#side=&level=5")
        seconds = page.wait_for_function(HAS_MOVED, polling=20).json_value()
        page.evaluate("navigator.serviceWorker.ready")
    return seconds


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--game")
parser.add_argument("--nodes", type=int, default=200_000)
options = parser.parse_args()
agent = tictac.load(options.model, options.game, nodes=options.nodes)
positions = [each for each in survey(agent.game).decisions if len(each.legal_moves()) > 1][:20:4]

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    site = tictac.export(options.model, f"{folder}/site", format="web", game=agent.game)
    size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, program = f"http://127.0.0.1:{server.server_port}/", shutil.which("chromium")
    launch = partial(playwright.chromium.launch_persistent_context, executable_path=program)
    waits = [seconds_to_move(launch(f"{folder}/profile"), address) for _ in range(6)]
    page = playwright.chromium.launch(executable_path=program).new_page()
    page.goto(f"{address}package.json")
    job = [list(map(str, positions)), options.nodes]
    rounds = [(native_seconds(agent, positions), browser_seconds(page, job)) for _ in range(6)]

native, browser = np.array(rounds[1:]).T  # the first round warms both up
low, middle, high = np.quantile(native / browser, [0, 0.5, 1])
print(f"The site has {size / 1000:.0f} KB.")
wait, least, most = np.quantile(waits[1:], [0.5, 0, 1])
print(f"On a later visit it moves after {wait:.1f} s ({least:.1f} to {most:.1f}).")
speed = len(positions) * options.nodes / np.median(native)
print(f"The library searches {speed:,.0f} nodes a second.")
print(f"Chromium, to the library: {middle:.2f} ({low:.2f} to {high:.2f})")
