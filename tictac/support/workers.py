"""An object that lives in a child process, which ends when its parent does, however that ends.

`multiprocessing` will not do here: it imports the caller's main script again, and it cannot give
the child an environment of its own.
"""

import _thread
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from importlib import import_module
from typing import Any

import psutil

from tictac.support.chatter import LOG_LEVEL, ONLY_FATAL
from tictac.support.errors import RunError, TictacError, summary

_GRACE_SECONDS = 3


class WorkerDied(RunError):
    """A worker's process ended in the middle of its work."""


def shielded_from_ctrl_c() -> dict[str, Any]:
    """The options of `Popen` that leave Ctrl-C to the parent, which decides what to do.

    The child stays in our session, since Linux weighs priorities only within one.
    """
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"process_group": 0}


def take_stdin() -> int:
    """Moves standard input to a new descriptor, which it returns, and leaves an empty one.

    On Windows a library such as NumPy cannot load while a thread waits on standard input.
    Anywhere, other code that read from it would take away what was meant for us.
    """
    descriptor = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return descriptor


class Worker:
    """Builds `module:Class` from `arguments` in a child process, and calls its methods."""

    def __init__(
        self,
        factory: str,
        *arguments: Any,
        env: Mapping[str, str] | None = None,
        gives_way: bool = False,
    ) -> None:
        paths = os.pathsep.join(path or os.getcwd() for path in sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": paths, **(env or {})},
            **shielded_from_ctrl_c(),
        )
        if gives_way:
            with suppress(psutil.Error):
                lower = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10
                psutil.Process(self.process.pid).nice(lower)
        self._send(factory, arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        """Runs one method in the child. A failure there is a `TictacError` here."""
        assert self.process.stdout
        self._send(method, arguments)
        try:
            reply = pickle.load(self.process.stdout)
        except (EOFError, ValueError, pickle.UnpicklingError):
            raise WorkerDied(f"a worker process died (status {self.process.wait()}).") from None
        if isinstance(reply, TictacError):
            raise reply
        return reply

    def close(self) -> None:
        """Ends the child, even in the middle of a call."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(_GRACE_SECONDS + 1)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()

    def _send(self, name: str, arguments: tuple[Any, ...]) -> None:
        assert self.process.stdin
        # Pickled twice, so that the child's listener only ever reads bytes, and imports nothing.
        request = pickle.dumps((name, arguments))
        with suppress(OSError, ValueError):  # reading the reply will report a child that is gone
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()


def _serve() -> None:
    """The child's side."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: None)  # a service manager signals every process
    os.environ.setdefault(LOG_LEVEL, ONLY_FATAL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the object prints must not mix with the replies
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=(take_stdin(), requests), daemon=True).start()
    calls = map(pickle.loads, iter(requests.get, b""))
    try:
        factory, arguments = next(calls)
        module, name = factory.split(":")
        with closing(getattr(import_module(module), name)(*arguments)) as served:
            for method, arguments in calls:
                replies.write(pickle.dumps(getattr(served, method)(*arguments)))
                replies.flush()
    except TictacError as error:
        replies.write(pickle.dumps(error))
    except Exception as error:
        replies.write(pickle.dumps(RunError(f"a worker process failed: {summary(error)}.")))
    replies.flush()


def _listen(descriptor: int, requests: queue.Queue[bytes]) -> None:
    """Passes requests on until the pipe closes, and then winds the process up."""
    with suppress(EOFError, pickle.UnpicklingError), os.fdopen(descriptor, "rb") as pipe:
        while True:
            requests.put(pickle.load(pipe))
    _thread.interrupt_main()
    requests.put(b"")
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
    os._exit(0)
