"""Follows which header a table's rows stand under, so that each chunk gets it."""

import re

from coatcheck.detect import label_of

_LONGEST_COLUMN_NAME = 40
_MOST_TITLES = 12
_IDENTIFIER = re.compile(r"[a-z]\w*|\w*_\w*")
_VALUE = re.compile(r"@|\d{5}|\d[.,/\-]\d|\A(?!(?:19|20)\d\d\Z)\d+\Z")


def is_header(cells: list[str]) -> bool:
    """Whether some cell names a personal field, and the first read as no values."""
    return _may_be_names(cells) and bool(_fields(cells))


class Headers:
    """A row of data may name a field too ("Reset my password"), so a row's place and
    the header above it decide with its words."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._previous: list[str] = []
        self._rows = 0  # since the header

    def takes(self, cells: list[str]) -> bool:
        """Whether this row, the next of the file, is the header of those below it."""
        cells = [cell.strip() for cell in cells]
        is_new = _is_full(cells) and self._is_new(cells)
        self._previous = cells
        self._rows += 1
        if is_new:
            self._names = cells
            self._rows = 0
        return is_new

    def _is_new(self, cells: list[str]) -> bool:
        is_adjacent = len(cells) == len(self._previous) and _is_full(self._previous)
        if _fields(self._names):
            if is_adjacent:  # as where two files were joined
                return self._shared(cells) > len(cells) / 2
            return self._starts_another_table(cells)
        if not is_adjacent:
            return _may_be_names(cells)
        is_field_and_value = bool(self._names) and len(cells) == 2
        return self._rows < _MOST_TITLES and not is_field_and_value and is_header(cells)

    def _starts_another_table(self, cells: list[str]) -> bool:
        if any(map(_VALUE.search, cells)) or not (fields := _fields(cells)):
            return False
        if len(fields) > 1 or _IDENTIFIER.fullmatch(fields[0]):
            return True
        return len(cells) > len(self._names) or self._shared(cells) > 0

    def _shared(self, cells: list[str]) -> int:
        return len(set(cells).intersection(self._names) - {""})


def _is_full(cells: list[str]) -> bool:
    """Unlike a blank row, or a title with empty cells beside it."""
    filled = len(cells) - cells.count("")
    return filled > 1 or filled == len(cells) == 1


def _may_be_names(cells: list[str]) -> bool:
    """A column may be called by a date or a number, but not the first two."""
    return not any(_VALUE.search(cell.strip()) for cell in cells[:2])


def _fields(cells: list[str]) -> list[str]:
    return [
        cell for cell in cells if len(cell) < _LONGEST_COLUMN_NAME and label_of(cell)
    ]
