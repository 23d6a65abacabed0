"""Reads what pandas names apart from a header: a series, and the index of a table."""

import heapq
import re
from collections.abc import Iterator
from operator import attrgetter

from coatcheck.cancellation import cancellable, checkpoint
from coatcheck.detect.structure.aligned import chunks
from coatcheck.detect.structure.cells import NAMES, Cell, Column, Span
from coatcheck.detect.structure.lines import line_end
from coatcheck.detect.structure.names import kind_of

SIGNS = ("dtype: ", "  \n", "  \r")  # a text has one of these, if it has either

_FOOTER = re.compile(
    r"^(?:Name: (?P<name>[^\n,]{1,80}+), )?(?:Length: \d{1,12}, )?"
    r"(?P<type>dtype): [\w\[\], ]{1,40}+\r?$",
    re.MULTILINE,
)
# It stands alone under the header, and is padded to the table's width.
_INDEX_NAME = re.compile(r"\n(\S{1,40}+(?: \S{1,40}+){0,4}+) {2,}+\r?\n")


def cells_in(text: str) -> Iterator[Cell]:
    return heapq.merge(_of_series(text), _of_indexes(text), key=attrgetter("start"))


def _of_series(text: str) -> Iterator[Cell]:
    """Its own name stands below it, and that of its index above."""
    for footer in cancellable(_FOOTER.finditer(text) if "dtype" in text else ()):
        rows = _rows_above(text, footer.start())
        values = _known(footer["name"] or "")
        index = None
        if rows and len(rows[0]) == 1:
            (name,) = rows.pop(0)
            index = _known(text[slice(*name)])
            if index:
                yield Cell(*name, NAMES)
        for row in rows:
            if index:
                yield Cell(*row[0], index)
            if values:
                yield Cell(*row[-1], values)
        if values:  # any other may be a row's label
            yield Cell(*footer.span("name"), NAMES)
        yield Cell(*footer.span("type"), NAMES)


def _of_indexes(text: str) -> Iterator[Cell]:
    at = 0
    while name := _INDEX_NAME.search(text, at):
        checkpoint()
        at = name.end() - 1
        column = _known(name[1])
        header = text[text.rfind("\n", 0, name.start()) + 1 : name.start()]
        if not column or not header.startswith("  "):
            continue
        yield Cell(*name.span(1), NAMES)
        while len(row := _chunks_of_line(text, at + 1)) > 1:
            checkpoint()
            if row[0][0] == at + 1:  # a repeated label is left blank
                yield Cell(*row[0], column)
            at = line_end(text, at + 1)


def _rows_above(text: str, end: int) -> list[list[Span]]:
    """The rows that end here, after the name of their index if they have one."""
    rows: list[list[Span]] = []
    while end:
        checkpoint()
        start = text.rfind("\n", 0, end - 1) + 1
        row = _chunks_of_line(text, start)
        if not row or _FOOTER.match(text, start):
            break
        rows.append(row)
        if len(row) == 1:
            break
        end = start
    return rows[::-1]


def _chunks_of_line(text: str, start: int) -> list[Span]:
    line = text[start : line_end(text, start)]
    return [(start + left, start + right) for left, right in chunks(line)]


def _known(name: str) -> Column | None:
    kind = kind_of(name)
    return Column(name, kind) if kind else None
