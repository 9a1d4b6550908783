import os
import signal
import subprocess

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
for _name in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(_name, "1")

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

import tictac  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the tests of it and their children.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=["ttt", "ut3", "ut3-count"])
def game(request):
    return tictac.game(request.param)


@pytest.fixture
def without_export(monkeypatch):
    """Spares a run the seconds of an export and a plot, and lists each network and card."""
    from tictac.runs import session

    exported = []
    monkeypatch.setattr("tictac.runs.reports.draw_curves", lambda *_: None)
    monkeypatch.setattr(
        session, "publish", lambda base, game, network, card: exported.append((network, card))
    )
    return exported


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """Keeps the key of the records' fingerprints out of the user's home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


def pytest_addoption(parser):
    parser.addoption("--sanitize", help="Run the engine under this sanitizer of the system's cc.")


@pytest.fixture(scope="session", autouse=True)
def sanitized_engine(request, tmp_path_factory):
    """The address sanitizer also needs its library in LD_PRELOAD."""
    if sanitizer := request.config.getoption("--sanitize"):
        from tictac.engine import build, native

        libraries, flags = {}, [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "-O1"]
        for kernel, source in build.kernels().items():
            path = tmp_path_factory.mktemp("engine") / f"{kernel}.so"
            command = ["cc", "-shared", "-fPIC", "-march=native", *build.FLAGS, *flags]
            subprocess.run([*command, source, "-o", path], check=True)
            libraries[kernel] = native.open_library(path)
        native.library = libraries.__getitem__
