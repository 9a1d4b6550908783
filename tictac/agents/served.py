"""A model in TF Serving as an agent, through its REST API."""

import base64
import json
import re
import threading
import urllib.error
import urllib.request
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from tictac.agents.base import SAMPLES, Agent, Policy, ScoringAgent, probes, shares
from tictac.agents.searcher import EvaluatorAgent
from tictac.agents.secrets import Complaint
from tictac.agents.spec import shown
from tictac.core import registry
from tictac.core.game import Game, Position
from tictac.core.scoring import Output
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.search.scores import Evaluator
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


class ServedAgent(ScoringAgent):
    """Plays by the scores of `serving_default`."""

    def __init__(self, name: str, game: Game, server: Server) -> None:
        super().__init__(name, game)
        self._server = server

    def makeup(self) -> object:
        """A version's number can be reused for another model, so its answers count too."""
        return self.game, self._server.versions(), self.score(probes(self.game))

    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        rows = self._server.predict("serving_default", [{"position": str(p)} for p in positions])
        self.estimates_value = "value" in rows[0]
        try:
            scores = [
                {move: float(row["scores"][move]) for move in position.legal_moves()}
                for position, row in zip(positions, rows, strict=True)
            ]
        except (LookupError, TypeError, ValueError):
            raise self._server.confused() from None
        if not all(-1 <= score <= 1 for row in scores for score in row.values()):
            raise self._server.confused()
        return scores


class ServedNetwork(EvaluatorAgent):
    """A served network that takes planes. The rules, and any search, run in this process."""

    def __init__(
        self, name: str, game: Game, server: Server, output: str | None, limits: Limits
    ) -> None:
        super().__init__(name, game, limits)
        self._server = server
        kinds = {1: Output.VALUE, game.move_count: Output.LOGITS}
        width = 0 if output else self._predict(game.planes([game.start()])).shape[1]
        kind = Output(output) if output else kinds.get(width, Output.VALUE_AND_LOGITS)
        self.evaluator = Evaluator.of(game, self._predict, kind, self.name)
        self.estimates_value = kind.has_value

    def makeup(self) -> object:
        return super().makeup(), self._server.versions()

    def _predict(self, planes: np.ndarray) -> np.ndarray:
        instances = [{"planes": each} for each in planes.tolist()]
        rows = self._server.predict("serving_default", instances)
        try:
            value = "values" if "values" in rows[0] else "value"
            keys = [key for key in (value, "scores") if key in rows[0]]
            outputs = np.array([np.hstack([row[key] for key in keys]) for row in rows], float)
        except (LookupError, TypeError, ValueError):
            raise self._server.confused() from None
        values = outputs.shape[1] - (self.game.move_count if "scores" in keys else 0)
        if values not in (0, 1, self.game.value_count):
            raise self._server.confused()
        return outputs


class ServedOpponent(Agent):
    """Lets the server's `play` signature choose, at one level."""

    def __init__(self, name: str, game: Game, server: Server, level: int) -> None:
        super().__init__(name, game)
        self._server, self._level = server, level

    def makeup(self) -> object:
        return self._level, ServedAgent(self.name, self.game, self._server).makeup()

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        return self._ask([position])[0]

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        return ServedAgent(self.name, self.game, self._server).analyze(position)

    def policy(self, positions: Sequence[Position]) -> Policy:
        rounds = [self._ask(positions) for _ in range(SAMPLES)]
        return Policy([shares(moves) for moves in zip(*rounds, strict=True)], exact=False)

    def _ask(self, positions: Sequence[Position]) -> list[int]:
        instances = [
            {"position": str(position), "level": self._level, "seed": self.rng.getrandbits(31)}
            for position in positions
        ]
        moves: list[Any] = [row.get("move") for row in self._server.predict("play", instances)]
        for position, move in zip(positions, moves, strict=True):
            if type(move) is not int or move not in position.legal_moves():
                raise AgentError(f"{self.name} moved illegally in {position}: {quoted(move)}.")
        return moves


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
