"""Another program, spoken to in lines, with a time limit on every answer."""

import os
import queue
import shlex
import shutil
import signal
import subprocess
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import psutil

from tictac.agents.secrets import Complaint
from tictac.agents.spec import shown
from tictac.support.errors import AgentError, first_line, quoted
from tictac.support.workers import shielded_from_ctrl_c

_MAX_LINE = 64 * 1024
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1


def split_command(command: str) -> list[str]:
    """A command as a program and its arguments. No shell is involved."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise AgentError(f"cannot read the command {_quoted(command)}: {error}.") from None
    if not words:
        raise AgentError("a command must follow the colon.")
    words[0] = os.path.expanduser(words[0])
    if shutil.which(words[0]) is None:
        raise AgentError(f"cannot start {_quoted(words[0])}: there is no such program.")
    return words


def _quoted(command: str) -> str:
    return quoted(shown(f"run:{command}").removeprefix("run:"))


class Program:
    """A running program. Closing it, or dropping it, ends it and all that it started.

    It is first sent its `farewell`, if it has one, and given a second to end by itself.
    """

    def __init__(self, name: str, command: list[str], farewell: str | None = None) -> None:
        self._name, self._command = name, shlex.join(command)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                **shielded_from_ctrl_c(),
            )
        except (OSError, ValueError) as error:
            raise AgentError(f"cannot start {name}: {first_line(error)}.") from None
        # Threads do the pipe work, since a program that hangs can block either direction.
        self._inbox: queue.Queue[str | None] = queue.Queue(maxsize=256)
        self._outbox: queue.Queue[str | None] = queue.Queue()
        self._last_complaint: deque[bytes] = deque(maxlen=1)
        closed = threading.Event()
        _start(_read, self._process.stdout, self._inbox, closed)
        _start(_write, self._process.stdin, self._outbox)
        self._overhearing = _start(_overhear, self._process.stderr, self._last_complaint)
        self.close = weakref.finalize(
            self, _end, self._process, self._outbox, closed, farewell, os.getpid()
        )

    def kill(self) -> None:
        """Like `close`, but without a farewell, for a program that has failed."""
        if self.close.alive:
            _kill(self._process, _descendants(self._process))
            self.close()

    def send(self, *lines: str) -> None:
        """Writes lines to the program."""
        self._outbox.put("".join(f"{line}\n" for line in lines))

    def receive(self, seconds: float, first_word: str | None = None) -> list[str]:
        """The words of the next line that is not blank, or of the next with this first word."""
        if words := self.listen(seconds, first_word):
            return words
        raise AgentError(f"{self._name} did not answer within {seconds:g} s.")

    def listen(self, seconds: float, first_word: str | None = None) -> list[str] | None:
        """Like `receive`, but None if no such line comes in time."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            try:
                line = self._inbox.get(timeout=min(left, _POLL_SECONDS))
            except queue.Empty:
                continue
            if line is None:
                raise self._ended()
            words = line.split()
            if words and first_word in (None, words[0]):
                return words
        return None

    def _ended(self) -> AgentError:
        """The error for a program that has ended, with the last line of its stderr."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._overhearing.join(_GRACE_SECONDS)
        said = b"".join(self._last_complaint).decode(errors="replace")
        gist = f"{self._name} ended (exit status {self._process.returncode})"
        return Complaint(gist, said, self._command)


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _read(pipe: IO[bytes], inbox: queue.Queue[str | None], closed: threading.Event) -> None:
    with pipe:
        while True:
            line = pipe.readline(_MAX_LINE).decode(errors="replace") or None
            while not closed.is_set():
                with suppress(queue.Full):
                    inbox.put(line, timeout=_POLL_SECONDS)
                    break
            if line is None:
                return


def _overhear(pipe: IO[bytes], last_line: deque[bytes]) -> None:
    with pipe:
        while line := pipe.readline(_MAX_LINE):
            if line.strip():
                last_line.append(line)


def _write(pipe: IO[bytes], outbox: queue.Queue[str | None]) -> None:
    with suppress(OSError), pipe:
        for text in iter(outbox.get, None):
            pipe.write(text.encode())
            pipe.flush()


def _end(
    process: subprocess.Popen[bytes],
    outbox: queue.Queue[str | None],
    closed: threading.Event,
    farewell: str | None,
    owner: int,
) -> None:
    if os.getpid() != owner:  # a forked child must leave its parent's program alone
        return
    closed.set()
    descendants = _descendants(process)
    try:
        if farewell:
            outbox.put(f"{farewell}\n")
        outbox.put(None)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS if farewell else 0)
    finally:
        _kill(process, descendants)


def _descendants(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    with suppress(psutil.Error):
        if process.poll() is None:
            return psutil.Process(process.pid).children(recursive=True)
    return []


def _kill(process: subprocess.Popen[bytes], descendants: list[psutil.Process]) -> None:
    for child in descendants:
        with suppress(psutil.Error):
            child.kill()
    if hasattr(os, "killpg"):  # reaches the children of a program that has already ended
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
