"""The page in Chromium, with games of every kind."""

# ruff: noqa: F811
import random
import re
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, moves_of, page, server_of  # noqa: F401
from tests.support.common import BOXES, GAME_2048, MORRIS, NIM, PIG, ROOT
from tests.support.games import Race, variant
from tictac.arena import bounds


class Pawn(tictac.Rules):
    """A pawn steps to the last cell and becomes something, or waits in one of 300 ways."""

    name, move_count, players = "pawn", 302, ("hare", "tortoise")

    def start(self):
        return "h."

    def turn(self, state):
        return "hare"

    def legal_moves(self, state):
        return list(range(302))

    def play(self, state, move):
        return ".h"

    def outcome(self, state):
        return "hare" if state == ".h" else None

    def planes(self, state):
        return [state == ".h"]

    def move_name(self, move):
        return ("queen", "<i>rook</i>")[move] if move < 2 else f"wait{move}"

    def board(self, state):
        return [state]

    def move_cells(self, state, move):
        return (0, 1) if move < 2 else None


GAMES = {
    "hex": "openspiel:hex(board_size=3)",
    "breakthrough": "openspiel:breakthrough(rows=4,columns=3)",
    "pig": f"{PIG}(goal=10,seats=3)",
    "mancala": "openspiel:mancala",
    "othello": "openspiel:othello",
    "checkers": "openspiel:checkers",
    "boxes": "openspiel:dots_and_boxes",
    "own boxes": BOXES,
    "nim": NIM,
    "morris": MORRIS,
    "2048": GAME_2048,
    "othello in C": f"c:{ROOT}/examples/othello.c",
    "backgammon": f"c:{ROOT}/examples/backgammon.c",
    "pawn": Pawn(),
    "race": Race(),
    "odd dice": variant(Race, move_name=lambda _, move: ("roll", "go", "wait", "0", "12")[move]),
}
QUICK = {("hex", "keyboard"), ("breakthrough", "touch"), ("pig", "mouse")}
WITHOUT_PAUSES = """{
    const wait = setTimeout;
    setTimeout = (then, ms) => wait(then, ms < 1000 ? 0 : ms);
}"""
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}


@pytest.fixture(scope="module")
def visit():
    """Opens one of the games in a tab, and returns the library's `Game`."""

    @cache
    def serve(kind):
        game = tictac.game(GAMES[kind])
        return game, stack.enter_context(server_of(game, "mcts,sims=2"))

    def visit(tab, kind, moves=(), **setup):
        game, address = serve(kind)
        fields = {"dice": "seed", **setup, "moves": " ".join(moves)}
        tab.goto(f"{address}#{urlencode(fields, doseq=True)}")
        tab.wait_for_selector(".legal")
        return game

    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setattr(bounds, "_MOST_REPLIES", 0)
        yield visit


def by_keyboard(tab, target):
    """Tab reaches the board and the buttons, and a square bracket the next legal cell."""
    is_cell = target.get_attribute("data-cell") is not None
    for _ in range(200):
        if target.evaluate("target => target === document.activeElement"):
            return tab.keyboard.press("Enter")
        tab.keyboard.press("]" if is_cell and tab.locator("#table :focus").count() else "Tab")
    raise AssertionError("the keyboard cannot reach a legal move")


PRESSES = {
    "mouse": lambda tab, target: target.click(),
    "touch": lambda tab, target: target.tap(),
    "keyboard": by_keyboard,
}


@pytest.mark.parametrize(
    ("kind", "hand"),
    [
        pytest.param(kind, hand, marks=[] if (kind, hand) in QUICK else pytest.mark.slow)
        for kind in GAMES
        for hand in PRESSES
        if kind != "odd dice"
    ],
)
def test_a_whole_game(visit, browser, kind, hand):
    rng, errors, chosen = random.Random(0), [], {}
    with browser.new_context(
        reduced_motion="reduce", **PHONE if hand == "touch" else {}
    ) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.add_init_script(WITHOUT_PAUSES)
        tab.route("**/api/analysis", lambda route: route.fulfill(json={"moves": {}}))  # for speed
        game = visit(tab, kind)
        box = tab.locator("#table").bounding_box()
        while not tab.wait_for_selector(".legal, #review:visible").get_attribute("id"):
            legal = tab.locator(".legal")
            target = legal.nth(rng.randrange(min(legal.count(), 30))).element_handle()
            ply = tab.locator("#moves button").count()
            choice = target.evaluate("({ dataset }) => dataset.move ?? Number(dataset.cell)")
            chosen.setdefault(ply, []).append(choice)
            PRESSES[hand](tab, target)

        position = game.start()
        for ply, name in enumerate(moves_of(tab)):
            if position.seat == 0 and not position.chances():
                cells = position.move_cells(position.legal_move(name))
                assert set(chosen[ply]) <= {name, *cells}
            position = position.play(name)
        results = {game.players[0]: "You win!", "draw": "Draw"}
        result = results.get(position.outcome or "unfinished", "You lose")
        if len(game.players) == 1:
            result = f"Game over, with {position.returns[0]:,g}"
        assert position.outcome and not errors
        expect(tab.locator("#status")).to_have_text(result)
        expect(tab.get_by_role("log")).to_contain_text(moves_of(tab)[-1])
        if hand == "touch":
            assert tab.locator("#table").bounding_box() == box
            assert tab.evaluate("document.body.scrollWidth") == 375


