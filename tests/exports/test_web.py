"""The static site. It is held to the library: its rules, notation, guides and levels."""

import json
from itertools import product

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, click_a_move, moves_of, page  # noqa: F401
from tests.support.common import random_game
from tests.support.networks import pattern_network_of
from tests.support.site import in_node, static_server
from tictac.agents.levels import LevelledAgent
from tictac.exports.web import views

GOMOKU, WIDE = "lines,rows=5,columns=9,k=4", "lines,rows=3,columns=12,k=3,gravity=1"
TEXTS = [
    *("start", "", "moves", "START moves: b2", "start b2", "moves b2 moves a1", "b2 moves a1"),
    *("b2 a1", "a1 a1", "b2\u00a0a1", "b2\u2003a1", "b2;a1", "1. a1 b2", "1.a1 2...b2", "2. a1"),
    *("1.", "moves 1.", "1.5", "1. 5", "1.d 1.5", "b2 1000.a1", "d d e", "d 4", "4 4 5 3"),
    *("4453", "4453 2", "4453 -2", "44 53", "11", "12", "13", "11 12", "1 011", "moves 4453"),
    *("X../.O./... o", "O../.../...", "XXX/OO./O..", "XXX/OOO/...", "XX./OO./... o moves c2"),
    ",".join("b" * 36 + "xobbbb"),  # a board both by rows and, as in the UCI set, by columns
    ",".join("b" * 37 + "xobbb"),
    "XXX......" + "OOO......" + "." * 63 + " x -",
]


@pytest.fixture(
    scope="module", params=["ut3-td", "ut3-count-td", "connect4-td", "ttt-dqn", GOMOKU, WIDE]
)
def exported(request, tmp_path_factory):
    """A site, a function that loads its model in the library, and some games."""
    model, game = request.param, None
    if model in (GOMOKU, WIDE):
        game = tictac.game(model)
        model = pattern_network_of(game)
    site = tictac.export(model, tmp_path_factory.mktemp("site"), format="web", game=game)

    def load(**limits):
        return tictac.load(model, game, **({} if model == "ttt-dqn" else limits))

    return site, load, [random_game(load().game, seed) for seed in range(12)]


def test_the_page_is_told_what_the_server_would_tell_it(exported):
    site, _, games = exported
    names = [[each[0].game.move_name(move) for move in each[-1].history] for each in games]
    code = """
        const { positions } = await import("./server.js");
        const ask = (names, at) => positions({ you: [0, 1, null][at % 3] }, names);
        return Promise.all(given.map(ask));
    """
    for at, shown in enumerate(in_node(site, code, names)):
        expected = views.positions(games[at], [0, 1, None][at % 3])
        assert shown == json.loads(json.dumps(expected))


def test_a_move_that_is_no_cell_is_named_where_it_is_made():
    start, after = views.positions(views.replay(tictac.game("openspiel:chess"), ["Nf3"]), 0)
    assert after["last"] == {"name": "Nf3", "cells": []}
    assert after["last"] in start["moves"]


def test_with_nodes_it_plays_and_scores_as_the_library_does(exported):
    site, load, games = exported
    positions, agent = [each for game in games[:2] for each in game[:-1]], load(nodes=3000)
    code = """
        const limits = { nodes: 3000 };
        const ask = async (text) => [await bot.move(text, limits), await bot.analyze(text, limits)];
        return Promise.all(given.map(ask));
    """
    answers = in_node(site, code, list(map(str, positions)))
    for position, (move, row) in zip(positions, answers, strict=True):
        agent.new_game()
        scores = agent.analyze(position).scores
        expected = [scores.get(move, -2) for move in range(agent.game.move_count)]
        assert row["scores"] == pytest.approx(expected, abs=1e-5)
        assert row["next_position"] == str(position.play(row["square"]))
        agent.new_game()
        if agent.game.parts.kernel:
            assert move == agent.game.move_name(agent.move(position))
        else:
            assert scores[agent.game.move_index(move)] == pytest.approx(max(scores.values()))


def test_it_reads_and_refuses_the_positions_that_the_library_does(exported):
    site, _, games = exported
    game, texts = games[0][0].game, list(TEXTS)
    for number, position in enumerate(each for game in games[:4] for each in game):
        text, at = str(position), number * 7 % len(str(position))
        moves = " ".join(map(game.move_name, position.history))
        texts += [text, text.swapcase(), text[:at] + "XO.5-"[number % 5] + text[at + 1 :], moves]
        texts += [text[:-1] + "123456789-xo"[number % 12], text[:-2]]
    code = "return Promise.all(given.map((text) => bot.step(text, -1).catch(() => null)));"
    for text, row in zip(texts, in_node(site, code, texts), strict=True):
        try:
            position = game.parse(text)
        except tictac.TictacError:
            assert row is None, text
        else:
            assert row and (row["next_position"], row["outcome"]) == (
                str(position),
                position.outcome or "",
            ), text


