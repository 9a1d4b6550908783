"""The texts of agents that are small programs, and a server that plays `ttt`."""

import json
import shlex
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tictac
from tests.support.common import ROOT, TTT


def bot(*arguments):
    return "codingame:" + shlex.join(
        [sys.executable, str(ROOT / "tests/support/bot.py"), *arguments]
    )


def engine(*arguments, before=()):
    return "ugi:" + shlex.join(
        [*before, sys.executable, str(ROOT / "tests/support/engine.py"), *arguments]
    )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        if not self.path.endswith("/minimax") or not self.server.version:
            return self._reply(404, {"error": "no such page"})
        status = {"version": self.server.version, "state": "AVAILABLE"}
        return self._reply(200, {"model_version_status": [status]})

    def do_POST(self):
        self.server.logins.append(self.headers["Authorization"])
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.refusal:
            return self._reply(*self.server.refusal)
        if request["signature_name"] == "about":
            return self._reply(200, {"predictions": [{"game": "ttt", "output": "q_values"}]})
        minimax = tictac.load("minimax")
        found = (minimax.analyze(TTT.parse(row["position"])) for row in request["instances"])
        rows = [{"move": f.move, "scores": [f.scores.get(m, -1) for m in range(9)]} for f in found]
        return self._reply(200, {"predictions": rows})

    def _reply(self, status, body, location=None):
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def minimax_server():
    """Yields a server with a `url` and the `logins` it has seen. Set its `refusal` or `version`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1/models/minimax"
        server.logins, server.refusal, server.version = [], None, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
