"""Finding the passwords and keys in an agent's address or command."""

import re

_MASK = "***"
_SHORTEST_ECHO = 4  # a shorter value, such as the 1 of THREADS=1, is in many a line by chance

_WORD = r"""(?:"[^"]*"?|'[^']*'?|\\.|[^\s"'])+"""
_TELLING_NAME = r"[\w.-]{0,40}(?:key|token|secret|pass|pw|auth|cred|cookie|login|user)[\w.-]{0,40}"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"\A\w+://(.+)@",  # http://me:secret@host
        r"://(\S+)@",  # the same, within a command
        r"://[^\s?#]*[?#](\S+)",  # http://host/path?key=secret
        r'"\w+=([^"]+)',  # env "KEY=two words"
        r"'\w+=([^']+)",
        rf"(?<=[\s:;=(])(?<!\w\()\w+=({_WORD})",  # env KEY=secret
        rf"""(?<=[\s"']){_TELLING_NAME}=({_WORD})""",  # --token=secret
        rf"(?<=\s)(?:-{_TELLING_NAME}|-[pk])\s+({_WORD})",  # --token secret, -p secret
        rf"(?<=\s)-u\s*[^\s:]+:({_WORD})",  # -u me:secret
        rf"""["']{_TELLING_NAME}["']?:\s*["']?([^"']+)""",  # "Authorization: Bearer secret"
        r"(?<=[\s=])((?=[\w-]*\d)[\w-]{24,})(?!\S)",  # a long word with digits, such as a bare key
    )
]


def hide_secrets(text: str) -> str:
    """An address or a command with a mask in place of each part that may be a secret."""
    pieces, shown_from = [], 0
    for start, end in _secret_spans(text):
        if start > shown_from:
            pieces += [text[shown_from:start], _MASK]
        shown_from = max(shown_from, end)
    return "".join([*pieces, text[shown_from:]])


def hide_echoes(said: str, text: str) -> str:
    """What a program or a server has said, less any secret that it repeats from `text`."""
    secrets = [text[start:end].strip("\"'") for start, end in _secret_spans(text)]
    parts = [part for secret in secrets for part in (secret, *re.split(r"[\s:]", secret))]
    for part in sorted(parts, key=len, reverse=True):
        if len(part) >= _SHORTEST_ECHO:
            said = said.replace(part, _MASK)
    return said


def _secret_spans(text: str) -> list[tuple[int, int]]:
    return sorted(found.span(1) for pattern in _PATTERNS for found in pattern.finditer(text))
