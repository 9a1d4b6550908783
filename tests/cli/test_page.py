"""The page, in Chromium."""

from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, click_a_move, moves_of, page, web_server  # noqa: F401
from tests.support.common import UT3_COUNT

MIDDLE = ["e5", "d4", "b2", "e4"]


@pytest.fixture(scope="module")
def url():
    with web_server("ut3-td,nodes=5000", "minimax", "random") as address:
        yield address


@pytest.mark.slow
def test_two_tabs_play_whole_games_at_once(url, page):  # noqa: F811
    other = page.context.new_page()
    page.goto(f"{url}#game=ut3&level=5")
    other.goto(url)
    other.select_option("[name=game]", "ttt")
    other.check("[name=level][value='5']")
    other.check("[name=side][value=o]")
    other.wait_for_selector(".cell[data-mark=x]")
    while sum(map(click_a_move, (page, other))):
        pass
    assert tictac.game("ut3").parse(" ".join(moves_of(page))).outcome == "o"
    assert tictac.game("ttt").parse(" ".join(moves_of(other))).outcome in ("x", "draw")
    expect(page.locator("#status")).to_have_text("You lose")


def test_a_link_restores_a_game_and_the_review_marks_its_blunder(url, page):  # noqa: F811
    page.goto(f"{url}#game=ttt&opponent=minimax&side=o&moves=a1+b2+c3+c1+a3+a2+b3")
    expect(page.locator("#moves .blunder")).to_have_text("4c1??")
    expect(page.locator("#plot .blunder")).to_have_count(1)
    page.click("#moves .blunder")
    expect(page.locator("#comment")).to_contain_text("O played c1 (−1.00): blunder")
    page.click("#back")
    expect(page.locator(".cell[data-mark]")).to_have_count(3)


def test_keyboard_hint_scores_and_undo(url, page):  # noqa: F811
    page.goto(f"{url}#game=ttt&opponent=minimax&level=5")
    page.wait_for_selector(".cell.legal").focus()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#moves button")).to_have_count(2)
    assert moves_of(page)[0] == "b2"
    assert "moves=b2+" in page.url
    page.click("#hint")
    page.keyboard.press("s")
    expect(page.locator(".hinted")).to_have_count(1)
    expect(page.locator(".scored")).to_have_count(7)
    page.click("#undo")
    expect(page.locator(".cell[data-mark]")).to_have_count(0)


def open_game(tab, url, moves=MIDDLE, setup="game=ut3"):
    tab.goto(f"{url}#{setup}&moves={'+'.join(moves)}")
    expect(tab.locator("#moves button")).to_have_count(len(moves))
    expect(tab.locator("#moves button span")).to_contain_text(moves)
    tab.wait_for_selector(".cell.legal, #review:not([hidden])")


def expect_moves(tab, moves):
    expect(tab.locator("#moves button span")).to_have_text(moves)


def press_in(selector, key):
    return lambda tab: tab.locator(selector).press(key)


