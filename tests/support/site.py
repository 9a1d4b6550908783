"""An exported site: in Node, and on a plain static server."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest


def in_node(site, code, given=None):
    """What the body of an async function returns. It has `bot`, `given` and `failure`."""
    if not shutil.which("node"):
        pytest.skip("Node is not on PATH")
    program = f"""
        import {{ json }} from "node:stream/consumers";
        import {{ load }} from "./tictac.js";
        const [bot, given] = [await load(), await json(process.stdin)];
        const failure = (promise) => promise.then(() => null, (error) => error.message);
        console.log(JSON.stringify(await (async () => {{ {code} }})()));
    """
    command = ["node", "--input-type=module", "--eval", program]
    done = subprocess.run(
        command, cwd=site, input=json.dumps(given), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Host(SimpleHTTPRequestHandler):
    """Serves a folder as `python -m http.server` does, but for the requests that `quirk` takes.

    That is given the handler, and returns whether it has answered.
    """

    def __init__(self, *arguments, quirk, headers, **options):
        self.quirk, self.added_headers = quirk, headers
        super().__init__(*arguments, **options)

    def do_GET(self):
        with suppress(ConnectionError):
            if not self.quirk(self):
                super().do_GET()

    def end_headers(self):
        for header in self.added_headers.items():
            self.send_header(*header)
        super().end_headers()

    def answer(self, status, **headers):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        return True

    def hang(self):
        """Says nothing until the browser gives up."""
        self.rfile.read()
        return True

    def log_message(self, *_):
        pass


@contextmanager
def static_server(folder, quirk=lambda host: False, headers=None):
    """Yields the address of a `Host`."""
    handler = partial(Host, directory=folder, quirk=quirk, headers=headers or {})
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
