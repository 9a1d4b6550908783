"""A client of TF Serving's REST API."""

import base64
import json
import re
import threading
import urllib.error
import urllib.request
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from tictac.agents.secrets import Complaint
from tictac.agents.spec import shown
from tictac.core import registry
from tictac.core.game import Game, Position
from tictac.core.scoring import Output
from tictac.store import migrations
from tictac.support.errors import AgentError, first_line, quoted

_ADDRESS = re.compile(
    r"https?://[^/\s]+(/\S*)?/v1/models/[^/\s:?#]+(/(versions|labels)/[^/\s:?#]+)?"
)
_LOGIN = re.compile(r"(https?://)(?:([^/]*)@)?(.*)", re.DOTALL)
_MAX_ROWS = 250
_MAX_REPLY_BYTES = 16 * 2**20


class _Refused(Complaint):
    """A request that the server found bad or too large."""


class Server:
    """One model's address. A `USER:PASSWORD@` in it logs in by HTTP basic authentication."""

    def __init__(self, url: str, timeout: float = 10) -> None:
        parts = _LOGIN.fullmatch(url.rstrip("/").removesuffix(":predict"))
        if not parts or not _ADDRESS.fullmatch(parts[1] + parts[3]) or set(parts[3]) & set("?#"):
            raise AgentError(f"write http://HOST:8501/v1/models/NAME, not {quoted(shown(url))}.")
        if "@" in parts[3]:
            raise AgentError(
                f"cannot tell the host in {quoted(shown(url))}: "
                "write a / in a password as %2F, and an @ in a path as %40."
            )
        self._address, self._login = parts[1] + parts[3], parts[2]
        self.url = shown(self._address)
        self._with_login, self._timeout = unquote(url), timeout
        self._max_rows = _MAX_ROWS

    def find_game(self, given: Game | None) -> tuple[Game, str | None]:
        """The game that the model plays, and what its network returns, as far as it says."""
        try:
            [about] = self.predict("about", [{"row": ""}])
        except _Refused:
            about = {}
        if not isinstance(about.get("game"), str):
            if game := migrations.served_game(given, self._ends_alike):
                return game, None
            raise self.confused()
        identity = about["game"], str(about.get("fingerprint", ""))
        output = about.get("output") if about.get("output") in list(Output) else None
        return registry.known_game(*identity, given, self.url), output

    def _ends_alike(self, ends: list[Position]) -> bool:
        """Whether the model's referee gives these finished games the outcomes that we do."""
        with suppress(_Refused):
            rows = self.predict("step", [{"position": str(end), "move": -1} for end in ends])
            return [row.get("outcome") for row in rows] == [end.outcome for end in ends]
        return False

    def predict(self, signature: str, instances: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """One signature's outputs for each instance."""
        rows: list[dict[str, Any]] = []
        while batch := instances[len(rows) : len(rows) + self._max_rows]:
            try:
                reply = self._post(signature, batch)
            except _Refused:  # the server, or a proxy, may limit the size of a request
                self._post(signature, batch[:1])  # this fails too, if the size was not the cause
                self._max_rows = max(1, len(batch) // 2)
                continue
            answers = reply.get("predictions") if isinstance(reply, dict) else None
            if not isinstance(answers, list) or len(answers) != len(batch):
                raise self.confused()
            rows += map(_named, answers)
        return rows

    def versions(self) -> list[str]:
        """The versions that are being served, if the server says."""
        with suppress(AgentError, LookupError, TypeError):
            found = self._send(None)["model_version_status"]
            return sorted(str(each["version"]) for each in found if each["state"] == "AVAILABLE")
        return []

    def confused(self) -> AgentError:
        """The error for a reply of the wrong shape."""
        return AgentError(f"{self.url} does not answer as a tictac model does.")

    def _post(self, signature: str, instances: list[dict[str, Any]]) -> Any:
        request = {"signature_name": signature, "instances": instances}
        return self._send(json.dumps(request).encode())

    def _send(self, body: bytes | None) -> Any:
        """The reply to a prediction's `body`; with none, the model's status."""
        # A socket's timeout starts anew with every byte, so a thread keeps the time for the whole.
        reply: Future[bytes] = Future()
        threading.Thread(target=self._fetch, args=(body, reply), daemon=True).start()
        try:
            return json.loads(reply.result(self._timeout))
        except TimeoutError:
            raise AgentError(f"{self.url} did not answer within {self._timeout:g} s.") from None
        except (ValueError, RecursionError):
            raise self.confused() from None

    def _fetch(self, body: bytes | None, reply: Future[bytes]) -> None:
        try:
            with urllib.request.urlopen(self._request(body), timeout=self._timeout + 1) as response:
                reply.set_result(response.read(_MAX_REPLY_BYTES))
        except urllib.error.HTTPError as error:
            kind = _Refused if error.code in (400, 413) else Complaint
            gist = f"{self.url} answered {error.code}"
            reply.set_exception(kind(gist, _reason(error), self._with_login))
        except Exception as error:  # whatever it is, the waiting thread must hear of it
            cause = getattr(error, "reason", error)
            reason = first_line(cause) if isinstance(cause, Exception) else str(cause)
            reply.set_exception(AgentError(f"cannot reach {self.url}: {reason}."))

    def _request(self, body: bytes | None) -> urllib.request.Request:
        headers = {"Content-Type": "application/json"}
        address = f"{self._address}:predict" if body else self._address
        request = urllib.request.Request(address, body, headers)
        if self._login:
            user, _, password = self._login.partition(":")
            token = base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        return request


def _named(row: Any) -> dict[str, Any]:
    """One instance's outputs by name. TF Serving leaves the name out where there is only one."""
    return row if isinstance(row, dict) else {"scores" if isinstance(row, list) else "value": row}


def _reason(error: urllib.error.HTTPError) -> str:
    """TF Serving's own words for an error, if the reply has them."""
    try:
        with error:
            return str(json.loads(error.read(10_000))["error"])
    except Exception:  # a proxy may answer with anything
        return str(error.reason)
