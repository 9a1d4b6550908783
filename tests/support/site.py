"""An exported site: in Node, and on a plain static server."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest


def in_node(site, code, given=None):
    """What the body of an async function returns. It has `bot`, `given` and `failure`."""
    if not shutil.which("node"):
        pytest.skip("Node is not on PATH")
    program = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ load }} from "./tictac.js";
        const [bot, given] = [await load(), JSON.parse(readFileSync(0))];
        const failure = (promise) => promise.then(() => null, (error) => error.message);
        console.log(JSON.stringify(await (async () => {{ {code} }})()));
    """
    command = ["node", "--input-type=module", "--eval", program]
    done = subprocess.run(
        command, cwd=site, input=json.dumps(given), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def static_server(folder):
    """Serves a folder as `python -m http.server` does, and yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