def cell(tab, name):
    return tab.locator(f"[data-square='{name}']")


def expect_legal(tab, names):
    found = "all => all.map(({ dataset }) => dataset.square)"
    expect(tab.locator(".cell.legal")).to_have_count(len(names))
    assert sorted(tab.locator(".cell.legal").evaluate_all(found)) == sorted(names)


def test_a_piece_is_picked_taken_back_and_dragged(visit, page):
    visit(page, "checkers", side=["x", "o"])
    expect_legal(page, ["a3", "c3", "e3", "g3"])
    for take_back in (cell(page, "c3").click, lambda: page.keyboard.press("Backspace")):
        cell(page, "c3").click()
        expect_legal(page, ["b4", "d4"])
        take_back()
        expect_legal(page, ["a3", "c3", "e3", "g3"])
    cell(page, "h8").click(force=True)
    expect(page.locator("#caption")).to_contain_text("You cannot pick h8 now.")
    cell(page, "c3").drag_to(cell(page, "d4"), force=True)
    expect(page.locator("#status")).to_have_text("Black to move")
    expect(page.locator("#news")).to_have_text("White played c3d4.")
    expect(page.locator(".cell.last")).to_have_count(2)


@pytest.mark.slow
def test_a_finger_drags_a_piece_and_swipes_the_tiles(visit, browser):
    def slide(start, end):
        for kind, box in (("touchStart", start), ("touchMove", end), ("touchEnd", None)):
            points = [{"x": box["x"] + 15, "y": box["y"] + 15}] if box else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    with browser.new_context(**PHONE) as context:
        tab = context.new_page()
        screen = context.new_cdp_session(tab)
        visit(tab, "checkers", side=["x", "o"])
        slide(*(cell(tab, name).bounding_box() for name in ("c3", "d4")))
        expect(tab.locator("#moves button span")).to_have_text(["c3d4"])
        tab.goto("about:blank")
        visit(tab, "2048", ["2@a1", "2@b1"])
        slide(*(cell(tab, name).bounding_box() for name in ("a2", "d2")))
        expect(tab.locator("#players .returns")).to_have_text("4")
        tab.wait_for_selector(".legal")
        tab.keyboard.press("ArrowDown")
        expect(tab.locator("#moves button")).to_have_count(6)
        assert moves_of(tab)[2::2] == ["right", "down"]


def test_moves_with_the_same_cells_are_asked_about_and_hundreds_can_be_searched(visit, page):
    visit(page, "pawn")
    expect(page.locator("#players b")).to_have_text(["Hare", "Tortoise"])
    page.fill("#filter", "t29")
    expect(page.locator(".choice:visible")).to_have_count(11)
    page.locator(".cell").first.click()
    page.locator(".cell").last.click()
    expect(page.locator("#caption")).to_have_text("Which of these moves do you mean?")
    expect(page.locator(".choice:visible")).to_have_text(["queen", "<i>rook</i>"])
    page.locator(".choice").last.click()
    expect(page.locator("#moves button span")).to_have_text(["<i>rook</i>"])


@pytest.mark.parametrize("face", ["0", "12"])
def test_any_number_is_rolled_on_a_die(visit, page, face):
    visit(page, "odd dice", ["roll", face])
    expect(page.get_by_role("img", name=f"A die that shows {face}")).to_have_text(face)
    expect(page.locator("#news")).to_have_text(f"You rolled {face}.")


