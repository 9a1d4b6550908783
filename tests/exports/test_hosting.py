"""The site on hosts and in browsers that let it down. It plays, or it says why not."""

# ruff: noqa: F811
import platform
import shutil

import pytest
from playwright.sync_api import expect

import tictac
from tests.support.browser import browser, launch, page  # noqa: F401
from tests.support.site import static_server


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A host's folder, with the sites `engine/` and `table/`."""
    folder = tmp_path_factory.mktemp("host")
    tictac.export("ut3-td", folder / "engine", format="web")
    tictac.export("ttt-dqn", folder / "table", format="web")
    return folder


def assert_it_plays(tab):
    """The opponent has the first move, so a cell is on offer only once its model has answered."""
    expect(tab.locator("#moves button")).to_have_count(1)
    expect(tab.locator(".cell.legal").first).to_be_visible()
    expect(tab.locator("#error")).to_be_hidden()


def assert_it_says(tab, cause):
    expect(tab.locator(".status")).to_contain_text(cause, use_inner_text=True)
    expect(tab.locator("#status")).not_to_have_text("Loading…")


@pytest.mark.parametrize(
    ("site", "name", "cause"),
    [
        ("engine", "games/ultimate/game.js", "the page's scripts"),
        pytest.param("engine", "board.css", "board.css", marks=pytest.mark.slow),
        pytest.param("engine", "x.svg", "x.svg", marks=pytest.mark.slow),
        pytest.param(
            "engine", "model.json", "model.json: the host answers 503", marks=pytest.mark.slow
        ),
        ("table", "engine.wasm", "engine.wasm: the host answers 503"),
        pytest.param("engine", "worker.js", "worker.js", marks=pytest.mark.slow),
        ("engine", "weights.bin", "weights.bin: the host answers 503"),
        ("table", "scores.json", "scores.json: the host answers 503"),
    ],
)
def test_try_again_recovers_from_a_failed_download(root, page, site, name, cause):
    failing = {f"/{site}/{name}"}
    with static_server(root, lambda host: host.path in failing and host.answer(503)) as address:
        page.goto(f"{address}{site}/#side=o")
        assert_it_says(page, f"Cannot load {cause}")
        failing.clear()
        page.click("#retry")
        assert_it_plays(page)


@pytest.mark.parametrize("name", ["main.js", "menu.json"])
def test_a_download_that_stalls_is_given_up_on(root, page, name):
    failing = {f"/engine/{name}"}
    page.clock.install()
    with static_server(root, lambda host: host.path in failing and host.hang()) as address:
        with page.expect_request(f"**/{name}"):
            page.goto(f"{address}engine/#side=o", wait_until="commit")
        expect(page.locator("#status")).to_have_text("Loading…")
        page.clock.fast_forward("01:00")
        assert_it_says(page, "does not answer")
        failing.clear()
        page.click("#retry")
        assert_it_plays(page)


def test_it_plays_without_a_worker_that_never_arrives(root, page):
    page.clock.install()
    with static_server(root, lambda host: "worker.js" in host.path and host.hang()) as address:
        page.goto(f"{address}engine/#side=o")
        expect(page.locator(".cell")).to_have_count(81)
        page.clock.fast_forward("01:00")
        assert_it_plays(page)


def has_no_index(host):
    return host.path.endswith("/") and host.answer(404)


def has_clean_addresses(host):
    return host.path.endswith("/index.html") and host.answer(308, Location="./")


def is_well(host):
    return False


def is_unreachable(host):
    return True


@pytest.mark.parametrize(
    ("at_first", "first_path", "later", "later_path"),
    [
        pytest.param(is_well, "/", lambda host: host.hang(), "/", id="hangs"),
        pytest.param(
            is_well,
            "/",
            lambda host: host.answer(503),
            "/?from=mail",
            id="answers 503",
            marks=pytest.mark.slow,
        ),
        pytest.param(is_well, "/", has_no_index, "/", id="loses its index", marks=pytest.mark.slow),
        pytest.param(
            has_no_index,
            "/index.html",
            is_unreachable,
            "/",
            id="never had an index",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            has_clean_addresses,
            "/",
            is_unreachable,
            "/index.html",
            id="redirects",
            marks=pytest.mark.slow,
        ),
        pytest.param(is_well, "/", is_unreachable, "", id="no last slash"),
    ],
)
def test_after_one_visit_it_needs_no_host(root, page, at_first, first_path, later, later_path):
    quirks = [at_first]
    with static_server(root, lambda host: quirks[-1](host)) as address:
        page.goto(f"{address}engine{first_path}")
        page.wait_for_function("navigator.serviceWorker.controller")
        page.goto("about:blank")
        quirks.append(later)
        page.goto(f"{address}engine{later_path}#side=o")
        assert_it_plays(page)


