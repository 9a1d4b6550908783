"""Actors on a Ray cluster that the user has started."""

import logging
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tictac.learners.td.settings import TD
from tictac.support.errors import RunError, SettingError, TictacError, first_line, quoted, summary
from tictac.support.workers import WorkerDied

_CONNECT_SECONDS = 5


class _RemoteActor:
    """A worker for a `Pool`."""

    def __init__(self, ray: Any, actor: Any, closed: threading.Event) -> None:
        self._ray, self._actor, self._closed = ray, actor, closed

    def close(self) -> None:
        """Leaving the cluster ends it."""

    def call(self, method: str, *arguments: Any) -> Any:
        errors = self._ray.exceptions
        result = None if self._closed.is_set() else getattr(self._actor, method).remote(*arguments)
        while not self._closed.is_set():
            try:
                return self._ray.get(result, timeout=0.2)
            except errors.GetTimeoutError:
                continue
            except errors.RayTaskError as error:
                if isinstance(error.cause, TictacError):
                    raise error.cause from None
                raise RunError(f"a worker crashed: {summary(error.cause)}.") from None
            except errors.RayError:
                raise WorkerDied("a machine of the cluster is gone.") from None
        raise RunError("the run has ended.")


@contextmanager
def remote_actors(settings: TD, kind: type, arguments: tuple[Any, ...]) -> Iterator[list[Any]]:
    """Joins the cluster, and yields `workers` actors; by default, one for each free CPU."""
    ray = _join(str(settings.ray))
    closed = threading.Event()
    try:
        free = int(ray.available_resources().get("CPU", 0))
        count = free if settings.workers is None else settings.workers
        if not 0 < count <= free:
            raise SettingError(f"cannot start {count} workers: the cluster has {free} free CPUs.")
        actor = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(kind)
        yield [_RemoteActor(ray, actor.remote(*arguments), closed) for _ in range(count)]
    finally:
        closed.set()
        time.sleep(0.5)  # a thread that called Ray after its shutdown would restart it
        ray.shutdown()


def _join(address: str) -> Any:
    """Connects to a running cluster. Ray is never allowed to start one of its own."""
    host, _, port = address.rpartition(":")
    if address != "auto" and not (host and port.isdecimal() and int(port) < 2**16):
        raise SettingError(
            f"ray takes HOST:PORT of a running cluster or auto, not {quoted(address)}."
        )
    try:
        import ray
    except ImportError:
        raise SettingError("ray needs the ray extra. Get it with `pip install ray`.") from None
    if ray.is_initialized():
        raise SettingError("this process has already joined Ray. Call ray.shutdown() first.")
    handler = signal.getsignal(signal.SIGTERM)
    try:
        if address != "auto":  # Ray would try again for minutes
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise RunError(f"cannot join the Ray cluster at {address}: {first_line(error)}.") from None
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)  # Ray has put its own in its place
    return ray
