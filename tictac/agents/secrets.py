"""Keeping the passwords and keys in an agent's address or command out of sight.

Any argument may be a secret, so this lists what is shown, and hides all the rest.
"""

import os
import re

from tictac.support.errors import AgentError, quoted

_MASK = "***"
_SHORTEST_ECHO = 4  # shorter pieces, such as the 1 of THREADS=1, turn up in any text by chance

_WORD = re.compile(r"""(?:"[^"]*"?|'[^']*'?|\\.|[^\s"'])+""", re.DOTALL)
_SCHEME = re.compile(r"(?!py:)(\w{2,}:|(?=.*\s-\S))")  # or a command whose scheme was forgotten
_ADDRESS = re.compile(
    r"\w+://(?:(?P<login>.*)@)?[^/?#]*(?:/(?P<prefix>[^?#]+)/v1/models/)?[^?#]*(?:.(?P<query>.+))?",
    re.DOTALL,
)


class Complaint(AgentError):
    """A failure of a program or a server, with what it `said`. `text` is its command or address.

    What it said may hold any secret that it knows. So that is shown to the user, but records hold
    only the `gist`.
    """

    def __init__(self, gist: str, said: str = "", text: str = "") -> None:
        said = hide_echoes(said, text).strip()
        super().__init__(f"{gist}: {quoted(said, limit=300)}." if said else f"{gist}.")
        self.gist = f"{gist}."


def hide_secrets(text: str) -> str:
    """An agent's text, with a mask in place of each part that could be a secret."""
    scheme = _SCHEME.match(text)
    if not scheme or os.path.exists(text):
        return text
    for start, end in reversed(_private_spans(text, scheme.end())):
        text = text[:start] + _MASK + text[end:]
    return text


def hide_echoes(said: str, text: str) -> str:
    """What a program or a server has said, less any piece of a secret in its command or address."""
    private = " ".join(text[start:end] for start, end in _private_spans(text))
    letters = list(said)
    for piece in re.finditer(rf"(?=(\S{{{_SHORTEST_ECHO}}}))", said):
        if piece[1] in private:
            letters[slice(*piece.span(1))] = "\0" * _SHORTEST_ECHO
    return re.sub("\0+", _MASK, "".join(letters))


def _private_spans(text: str, command_start: int = 0) -> list[tuple[int, int]]:
    """Where a text may be secret: all but an address's host and model, or a command's programs."""
    if address := _ADDRESS.match(text):
        return [address.span(name) for name, part in address.groupdict().items() if part]
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(_WORD.finditer(text, command_start)):
        if _is_program(word[0].strip("\"'")) or (place == 0 and not re.search(r"[\s=@]", word[0])):
            continue
        follows = spans and text[spans[-1][1] : word.start()].isspace()
        spans.append((spans.pop()[0] if follows else word.start(), word.end()))
    return spans


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and (path.endswith(".py") or os.access(path, os.X_OK))
