"""What every reader gives: cells, each with the name that it stands under."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Span = tuple[int, int]

_SOLID = re.compile(r"\s*+(.*\S)?", re.DOTALL)


class Column(NamedTuple):
    """What stands over or before a value."""

    name: str = ""
    label: str | None = None  # that the name gives
    holds_names: bool = False  # its cells are headers or keys, and no values
    position: int | None = None  # in a row that has no header


UNNAMED = Column()
NAMES = Column(holds_names=True)


class Cell(NamedTuple):
    start: int
    end: int
    column: Column


class Row(NamedTuple):
    """A table's row, before anything is known of its role."""

    spans: Sequence[Span]
    texts: Sequence[str]
    is_apart: bool = False  # a blank line stands before it

    def cells(self, columns: Sequence[Column]) -> Iterator[Cell]:
        """Those that are not empty."""
        for (start, end), column in zip(self.spans, columns, strict=False):
            if start < end:
                yield Cell(start, end, column)


def row_of(text: str, spans: Sequence[Span], is_apart: bool = False) -> Row:
    return Row(spans, [text[start:end] for start, end in spans], is_apart)


def trimmed(text: str, start: int, end: int) -> Span:
    """The stretch without the white space around it."""
    solid = _SOLID.match(text, start, end)
    if solid and solid[1]:
        return solid.span(1)
    return start, start