@pytest.mark.parametrize(
    "leave",
    [
        pytest.param(lambda tab: tab.keyboard.press("N"), id="caps lock"),
        pytest.param(press_in("[name=game]", "ArrowDown"), id="arrow on game"),
        pytest.param(lambda tab: tab.keyboard.press("n"), id="n", marks=pytest.mark.slow),
        pytest.param(lambda tab: tab.click("#new"), id="button", marks=pytest.mark.slow),
        pytest.param(
            lambda tab: tab.check("[name=side][value=o]"), id="side", marks=pytest.mark.slow
        ),
        pytest.param(
            press_in("[name=side][value=x]", "ArrowRight"),
            id="arrow on side",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_game_that_is_left_can_be_had_back(url, page, leave):  # noqa: F811
    open_game(page, url)
    for come_back in (page.go_back, page.locator("#restore").click):
        leave(page)
        expect(page.locator("#restore")).to_be_visible()
        expect(page.locator("#games a")).to_have_count(1)
        come_back()
        expect_moves(page, MIDDLE)
        page.locator(".cell.legal").first.focus()


def test_every_undo_can_be_redone(url, page):  # noqa: F811
    open_game(page, url)
    for _ in range(5):  # as when the key is held
        page.keyboard.down("u")
    expect_moves(page, MIDDLE[:2])
    page.keyboard.up("u")
    page.keyboard.press("u")
    expect_moves(page, [])
    page.reload()
    page.click("#redo")
    expect_moves(page, MIDDLE[:2])
    page.keyboard.press("r")
    expect_moves(page, MIDDLE)


def test_a_game_outlasts_the_server(page):  # noqa: F811
    with web_server("minimax") as address:
        open_game(page, address, ["b2", "a1"], "game=ttt")
    page.click(".legal[data-square=c3]")
    expect(page.locator("#error")).to_contain_text("does not answer")
    expect_moves(page, ["b2", "a1"])
    with web_server("minimax", port=urlsplit(address).port):
        page.click("#retry")
        expect(page.locator("#moves button")).to_have_count(4)
        assert moves_of(page)[:3] == ["b2", "a1", "c3"]


def test_the_board_says_why(url, page):  # noqa: F811
    open_game(page, url, ["e5", "d4"])
    expect(page.locator("#caption")).to_have_text(
        "O took the top-left cell, so you play in the top-left board."
    )
    page.hover("[data-square=c1]")
    expect(page.locator("#preview")).to_have_text("c1 sends O to the top-right board.")
    expect(page.locator(".target [data-square=i1]")).to_have_count(1)
    page.click("[data-square=i9]", force=True)
    expect(page.locator("#caption")).to_contain_text("must play in the top-left board")


def test_both_players_marks_can_be_seen(url, page):  # noqa: F811
    open_game(page, url, ["e5", "d4"])
    for style in ("backgroundColor", "maskImage"):
        looks = f"all => all.map(piece => getComputedStyle(piece, '::after').{style})"
        assert len(set(page.locator("#board .cell .piece").evaluate_all(looks))) == 2


def test_the_end_is_explained(url, page):  # noqa: F811
    *_, lined, counted = (lesson.example.split() for lesson in UT3_COUNT.guide.lessons)
    open_game(page, url, lined)
    expect(page.locator("#board .winning-line")).to_have_count(1)
    expect(page.locator("#caption")).to_have_text("You won three boards in a row.")
    open_game(page, url, counted, "game=ut3-count")
    expect(page.locator("#tally")).to_contain_text("Boards: X")
    expect(page.locator("#caption")).to_contain_text("won more boards")
    expect(page.locator("#board .drawn").first).to_be_visible()


def test_one_click_leads_to_the_losing_move_and_play_goes_on_from_there(url, page):  # noqa: F811
    lost = ["a1", "b2", "c3", "c1", "a3", "a2", "b3"]
    open_game(page, url, lost, "game=ttt&opponent=minimax&side=o")
    page.click("#lesson")
    expect(page.locator(".fault")).to_have_attribute("data-square", "c1")
    expect(page.locator("#latest")).to_be_visible()
    page.click(".hinted.legal")
    expect(page.locator("#moves button")).to_have_count(5)
    page.go_back()
    expect(page.locator("#moves button")).to_have_count(len(lost))


def test_a_whole_game_by_keyboard_alone(url, page):  # noqa: F811
    page.goto(f"{url}#game=ttt&opponent=minimax&level=5")
    page.wait_for_selector(".cell.legal")
    while not page.locator(".cell:focus").count():
        page.keyboard.press("Tab")
    while not page.wait_for_selector(".legal:focus, #review:not([hidden])").get_attribute("id"):
        page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("You lose")


@pytest.mark.parametrize(("width", "height"), [(375, 667), (667, 375)])
def test_a_whole_game_by_touch_on_a_board_that_fits_and_holds_still(url, browser, width, height):  # noqa: F811
    with browser.new_context(
        viewport={"width": width, "height": height}, has_touch=True
    ) as context:
        phone = context.new_page()
        phone.goto(f"{url}#game=ttt&opponent=minimax&level=5")
        phone.wait_for_selector(".cell.legal")
        box = phone.locator("#board").bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width
        assert 0 <= box["y"] < box["y"] + box["height"] <= height
        expect(phone.locator("#how")).to_be_in_viewport()
        phone.tap("[data-square=a1]")
        phone.touchscreen.tap(box["x"] + box["width"] - 30, box["y"] + 30)  # too soon to be meant
        expect(phone.locator(".cell.legal")).to_have_count(7)
        while not phone.wait_for_selector(".legal, #review:not([hidden])").get_attribute("id"):
            phone.locator(".legal").first.tap()
        expect(phone.locator("#status")).to_have_text("You lose")
        assert phone.locator("#board").bounding_box() == box
        assert phone.evaluate("document.body.scrollWidth") == width


def test_text_from_a_link_stays_text(url, page):  # noqa: F811
    markup = quote("<em>hi</em>")
    page.goto(f"{url}#game={markup}&opponent={markup}&moves={markup}")
    expect(page.locator("#error")).to_contain_text("<em>hi</em>")
    expect(page.locator(".cell.legal")).to_have_count(81)
    assert page.locator("em").count() == 0


def test_a_review_by_mcts_says_only_what_chance_cannot_change(page):  # noqa: F811
    with web_server("mcts,sims=10", "--game", "lines,rows=3,columns=3,k=3") as address:
        page.goto(f"{address}#side=o&moves=a1+b2+c3+c1+a3+a2+b3")
        page.click("#lesson")
        expect(page.locator(".fault")).to_have_attribute("data-square", "c1")
        expect(page.locator("#moves :is(.blunder, .mistake, .inaccuracy)")).to_have_text("4c1??")
        page.click("#moves button[data-ply='2']")
        expect(page.locator("#comment")).to_have_text("")


LOST = ["a1", "b2", "c3", "c1", "a3", "a2", "b3"]
AS_O = "game=ttt&opponent=minimax&level=5&side=o"


def test_earlier_games_keep_who_was_played_and_can_be_told_apart(url, page):  # noqa: F811
    open_game(page, url, LOST, AS_O)
    page.click("#back")
    page.select_option("[name=opponent]", "random")
    expect(page.locator("#status")).to_have_text("Move 6 of 7")
    page.click("#new")
    expect(page.locator("#players")).to_contain_text("random")
    expect(page.locator("#games a")).to_contain_text(["with minimax at level 5"])
    for moves in (["b2", "a1"], ["c3", "a1"], []):
        open_game(page, url, moves, "game=ttt&opponent=minimax")
    assert len(set(page.locator("#games a").all_inner_texts())) == 3
    expect(page).to_have_title("Tic-tac-toe · tictac")


def test_back_to_the_last_game_is_never_an_older_one(url, page):  # noqa: F811
    for moves in (["b2", "a1"], ["c3", "a1"]):
        open_game(page, url, moves, "game=ttt")
        page.click("#new")
    page.click("#restore")
    expect_moves(page, ["c3", "a1"])
    expect(page.locator("#restore")).to_be_hidden()


@pytest.mark.parametrize(("button", "key"), [("redo", "Enter"), ("new", "Space")])
def test_a_key_that_is_pressed_twice_plays_no_move(url, page, button, key):  # noqa: F811
    open_game(page, url, LOST[:3], AS_O)
    page.click("#undo")
    page.focus(f"#{button}")
    for _ in range(2):
        page.keyboard.press(key)
        expect(page.locator("#moves button")).to_have_count(3 if button == "redo" else 1)
        page.wait_for_selector(".cell.legal")
        expect(page.locator(f"#{button}")).to_be_focused()


def test_a_double_tap_does_not_press_the_button_that_takes_its_place(url, page):  # noqa: F811
    open_game(page, url, LOST, AS_O)
    page.click("#back")
    page.dblclick("#latest")
    expect(page.locator("#review-progress")).to_have_text("")
    expect(page.locator("#status")).to_have_text("You lose")


def test_the_review_speaks_for_each_player_and_knows_a_lost_game(url, page):  # noqa: F811
    open_game(page, url, LOST, AS_O)
    page.click("#heat")
    page.reload()
    expect(page.locator("#heat")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".prospect")).to_have_text(["X +1.00", "O −1.00"])
    page.click("#back")
    expect(page.locator("#comment")).to_contain_text("in a game that was already lost")
    page.click("#latest")
    page.click("#lesson")
    expect(page.locator("#caption")).to_contain_text("You played c1 here, which lost the game.")


@pytest.mark.parametrize(
    ("slip", "verdict", "words"),
    [(0.08, None, "No single move is to blame"), (0.15, "inaccuracy", "only a slip")],
)
def test_a_game_that_was_lost_slowly_is_not_blamed_on_one_move(url, page, slip, verdict, words):  # noqa: F811
    def analyse(route):
        ply = len(route.request.post_data_json["moves"])
        judged = {"score": -0.1 * ply - slip, "cost": slip, "verdict": verdict}
        route.fulfill(json={"best": "b1", "value": -0.1 * ply, "moves": {LOST[ply]: judged}})

    page.route("**/api/analysis", analyse)
    open_game(page, url, LOST, AS_O)
    page.click("#lesson")
    expect(page.locator("#caption")).to_contain_text(words)


def test_a_silent_server_is_reported_where_a_phone_shows_it(url, page):  # noqa: F811
    page.set_viewport_size({"width": 375, "height": 667})
    page.clock.install()
    open_game(page, url)
    for part in ("[name=game]", "#status", "#caption", "#board", "#new"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.route("**/api/game", lambda route: None)
    with page.expect_request("**/api/game"):
        page.check("[name=side][value=o]")
    page.clock.fast_forward("00:30")
    expect(page.locator("#error")).to_contain_text("has not answered")
    assert page.evaluate("scrollY") > 0
    expect(page.locator("#error")).to_be_in_viewport(ratio=1)