def test_each_level_chooses_as_the_librarys_does(exported):
    """Evenly spread numbers stand in for random ones, so the shares are all but exact."""
    site, load, games = exported
    positions, draws = [games[0][1], games[0][-2], games[1][-3], games[2][-4]], 50
    code = f"""
        const moves = [];
        for (const [level, text] of given) {{
            moves.push([]);
            for (let draw = 0.5; draw < {draws}; draw++) {{
                Math.random = () => draw / {draws};
                moves.at(-1).push(await bot.move(text, {{ level, depth: 2 }}));
            }}
        }}
        return moves;
    """
    cases = list(product(range(1, 6), positions))
    answers = in_node(site, code, [(level, str(position)) for level, position in cases])
    agents = {level: LevelledAgent(load(depth=2), level) for level in range(1, 6)}
    for (level, position), names in zip(cases, answers, strict=True):
        moves = list(map(position.game.move_index, names))
        agents[level].new_game()
        [chances] = agents[level].policy([position]).chances
        assert set(moves) <= set(chances)
        if level < 5 or position.plies < 8:  # later, the top level's search breaks a tie
            seen = {move: moves.count(move) / draws for move in chances}
            assert seen == pytest.approx(chances, abs=1 / draws), (level, position)


def test_a_seed_decides_a_levels_move(exported):
    code = """
        const ask = (seed) => bot.move("start", { level: 1, seed });
        return Promise.all([...given, ...given].map(ask));
    """
    moves = in_node(exported[0], code, list(range(20)))
    assert moves[:20] == moves[20:] and len(set(moves)) > 1


def test_bad_input_throws_its_cause(tmp_path):
    site = tictac.export("ut3-td", tmp_path / "site", format="web")
    code = """return Promise.all([
        bot.move("e5 a1"), bot.move(7), bot.move("start", { level: 6 }),
        bot.move("start", { speed: 1 }), bot.step("start", "z9"), bot.analyze("XO", {}),
    ].map(failure));"""
    causes = ["a1 is not legal", "as text", "from 1 to 5", "no option", "is no move", "no position"]
    for message, cause in zip(in_node(site, code), causes, strict=True):
        assert cause in message
    assert sum(path.stat().st_size for path in site.rglob("*")) < 500_000


def test_a_whole_game_and_its_review_online_and_then_offline(tmp_path, page):  # noqa: F811
    name, requests = "<em>bot</em> */ `${1}`", []
    tictac.export("ut3-td", tmp_path / "games" / "mine", name, format="web")
    page.context.on("request", lambda request: requests.append(request.url))
    with static_server(tmp_path) as address:
        page.goto(f"{address}games/mine/#level=4")
        while click_a_move(page):
            pass
        assert tictac.game("ut3").parse(" ".join(moves_of(page))).outcome == "o"
        expect(page.locator("#moves .blunder, #moves .mistake").first).to_be_visible()
        page.evaluate("navigator.serviceWorker.ready")
    assert all(url.startswith(f"{address}games/mine") for url in requests)
    page.goto("about:blank")
    page.goto(f"{address}games/mine/#level=5&side=o")
    assert click_a_move(page)
    page.wait_for_selector(".cell.legal")
    page.click("#hint")
    expect(page.locator(".hinted")).to_have_count(1)
    assert name in page.locator("body").text_content()
    assert page.locator("em").count() == 0


def test_a_new_export_replaces_the_cached_one(tmp_path, page):  # noqa: F811
    with static_server(tmp_path) as address:
        for model, cells in (("ut3-td", 81), ("connect4-td", 42)):
            tictac.export(model, tmp_path, format="web")
            page.goto("about:blank")
            page.goto(address)
            expect(page.locator(".cell.legal")).to_have_count(cells)
            page.evaluate("navigator.serviceWorker.ready")
        page.wait_for_function(
            "caches.match('model.json').then(r => r.json()).then(m => m.name === 'connect4-td')"
        )
        page.click("[data-square=d1]", force=True)
        expect(page.locator("#moves button")).to_have_count(2)
        assert moves_of(page)[0] == "d6"
