"""Finds the cells of delimited tables where they stand: a CSV file, or rows pasted into a message."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

DELIMITERS = ",;\t|"
_HEADER = re.compile(
    r"""^\|?(?:[\w "./#()\-]{0,40}+[,;\t|])++[\w "./#()\-]{0,40}+\r?\n""", re.MULTILINE
)
_COLUMN_NAME = re.compile(
    r"(?:[\w#][\w./#\-]*(?: [\w./#\-]+){0,3}(?: ?\([\w ./\-]+\))?)?"
)

Cell = tuple[int, int]


class Table(NamedTuple):
    headers: list[str]
    rows: list[list[Cell]]
    start: int  # of the first row under the header
    end: int


@cache
def _cell(delimiter: str) -> re.Pattern[str]:
    sign = re.escape(delimiter)
    return re.compile(
        rf' ?"([^"]*+(?:""[^"]*+)*+)"(?={sign}|[\r\n]|\Z)|([^{sign}\r\n]*)'
    )


def row_at(text: str, at: int, delimiter: str) -> tuple[list[Cell], int]:
    """The cells, quotes outside, and where the next row starts."""
    cells, pattern = [], _cell(delimiter)
    while match := pattern.match(text, at):
        cells.append(match.span(match.lastindex or 0))
        at = match.end() + 1
        if not text.startswith(delimiter, match.end()):
            break
    return cells, min(at + text.startswith("\r\n", at - 1), len(text))


def whole_table(text: str, delimiter: str) -> list[Table]:
    """The text is known to be a table, so rows of any length belong to it. Its first row may be data after all."""
    header, start = row_at(text, 0, delimiter)
    rows, at = [], start
    while at < len(text):
        row, at = row_at(text, at, delimiter)
        rows.append(row)
    return [
        Table([], [header], 0, start),
        Table([text[a:b].strip() for a, b in header], rows, start, len(text)),
    ]


def tables_in(text: str, is_telling: Callable[[str], object]) -> Iterator[Table]:
    """Runs of equal rows under a header in which a name `is_telling`."""
    at = 0
    while line := _HEADER.search(text, at):
        delimiter = max(DELIMITERS, key=line[0].count)
        headers, at = (
            [name.strip('" \r\n') for name in line[0].split(delimiter)],
            line.end(),
        )
        if (
            sum(map(bool, headers)) > 1
            and all(map(_COLUMN_NAME.fullmatch, headers))
            and any(map(is_telling, headers))
        ):
            rows = []
            while at < len(text) and len(
                (found := row_at(text, at, delimiter))[0]
            ) == len(headers):
                rows.append(found[0])
                at = found[1]
            if rows:
                yield Table(headers, rows, line.end(), at)
