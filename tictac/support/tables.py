"""A table of texts, whose first row is its header, for a terminal or for a notebook."""

import html

from tictac.support.errors import printable


def as_text(rows: list[list[str]], left: int) -> str:
    """Every column is aligned to the right, but the one numbered `left`."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{'<' if at == left else '>'}{widths[at]}}" for at, cell in enumerate(row))
        for row in rows
    )


def as_html(rows: list[list[str]]) -> str:
    """An HTML table, with every cell escaped."""
    header, *body = ([html.escape(cell) for cell in row] for row in rows)
    lines = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in body)
    return f"<table><tr><th>{'</th><th>'.join(header)}</th></tr>{lines}</table>"
