"""The sites of users' rules, held to the library and to the server of `tictac web`."""

# ruff: noqa: F811
import json
from functools import cache
from itertools import islice

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, moves_of, page  # noqa: F401
from tests.support.common import BOXES, GAME_2048, ROOT, random_game
from tests.support.common import PIG as PIG_IN_PYTHON
from tests.support.in_c import PIG_IN_C, edited_pig
from tests.support.library import decisions, model_of, tutorials_class
from tests.support.site import in_node, static_server
from tictac.arena.review import roll_values
from tictac.core.searcher import Limits
from tictac.exports.web import views

slow = pytest.mark.slow
BACKGAMMON, OTHELLO = (f"c:{ROOT}/examples/{name}.c" for name in ("backgammon", "othello"))
PIG = f"{PIG_IN_C}(goal=10,seats=3)"
OTHERS = [f"{PIG_IN_C}(goal=30,scores=True,max_plies=40)", BACKGAMMON, OTHELLO]
IN_PYTHON = f"{PIG_IN_PYTHON}(goal=10,seats=3)"
OTHERS += [IN_PYTHON, BOXES, GAME_2048, "tutorial"]
GAMES = [PIG, *(pytest.param(each, marks=slow) for each in OTHERS)]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    @cache
    def export(name):
        is_tutorial = name == "tutorial"
        model, game = model_of(
            tutorials_class(tmp_path_factory.mktemp(name)) if is_tutorial else name
        )
        site = tictac.export(model, tmp_path_factory.mktemp("site"), format="web", game=game)
        return site, tictac.load(model, game, nodes=1000)

    return export


def names_in(position):
    return [position.game.move_name(move) for move in position.history]


@pytest.mark.parametrize("name", GAMES)
def test_the_page_is_told_what_the_server_would_tell_it(exported, name):
    site, agent = exported(name)
    games = [random_game(agent.game, seed) for seed in range(4)]
    code = """
        const { positions } = await import("./server.js");
        return Promise.all(given.map((names, first) => positions({ first }, names)));
    """
    for first, shown in enumerate(in_node(site, code, [names_in(each[-1]) for each in games])):
        assert shown == json.loads(json.dumps(views.positions(games[first], None, first)))
    size = sum(path.stat().st_size for path in site.rglob("*"))
    assert size < (500_000 if name.startswith("c:") else 20_000_000)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=slow)])
def test_with_nodes_it_plays_the_librarys_moves(exported, name, count):
    site, agent = exported(name)
    positions = decisions(agent.game, count)
    code = "return Promise.all(given.map((text) => bot.move(text, { nodes: 1000 })));"
    moves = list(map(agent.game.move_index, in_node(site, code, list(map(str, positions)))))
    assert all(move in each.legal_moves() for each, move in zip(positions, moves, strict=True))
    same = sum(agent.move(each) == move for each, move in zip(positions, moves, strict=True))
    assert same >= 0.99 * count


@pytest.mark.parametrize("name", GAMES)
def test_it_values_moves_and_rolls_as_the_library_does(exported, name):
    site, agent = exported(name)
    played = random_game(agent.game, 0)
    position = next(each for each in played[3:] if not each.chances())
    rolls = list(islice((each for each in played if each.chances()), 3))
    code = """
        const { analysis } = await import("./server.js");
        const lucks = await Promise.all(given[1].map((names) => analysis({}, names)));
        return [await bot.analyze(given[0], { depth: 2 }), lucks];
    """
    row, lucks = in_node(site, code, [str(position), list(map(names_in, rolls))])
    found = agent.analyze(position, Limits(depth=2))
    expected = [found.scores.get(move, -2) for move in range(agent.game.move_count)]
    assert row["scores"] == pytest.approx(expected, abs=1e-4)
    assert row["values"] == pytest.approx(found.values, abs=1e-4)
    assert row["next_position"] == str(position.play(row["square"]))
    for each, luck in zip(rolls, lucks, strict=True):
        theirs = views.luck(each, roll_values(agent, each), False)
        assert luck["values"] == pytest.approx(theirs["values"], abs=1e-4)
        assert luck["moves"].keys() == theirs["moves"].keys()
        for roll, own in luck["moves"].items():
            assert own == pytest.approx(theirs["moves"][roll], abs=1e-4)


