"""An agent's text is shown without its secrets, and its control characters stay text."""

import base64
import json

import pytest

import tictac
from tests.support.common import ROOT, TTT
from tests.support.players import engine, minimax_server
from tictac.agents.spec import shown
from tictac_cli.web.roster import Roster


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("http://me:secret@host/v1/models/m,level=2", "http://***@host/v1/models/m,level=2"),
        ("https://me:se/c r@t@host/v1/models/m", "https://***@host/v1/models/m"),
        ("http://host/v1/models/m?key=secret", "http://host/v1/models/m?***"),
        ("https://host/secret/v1/models/m", "https://host/***/v1/models/m"),
        ("ugi:./bot -psecret,ms=0.5,seed=1", "ugi:./bot ***,ms=0.5,seed=1"),
        ("ugi:./bot secret", "ugi:./bot ***"),
        ("ugi:KEY=secret ./bot", "ugi:***"),
        ("ugi:'./bot -psecret'", "ugi:***"),
        ("ugi:env KEY='two words' \"B=two words\" ./bot", "ugi:env ***"),
        ("ugi:./bot --password 'never closed", "ugi:./bot ***"),
        ("ugi:relay -u me:secret wss://me:secret@box", "ugi:relay ***"),
        (f"ugi:python -u {ROOT}/setup.py secret", f"ugi:python *** {ROOT}/setup.py ***"),
        ("codingame:./bot secret", "codingame:./bot ***"),
        ("uci:./bot secret", "uci:./bot ***"),
        ("./bot -psecret", "./bot ***"),
        ("bot\x1b[2J\n\x9b\u202e", r"bot\x1b[2J\n\x9b\u202e"),
    ],
)
def test_what_is_hidden(text, expected):
    assert shown(text) == shown(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "ugi:./bot,ms=5",
        "py:my bots/bot.py:move",
        "http://host:8501/v1/models/m/versions/2",
        "runs/lr=0.1/modèle,depth=2",
        r"C:\Users\me\my runs\td",
    ],
)
def test_what_is_not_hidden(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "ugi:KEY=hunter2 bot",
        "ugi:bot --token 'hunter2",
        "http://me:hunter2@127.0.0.1/models",
        "http://me:hunter2/x@127.0.0.1/v1/models/m",
        "http://127.0.0.1/v1/models/m?key=hunter2",
    ],
)
def test_a_text_that_is_refused_is_quoted_without_its_secret(text):
    with pytest.raises(tictac.TictacError, match=r"\*\*\*") as refusal:
        tictac.load(text)
    assert "hunter2" not in str(refusal.value)


def test_a_match_tells_why_an_engine_ended_and_none_of_its_secrets(tmp_path, caplog, capsys):
    text = engine("complain", "-phunter2", before=["env", "KEY=swordfish"])
    result = tictac.match(text, "minimax", 2, seed=0, record=tmp_path / "games", progress=True)
    record = (tmp_path / "games").read_text()
    assert "no licence for ***" in caplog.text
    assert "ended (exit status 1)" in record
    assert "licence" not in record  # what a program says may hold secrets that are in no command
    everything = f"{record} {result} {result!r} {caplog.text} {capsys.readouterr().err}"
    assert not any(part in everything for part in ("hunter2", "swordfish", "\x1b", "\\u001b"))


def test_a_secret_cannot_be_guessed_from_a_fingerprint_without_the_users_key(tmp_path, monkeypatch):
    def fingerprints(home):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / home))
        tictac.match(engine("first", "-p1234"), "minimax", 1, record=tmp_path / "games")
        last = (tmp_path / "games").read_text().splitlines()[-1]
        return json.loads(last)["match"]["fingerprints"]

    mine, theirs = fingerprints("mine"), fingerprints("theirs")
    assert mine == fingerprints("mine")
    assert (mine[0] != theirs[0], mine[1]) == (True, theirs[1])


def test_the_page_tells_apart_two_programs_that_are_shown_alike():
    roster = Roster([engine("first"), engine("slow")], "ttt")
    first, second = (entry.name for entry in roster.opponents)
    assert second == f"{first}#2"


def test_a_login_goes_to_its_server_alone():
    with minimax_server() as server, minimax_server() as elsewhere:
        agent = tictac.load(server.url.replace("://", "://me:hunter%402@"))
        assert agent.move(TTT.parse("XX./OO./...")) == 2
        assert set(server.logins) == {"Basic " + base64.b64encode(b"me:hunter@2").decode()}
        assert "hunter" not in repr(agent)
        server.refusal = 401, {"error": "hunter@2 has expired"}
        with pytest.raises(tictac.TictacError, match=r"answered 401: '\*\*\* has expired"):
            agent.move(TTT.start())
        server.refusal = 302, {}, elsewhere.url
        with pytest.raises(tictac.TictacError, match="no such page"):
            agent.move(TTT.start())
        assert elsewhere.logins == [None]


def test_escape_codes_in_a_name_or_an_error_are_shown_as_text():
    def player(position):
        raise ValueError("\x1b]0;title\x07")

    player.__name__ = "\x1b[31mred"
    assert r"\x1b[31mred" in str(tictac.tournament([player, "minimax"], 2, seed=0))
    with pytest.raises(tictac.TictacError) as failure:
        tictac.audit(player)
    assert str(failure.value).startswith(r"\x1b[31mred raised ValueError (\x1b]0;title\x07)")
