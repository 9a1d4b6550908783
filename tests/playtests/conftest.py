import pytest


@pytest.fixture(autouse=True)
def few_random_games(monkeypatch):
    """These games are tiny, so a few random ones tell their size and their fingerprint."""
    monkeypatch.setattr("tictac.core.enumeration._SAMPLE", 50)
    monkeypatch.setattr("tictac.core.fingerprint._SECONDS", 0)