WHOLE_GAME = """
    let row = await bot.step("start", -1);
    for (const options = { seed: given, nodes: 100, level: 2 }; !row.outcome; ) {
        const [text, seed] = [row.next_position, given];
        const move = await (row.chances ? bot.roll(text, { seed }) : bot.move(text, options));
        row = await bot.step(text, move);
    }
    return { ...row, players: bot.players };
"""


@pytest.mark.parametrize("name", [*GAMES, "connect4-td"])
def test_one_program_plays_any_game_and_a_seed_decides_it(exported, name):
    site, agent = exported(name)
    row, again, other = (in_node(site, WHOLE_GAME, seed) for seed in (1, 1, 2))
    assert row == again != other
    end = agent.game.parse(row["next_position"])
    assert (row["outcome"], row["returns"]) == (end.outcome, list(end.returns))
    assert (row["players"], row["marks"]) == (list(agent.game.players), list(end.marks))


@pytest.mark.parametrize("name", [PIG, IN_PYTHON], ids=["c", "python"])
def test_bad_input_throws_its_cause(exported, name):
    code = """
        const { positions, Refusal } = await import("./server.js");
        const [roll, hold, six] = given;
        const refused = await positions({}, ["9"]).catch((error) => error instanceof Refusal);
        return [refused, ...await Promise.all([
            bot.move(hold), bot.move(7), bot.move(" "), bot.move(roll), bot.analyze(roll),
            bot.roll("start"), bot.step("start", 8), bot.step("start", `${roll}\\0`),
            bot.move([roll, six, roll, six].join(" ")),
        ].map(failure))];
    """
    site, agent = exported(name)
    refused, *messages = in_node(site, code, list(map(agent.game.move_name, (0, 1, 7))))
    causes = ["is not legal", "as text", "empty", "a roll comes next", "a roll comes next"]
    causes += ["No roll", "0 to 7", "is no move", "the game is over"]
    assert refused is True
    for message, cause in zip(messages, causes, strict=True):
        assert cause in message


@slow
def test_it_takes_the_place_of_a_built_in_games_site_and_gives_it_back(tmp_path):
    def names_after(name):
        model, game = model_of(name)
        tictac.export(model, tmp_path, format="web", game=game)
        return {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("[!.]*")}

    before, own = names_after("ut3-td"), names_after(PIG)
    assert not {"engine.js", "weights.bin", "games/ultimate"} & own
    assert names_after("ut3-td") == before


@slow
def test_a_first_move_that_is_named_start_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = "const Rules rules = {"
    naming = """static void name_of(int move, Text name) {
        snprintf(name, sizeof(Text), move ? "%d" : "start", move);
    }"""
    model, game = model_of(edited_pig(table, f"{naming}\n{table} .move_name = name_of,"))
    site = tictac.export(model, "site", format="web", game=game)
    code = 'return (await bot.step("start", 0)).next_position;'
    assert game.parse(in_node(site.absolute(), code)) == game.start().play(0)


@slow
def test_a_whole_game_online_and_then_offline_in_which_names_stay_text(tmp_path, page, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, word = "const Rules rules = {", '</script>*/"<em>'
    naming = f"""static void name_of(int move, Text name) {{
        snprintf(name, sizeof(Text), move ? "%d" : {json.dumps(word)}, move);
    }}"""
    edits = table, f"{naming}\n{table} .move_name = name_of,", '"pig"', json.dumps(word)
    model, game = model_of(edited_pig(*edits) + "(goal=6,seats=3)")
    tictac.export(model, "site", word, format="web", game=game)
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))

    def play_a_game():
        while not page.locator("#review:not([hidden])").count():
            roll = page.get_by_role("button", name=word, exact=True, disabled=False)
            expect(page.locator("#review:not([hidden])").or_(roll).first).to_be_visible()
            page.evaluate("(buttons) => buttons[0]?.click()", roll.element_handles())
        assert game.parse(" ".join(moves_of(page))).outcome
        assert page.locator("em").count() == 0

    with static_server(tmp_path) as address:
        page.goto(f"{address}site/")
        play_a_game()
        page.evaluate("navigator.serviceWorker.ready")
    assert all(url.startswith(f"{address}site") for url in requests)
    page.goto("about:blank")
    page.goto(f"{address}site/")
    play_a_game()