def test_a_race_has_buttons_shared_cells_and_a_sentence_for_each_turn(visit, page):
    visit(page, "race", ["roll", "2", "go", "roll", "1", "wait", "roll", "2", "go"])
    expect(page.locator(".choice.legal")).to_have_text(["roll"])
    expect(page.locator("#board .crowd .piece")).to_have_count(2)
    expect(page.get_by_label("row 1, column 3 Red and Green")).to_be_visible()
    expect(page.locator("#board .label")).to_have_count(0)
    news = "Blue rolled 1 and played wait. Green rolled 2 and played go."
    expect(page.locator("#news")).to_have_text(news)
    page.keyboard.press("s")
    page.locator(".legal.scored small").click(force=True)  # a score is part of its button
    expect(page.locator("#moves button")).to_have_count(11)


@pytest.mark.slow
def test_checkers_make_their_steps_in_any_order(visit, page):
    visit(page, "backgammon", ["6-2"], side=["x", "o"])
    expect(page.get_by_role("img", name="A die")).to_have_count(2)
    for name in ("13", "11"):
        cell(page, name).click()
    expect(cell(page, "13")).to_have_accessible_name("13 4 White picked")
    for name in ("24", "18"):
        cell(page, name).click()
    expect(page.locator("#moves button span").nth(1)).to_have_text("24/18 13/11")


def test_a_screen_reader_gets_each_cell_and_each_move(visit, page):
    visit(page, "morris", side=["white", "black"])
    for name in ("g7", "a1"):
        page.get_by_role("button", name=f"{name} empty", disabled=False).click()
    expect(page.get_by_role("log").locator("p")).to_have_text(
        ["White played g7.", "Black played a1."]
    )
    names = re.findall(r'button "(.*?)"', page.locator("#board").aria_snapshot())
    assert (len(names), names[:3], names[-3]) == (
        24,
        ["a7 empty", "d7 empty", "g7 White"],
        "a1 Black",
    )
    page.keyboard.press("ArrowUp")
    expect(cell(page, "a4")).to_be_focused()


def test_rolls_are_kept_and_buttons_keep_their_places(visit, page):
    visit(page, "pig", side=["red", "blue", "green"])
    places = [each.bounding_box() for each in page.locator(".choice").all()]
    rolls = set()
    for start_again in (lambda: page.click("#undo"), lambda: (page.click("#undo"), page.reload())):
        page.click(".legal[data-move=roll]")
        expect(page.locator("#moves button")).to_have_count(2)
        rolls.add(face := moves_of(page)[1])
        expect(page.get_by_role("img", name=f"A die that shows {face}")).to_be_visible()
        assert page.url.endswith(f"moves=roll+{face}")
        assert [each.bounding_box() for each in page.locator(".choice").all()] == places
        start_again()
    page.click(".legal[data-move=roll]")
    expect(page.locator("#moves button span")).to_have_text(["roll", *rolls])
    page.click("#new")
    expect(page).not_to_have_url(re.compile("dice=seed"))


def test_the_dice_are_fair(visit, page):
    visit(page, "pig")
    counts = page.evaluate("""async () => {
        const { nextRoll } = await import("./dice.js");
        const rolls = [0.5, 0.3, 0.2].map((chance, name) => ({ name, chance }));
        const [positions, counts] = [[], [0, 0, 0]];
        while (positions.push({ rolls, turn: 0 }) <= 3000) counts[nextRoll("seed", positions)]++;
        return counts;
    }""")
    assert counts == pytest.approx([1500, 900, 600], abs=90)


def test_the_review_sets_luck_apart_from_mistakes(page):
    with server_of(f"{PIG}(goal=6)", "minimax") as address:
        page.goto(f"{address}#moves=roll+1+roll+6")
        expect(page.locator("#moves .unlucky, #moves .lucky")).to_have_text(["21", "46"])
        expect(page.locator("#ledger th")).to_have_text(
            ["Player", "Mistakes", "Cost of moves", "Luck"]
        )
        expect(page.locator("#ledger td")).to_contain_text(
            ["Red", "0", "+0.00", "−", "Blue", "0", "+0.00", "+"]
        )


@pytest.mark.slow
def test_each_seat_is_a_person_or_a_bot(visit, page):
    visit(page, "pig")
    page.click("summary")
    page.select_option("[name=seat1]", "")
    page.select_option("[name=level2]", "4")
    page.reload()
    expect(page.locator("#players small")).to_have_text(["", "", "mcts · 4"])
    page.select_option("[name=seat1]", "mcts,sims=2")
    page.select_option("[name=seat0]", "mcts,sims=2")
    page.click("#pause")
    expect(page.locator("#status")).to_contain_text("Waiting for")
    page.evaluate(WITHOUT_PAUSES)
    page.click("#pause")
    expect(page.locator("#status")).to_have_text(re.compile("(Red|Blue|Green) wins"))
