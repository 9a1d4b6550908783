"""The page's server. It keeps no games: every request brings its own list of moves."""

import ipaddress
import mimetypes
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException

import tictac
from tictac.agents.base import ScoringAgent
from tictac.agents.levels import LevelledAgent
from tictac.arena.review import ReviewedMove, judge, roll_values
from tictac.core.game import Game, Position
from tictac.core.scoring import TOP_LEVEL
from tictac.exports.web import views
from tictac.support import checks
from tictac_cli.web.introductions import introduce
from tictac_cli.web.roster import Roster

MAX_REQUEST_BYTES = 512 * 1024
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# The system's own table may be wrong, as Windows' registry often is, and a browser refuses a
# module or a style sheet of the wrong type.
_FILE_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(roster: Roster, host_names: Sequence[str] = ()) -> Flask:
    """The page and its routes. It answers to IP addresses, localhost and `host_names`."""
    for extension, file_type in _FILE_TYPES.items():
        mimetypes.add_type(file_type, extension)
    app = Flask(__name__, static_url_path="", static_folder=views.PAGE)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    names = {"localhost", *(name.lower() for name in host_names)}
    app.before_request(lambda: _refuse_strangers(names))

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.errorhandler(tictac.TictacError)
    def explain(error: tictac.TictacError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 400

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/menu")
    def menu() -> Response:
        opponents: dict[Game, list[dict[str, Any]]] = {each: [] for each in roster.games.values()}
        for entry in roster.opponents:
            about = {"name": entry.name, "levels": entry.has_levels, **introduce(entry)._asdict()}
            opponents[entry.game].append(about)
        return jsonify(views.menu(opponents))

    @app.post("/api/game")
    def game() -> Response:
        line, you = _positions(roster), _body().get("you")
        if you is not None:
            you = checks.whole_number("you", you, 0, len(line[0].game.players) - 1)
        first = checks.whole_number("first", _body().get("first", 0), 0, len(line))
        return jsonify(views.positions(line, you, first))

    @app.post("/api/move")
    def move() -> Response:
        position = _positions(roster)[-1]
        name, level = _body().get("opponent"), _body().get("level")
        entry = next(
            (e for e in roster.opponents if (e.name, e.game) == (name, position.game)), None
        )
        if entry is None:
            raise BadRequest("This server has no such opponent.")
        with roster.borrow(entry) as (agent, stop):
            if level is not None and isinstance(agent, ScoringAgent):
                agent = LevelledAgent(agent, checks.whole_number("level", level, 1, TOP_LEVEL))
            chosen = agent.move(position, stop=stop)
        return jsonify(position.move_name(chosen))

    @app.post("/api/analysis")
    def analysis() -> Response:
        position = _positions(roster)[-1]
        with roster.borrow(roster.analysts[position.game.name]) as (agent, stop):
            agent.new_game(0)  # so that a reload gives the same review
            if position.chances():
                luck = views.luck(position, roll_values(agent, position), not agent.is_repeatable)
                return jsonify(luck)
            found, costs = judge(agent, position, stop)
        verdicts = {move: ReviewedMove(found, move, costs).verdict for move in found.scores}
        return jsonify(views.analysis(found, verdicts, not agent.is_repeatable))

    return app


def _refuse_strangers(names: set[str]) -> None:
    """Refuses an unknown host name (DNS rebinding), and a request from another site (CSRF)."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
        if host not in names:
            ipaddress.ip_address(host)
    except ValueError:
        raise Forbidden(
            "Unknown host name. Start the server with --allow-host to use it."
        ) from None
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2] != request.host:
        raise Forbidden("Requests from other sites are refused.")


def _body() -> dict[str, Any]:
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise BadRequest("The request must be a JSON object.")
    return body


def _positions(roster: Roster) -> list[Position]:
    """The positions of the request's `game` and `moves`."""
    name, moves = _body().get("game"), _body().get("moves", [])
    if not isinstance(name, str) or name not in roster.games:  # a page must never name code to run
        raise BadRequest("This server has no such game.")
    if not isinstance(moves, list) or not all(isinstance(move, str) for move in moves):
        raise BadRequest("The moves must be a list of names.")
    return views.replay(roster.games[name], moves)
