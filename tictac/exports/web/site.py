"""A static site: the page, the engine in WebAssembly, and a network or a table of scores."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tictac.core import scoring, solver
from tictac.core.enumeration import enumerate_from
from tictac.core.game import Game, Position
from tictac.engine import build, native
from tictac.engine.kernel import kernel_of
from tictac.exports.library import bot
from tictac.exports.source import Source
from tictac.exports.web import views

_SITE = Path(__file__).with_name("site")
_GAMES = build.PACKAGE / "games"
_TABLES = ("scores.json", "solved.json")
_DATA = ("weights.bin", *_TABLES)
"""A site has the network or the tables, and never both."""
_FOR_TOOLS = ("package.json", "tictac.d.ts")
"""No browser asks for these, and some hosts refuse to serve them."""
_SWAP_MARKS = str.maketrans("XO", "OX")


def make(source: Source) -> dict[str, bytes | None]:
    """The site's files, and `None` for those that only another model's site would have.

    Its own `server.js` takes the place of the page's.
    """
    game = source.game
    assert game.parts.script
    script, engine = game.parts.script
    files = {
        path.name: path.read_bytes()
        for each in (views.PAGE, _SITE)
        for path in sorted(each.iterdir())
    }
    for name in (script, "shared/marks.js"):
        files[f"games/{name}"] = (_GAMES / name).read_bytes()
    native.library(engine["kernel"])  # which brings the builds up to date
    data, own_facts = _network(source) if source.is_pattern else _tables(source)
    data["engine.wasm"] = (build.BUILT / f"{engine['kernel']}.wasm").read_bytes()
    data["model.json"] = _json({"name": source.name, **engine, **own_facts, **_facts(game)})
    opponent = {
        "name": source.name,
        "levels": True,
        "word": "up to expert",
        "about": "It thinks on your device.",
    }
    files |= data | {
        "assets.js": _assets(files["assets.js"], script, data),
        "menu.json": _json(views.menu({game: [opponent]})),
    }
    # The service worker is placed last, since its change tells a browser of the others.
    files["offline.js"] = _service_worker(files.pop("offline.js"), files)
    scripts = (path.relative_to(build.PACKAGE).as_posix() for path in _GAMES.glob("*/*.js"))
    return files | {name: None for name in (*_DATA, *scripts) if name not in files}


def _assets(template: bytes, script: str, names: Iterable[str]) -> bytes:
    lines = [
        f'export {{ default as Game }} from "./games/{script}";',
        "export const ADDRESSES = {",
        *(f'  "{name}": new URL("./{name}", import.meta.url),' for name in names),
        "};\n",
    ]
    return template[: template.index(b"export const")] + "\n".join(lines).encode()


def _service_worker(template: bytes, files: dict[str, bytes]) -> bytes:
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    filling = {"version": version, "files": [name for name in files if name not in _FOR_TOOLS]}
    return template.replace(b'{ version: "", files: [] }', _json(filling))


def _network(source: Source) -> tuple[dict[str, bytes], dict[str, Any]]:
    weights = kernel_of(source.game).flatten(source.weights).astype("<f4").tobytes()
    return {"weights.bin": weights}, {"tables": [], "hasValue": True}


def _tables(source: Source) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The model's scores for its moves, and the solver's for the page's hints and review."""
    positions = enumerate_from(source.game.start()).positions
    own = source.evaluator.scores(positions)
    solved = [
        {move: each.score for move, each in solver.solve_moves(position).items()}
        for position in positions
    ]
    files = dict(zip(_TABLES, (_table(positions, own), _table(positions, solved)), strict=True))
    return files, {"tables": _TABLES, "hasValue": source.output.has_value}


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
        "game": game.name,
        "names": notation.names,
        "grammar": notation.grammar,
        "xStarts": not game.parts.other_starts,
        "columns": guide.layout.shape[1],
        "groups": guide.layout.groups,
        "lines": guide.lines,
        "sentences": guide.sentences,
        "levels": bot.levels(game),
        "verdicts": scoring.VERDICTS,
        "reviewNodes": views.KERNEL_NODES,
    }


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
