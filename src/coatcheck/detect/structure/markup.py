"""Reads the tables of HTML, and of the XML formats that write theirs alike."""

import re
from collections.abc import Iterator
from itertools import chain

from coatcheck.cancellation import cancellable
from coatcheck.detect.structure import grid
from coatcheck.detect.structure.cells import Cell, Row, Span, trimmed

_TAG = re.compile(
    r"<(?P<slash>/?)(?:\w{1,8}:)?(?P<name>table|tbl|dl|tr|row|dt|td|th|tc|dd|cell|entry)"
    r"(?P<attributes>\s[^<>]*+|/)?>",
    re.IGNORECASE,
)
_TEXT = re.compile(r"<[^<>]*+>|(?P<text>[^<]++)")
_SPAN = re.compile(r"(col|row)span=[\"']?(\d{1,2})", re.IGNORECASE)
_TABLES = ("table", "tbl", "dl")
_ROWS = ("tr", "row")


def cells_in(text: str, *, with_unnamed: bool = False) -> Iterator[Cell]:
    """A cell with markup inside gives one for each of its texts."""
    if "</" not in text:
        return
    tags = iter(cancellable(_TAG.finditer(text)))
    for first in tags:
        rows = _rows(text, chain([first], tags))
        for cell in grid.cells_of(grid.whole_table(rows, with_unnamed=with_unnamed)):
            for start, end in _texts(text, cell.start, cell.end):
                yield Cell(start, end, cell.column)


def _rows(text: str, tags: Iterator[re.Match[str]]) -> Iterator[Row]:
    """Up to the edge of a table. Closing tags may be missing, as HTML allows."""
    row = _RowBuilder(text)
    opening = None
    for tag in tags:
        if opening:
            row.add(opening, tag.start())
            opening = None
        name = tag["name"].lower()
        opens_a_term = name == "dt" and not tag["slash"]
        if row.spans and (name in _ROWS or name in _TABLES or opens_a_term):
            yield row.finish()
        if name in _TABLES:
            return
        if name not in _ROWS and not tag["slash"]:
            opening = tag
    if row.spans:
        yield row.finish()


class _RowBuilder:
    def __init__(self, text: str) -> None:
        self.spans: list[Span] = []
        self._text = text
        self._rows_left: dict[int, int] = {}  # of the cells above that reach down

    def add(self, opening: re.Match[str], end: int) -> None:
        while self._rows_left.get(len(self.spans)):
            self._rows_left[len(self.spans)] -= 1
            self.spans.append((end, end))
        attributes = (opening["attributes"] or "").lower()
        sizes = dict(_SPAN.findall(attributes))
        self._rows_left[len(self.spans)] = max(int(sizes.get("row", 1)) - 1, 0)
        self.spans.append((opening.end(), end))
        self.spans += [(end, end)] * (int(sizes.get("col", 1)) - 1)

    def finish(self) -> Row:
        spans, self.spans = self.spans, []
        return Row(spans, [self._content(*span) for span in spans])

    def _content(self, start: int, end: int) -> str:
        parts = _texts(self._text, start, end)
        return " ".join(self._text[left:right] for left, right in parts)


def _texts(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _TEXT.finditer(text, start, end):
        if match["text"] and not match["text"].isspace():
            yield trimmed(text, *match.span())