def test_the_cache_never_lends_a_file_to_another_export(root, tmp_path, page):
    failing = set()
    shutil.copytree(root / "engine", tmp_path, dirs_exist_ok=True)
    with static_server(tmp_path, lambda host: host.path in failing and host.answer(503)) as address:
        page.goto(address)
        page.wait_for_function("navigator.serviceWorker.controller")
        page.goto("about:blank")
        tictac.export("ut3-count-td", tmp_path, format="web")
        failing.add("/weights.bin")
        page.goto(f"{address}#side=o")
        assert_it_says(page, "Cannot load weights.bin: the host answers 503.")


def test_the_cache_gives_way_to_another_site_at_its_address(root, tmp_path, page):
    shutil.copytree(root / "engine", tmp_path / "served")
    with static_server(tmp_path / "served") as address:
        page.goto(address)
        page.wait_for_function("navigator.serviceWorker.controller")
        shutil.rmtree(tmp_path / "served")
        (tmp_path / "served").mkdir()
        page.reload()
        expect(page.locator("h1")).to_contain_text("Directory listing")


def test_it_plays_where_the_host_leaves_the_last_slash_off(root, page):
    def serve_the_index(host):
        host.path = "/engine/" if host.path == "/engine" else host.path

    with static_server(root, serve_the_index) as address:
        page.goto(f"{address}engine#side=o")
        assert_it_plays(page)


@pytest.mark.parametrize("headers", [{}, {"X-Content-Type-Options": "nosniff"}])
def test_it_says_that_its_scripts_have_the_wrong_type(root, page, headers):
    def as_plain_text(host):
        host.extensions_map = {".js": "text/plain"}

    with static_server(root, as_plain_text, headers) as address:
        page.goto(f"{address}engine/")
        assert_it_says(page, "text/javascript")


def in_a_frame(root, page, address, sandbox):
    frame = f'<iframe sandbox="{sandbox}" src="engine/#side=o" width="900" height="700"></iframe>'
    (root / "frame.html").write_text(frame)
    page.goto(f"{address}frame.html")
    return page.frames[1]


@pytest.mark.parametrize("sandbox", ["", "allow-scripts"])
def test_it_says_what_a_sandboxed_frame_must_allow(root, page, sandbox):
    with static_server(root) as address:
        assert_it_says(in_a_frame(root, page, address, sandbox), "sandboxed frame")


def test_it_plays_in_a_sandboxed_frame_that_can_load_it(root, page):
    with static_server(root, headers={"Access-Control-Allow-Origin": "*"}) as address:
        frame = in_a_frame(root, page, address, "allow-scripts")
        assert_it_plays(frame)
        frame.click("#how")
        frame.click("#help button")
        expect(frame.locator("#help")).to_be_hidden()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only there can SIMD be turned off")
def test_it_says_that_the_browser_lacks_simd(root, browser):
    no_simd = "--js-flags=--no-enable-sse4-1"
    with launch(browser.browser_type, no_simd) as old, static_server(root) as address:
        page = old.new_page()
        page.goto(f"{address}engine/#side=o")
        assert_it_says(page, "needs WebAssembly with SIMD")


def test_it_plays_without_what_safari_16_lacks(root, page):
    page.add_init_script("delete Element.prototype.checkVisibility")
    with static_server(root) as address:
        page.goto(f"{address}engine/#side=o")
        assert_it_plays(page)


def test_it_says_that_the_browser_cannot_read_its_scripts(root, tmp_path, browser):
    shutil.copytree(root / "engine", tmp_path, dirs_exist_ok=True)
    (tmp_path / "board.js").write_text("syntax of the future")
    with static_server(tmp_path) as address, browser.new_page() as page:
        page.goto(address)
        assert_it_says(page, "This browser may be too old")


def test_opened_as_a_file_it_says_how_to_serve_it(root, page):
    page.goto((root / "engine" / "index.html").as_uri())
    assert_it_says(page, "http.server")
