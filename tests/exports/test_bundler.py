"""`tictac.js` in a Vite project that has no configuration."""

# ruff: noqa: F811
import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, page  # noqa: F401
from tests.support.common import PIG
from tests.support.in_c import PIG_IN_C
from tests.support.library import model_of
from tests.support.site import in_node, static_server

VITE = "vite@8.4.6"
MODELS = {"engine": "ut3-td", "table": "ttt-dqn"}
GAME = """
    const moves = [];
    for (let row = { next_position: "start" }; !row.outcome; ) {
      const text = row.next_position;
      const move = row.chances ? bot.roll(text, { seed: 1 }) : bot.move(text, { nodes: 2000 });
      moves.push(await move);
      row = await bot.step(text, moves.at(-1));
    }
    return moves;
"""
MAIN = f"""
    import {{ load as engine }} from "./engine/tictac.js";
    import {{ load as table }} from "./table/tictac.js";
    import {{ load as own }} from "./own/tictac.js";
    const play = async (load) => {{ const bot = await load(); {GAME} }};
    document.body.textContent = JSON.stringify(await Promise.all([engine, table, own].map(play)));
"""


@pytest.fixture(
    scope="module",
    params=[PIG_IN_C, pytest.param(PIG, marks=pytest.mark.slow)],
    ids=["c", "python"],
)
def project(tmp_path_factory, request):
    """Its folder, and the games that its bots play against themselves in Node."""
    node = re.findall(r"\d+", subprocess.getoutput("node --version"))
    if not shutil.which("npm") or list(map(int, node)) < [20, 19]:
        pytest.skip("Vite needs npm, and Node 20.19 or later")
    folder = tmp_path_factory.mktemp("app")
    models = MODELS | {"own": f"{request.param}(goal=12)"}
    sites = [
        tictac.export(model, folder / "src" / to, format="web", game=game)
        for to, (model, game) in zip(models, map(model_of, models.values()), strict=True)
    ]
    (folder / "src" / "main.js").write_text(MAIN)
    (folder / "index.html").write_text('<script type="module" src="/src/main.js"></script>')
    (folder / "package.json").write_text('{"type": "module"}')
    install = ["npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", VITE]
    subprocess.run(install, cwd=folder, check=True)
    return folder, json.dumps([in_node(site, GAME) for site in sites], separators=(",", ":"))


@pytest.mark.parametrize("base", [pytest.param("/", marks=pytest.mark.slow), "/games/mine/"])
def test_a_build_plays_as_the_folder_does(project, tmp_path, page, base):
    folder, games = project
    path = base[1:]
    command = ["node_modules/.bin/vite", "build", "--base", base, "--outDir", tmp_path / path]
    done = subprocess.run([*command, "--emptyOutDir"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    with static_server(tmp_path) as address:
        page.goto(address + path)
        expect(page.locator("body")).to_have_text(games)
    assert len(page.workers) == len(MODELS) + 1


@pytest.mark.slow
def test_the_dev_server_plays_as_the_folder_does(project, page):
    folder, games = project
    command = ["node_modules/.bin/vite", "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stdout if "http://" in line)
            page.goto(re.search(r"http://\S+/", re.sub(r"\x1b\[\d+m", "", line))[0])
            expect(page.locator("body")).to_have_text(games)
        finally:
            server.terminate()
