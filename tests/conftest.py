import os
import signal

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
    """Spares a run the seconds of an export. It lists each network and card in place of that."""
    from tictac.learning import session

    exported = []
    monkeypatch.setattr(
        session, "publish", lambda base, game, network, card: exported.append((network, card))
    )
    return exported
