"""A static site: the page, the engine in WebAssembly, and a network or a table of scores."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tictac.core import scoring, solver
from tictac.core.enumeration import enumerate_from
from tictac.core.game import Game, Position
from tictac.core.survey import scale_of
from tictac.engine import build, native
from tictac.engine.kernel import kernel_of
from tictac.exports.library import bot
from tictac.exports.source import Source
from tictac.exports.web import in_python, views

_SITE = Path(__file__).with_name("site")
_OWN = _SITE / "own"
_GAMES = build.PACKAGE / "games"
_TABLES = ("scores.json", "solved.json")
_DATA = ("weights.bin", "engine.wasm", *_TABLES, *in_python.FILES)
"""No site has them all."""
_FOR_TOOLS = ("package.json", "tictac.d.ts")
"""No browser asks for these, and some hosts refuse to serve them."""
_SWAP_MARKS = str.maketrans("XO", "OX")
_EFFORT_IN_C = {"reviewNodes": 20_000}
_EFFORT_IN_PYTHON = {"reviewNodes": 1000, "replyMs": 500}

Files = dict[str, bytes]


def objection(source: Source) -> str | None:
    """Why a model can have no site, if it cannot."""
    if not bot.is_in_python(source.game):
        return bot.objection(source)
    return bot.objection_to_network(source) or in_python.objection(source.game)


def make(source: Source) -> dict[str, bytes | None]:
    """The site's files, and `None` for those that only another model's site would have.

    Its own `server.js` takes the place of the page's.
    """
    game = source.game
    files = _scripts(views.PAGE) | _scripts(_SITE)
    scripts, data, facts = _built_in(source) if game.is_built_in else _own(source)
    scale = scale_of(game)
    facts |= {
        "name": source.name,
        "game": game.name,
        "hasValue": source.output.has_value,
        "verdicts": [(word, least * scale) for word, least in scoring.VERDICTS],
    }
    data["model.json"] = _json(facts)
    opponent = {
        "name": source.name,
        "levels": True,
        "word": "up to expert",
        "about": "It thinks on your device.",
    }
    if not game.is_built_in:
        del files["engine.js"]
    files |= scripts | data
    files["assets.js"] = _assets(files["assets.js"], game, data)
    files["menu.json"] = _json(views.menu({game: [opponent]}))
    # The service worker is placed last, since its change tells a browser of the others.
    files["offline.js"] = _service_worker(files.pop("offline.js"), files)
    games = (path.relative_to(build.PACKAGE).as_posix() for path in _GAMES.glob("*/*.js"))
    others = *_DATA, *games, *_scripts(_OWN, "own/"), "engine.js"
    return files | {name: None for name in others if name not in files}


def _built_in(source: Source) -> tuple[Files, Files, dict[str, Any]]:
    """The scripts, the data and the facts of a game that has a kernel."""
    assert source.game.parts.script
    script, engine = source.game.parts.script
    scripts = {
        f"games/{name}": (_GAMES / name).read_bytes() for name in (script, "shared/marks.js")
    }
    native.library(engine["kernel"])  # which brings the builds up to date
    data = _network(source) if source.is_pattern else _tables(source)
    data["engine.wasm"] = (build.BUILT / f"{engine['kernel']}.wasm").read_bytes()
    tables = [name for name in _TABLES if name in data]
    return scripts, data, {**engine, "tables": tables, **_facts(source.game)}


def _own(source: Source) -> tuple[Files, Files, dict[str, Any]]:
    """The same for a user's rules. The scripts in `own` stand in for those of the same names."""
    game, scripts = source.game, _scripts(_OWN, "own/")
    for name in ("answers.js", "player.js", "server.js"):
        scripts[name] = f'export * from "./own/{name}";\n'.encode()
    separator, letters = bot.separators(game)
    facts = {
        "players": game.players,
        "moveCount": game.move_count,
        "cellCount": game.guide.looks.cell_count,
        "hasReturns": game.has_returns,
        "separator": separator,
        "partingLetters": letters,
    }
    if not bot.is_in_python(game):
        return scripts, {"engine.wasm": bot.webassembly(source)}, facts | _EFFORT_IN_C
    scripts["own/bot.js"] = in_python.BOT.read_bytes()
    data = in_python.make(source)
    sizes = {name: len(contents) for name, contents in data.items()}
    return scripts, data, facts | _EFFORT_IN_PYTHON | {"sizes": sizes}


def _scripts(folder: Path, prefix: str = "") -> Files:
    paths = sorted(folder.iterdir())
    return {prefix + path.name: path.read_bytes() for path in paths if path.is_file()}


def _assets(template: bytes, game: Game, names: Iterable[str]) -> bytes:
    script = game.parts.script
    lines = [
        *([f'export {{ default as Game }} from "./games/{script[0]}";'] if script else []),
        "export const ADDRESSES = {",
        *(f'  "{name}": new URL("./{name}", import.meta.url),' for name in names),
        "};\n",
    ]
    return template[: template.index(b"export const")] + "\n".join(lines).encode()


def _service_worker(template: bytes, files: dict[str, bytes]) -> bytes:
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    filling = {"version": version, "files": [name for name in files if name not in _FOR_TOOLS]}
    return template.replace(b'{ version: "", files: [] }', _json(filling))


def _network(source: Source) -> Files:
    return {"weights.bin": kernel_of(source.game).flatten(source.weights).astype("<f4").tobytes()}


def _tables(source: Source) -> Files:
    """The model's scores for its moves, and the solver's for the page's hints and review."""
    positions = enumerate_from(source.game.start()).positions
    own = source.evaluator.scores(positions)
    solved = [
        {move: each.score for move, each in solver.solve_moves(position).items()}
        for position in positions
    ]
    return dict(zip(_TABLES, (_table(positions, own), _table(positions, solved)), strict=True))


def _table(positions: list[Position], scores: list[dict[int, float]]) -> bytes:
    """By the cells as the mover sees them, with its own marks as X."""
    keys = (
        each.cells if each.turn == "x" else each.cells.translate(_SWAP_MARKS) for each in positions
    )
    rows = ([round(score, 7) for score in row.values()] for row in scores)
    return _json(dict(zip(keys, rows, strict=True))).replace(b".0,", b",").replace(b".0]", b"]")


def _facts(game: Game) -> dict[str, Any]:
    """What the site's scripts would otherwise restate."""
    guide: Any = game.guide
    notation: Any = game.notation
    return {
        "names": notation.names,
        "grammar": notation.grammar,
        "xStarts": not game.parts.other_starts,
        "columns": guide.layout.shape[1],
        "groups": guide.layout.groups,
        "lines": guide.lines,
        "sentences": guide.sentences,
        "levels": bot.levels(game),
        "reviewNodes": views.KERNEL_NODES,
    }


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
