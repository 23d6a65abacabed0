"""Finds the cells of delimited tables where they stand.

A table is a whole CSV file, or rows pasted into a message.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from coatcheck.cancellation import cancellable, checkpoint

DELIMITERS = ",;\t|"
_HEADER_CELL = r'[\w "./#()\-]{0,40}+'
_HEADER = re.compile(rf"\|?(?:{_HEADER_CELL}[,;\t|])++{_HEADER_CELL}\r?\n")
_COLUMN_NAME = re.compile(
    r"(?:[\w#][\w./#\-]*(?: [\w./#\-]+){0,3}(?: ?\([\w ./\-]+\))?)?"
)

Cell = tuple[int, int]  # its start and end, with any quotes outside


class Table(NamedTuple):
    """Rows that stand in `text[start:end]`, under these headers."""

    headers: list[str]
    delimiter: str
    start: int
    end: int

    def cells(self, text: str) -> Iterator[tuple[Cell, bool]]:
        """Each cell in turn, and whether it ends its row."""
        at = self.start
        while at < self.end:
            for match in _matches_in_row(text, at, self.delimiter):
                ends_row = not text.startswith(self.delimiter, match.end())
                yield _cell_of(match), ends_row
            at = _next_row(text, match)


def _compile_cell(delimiter: str) -> re.Pattern[str]:
    sign = re.escape(delimiter)
    quoted = rf' ?"([^"]*+(?:""[^"]*+)*+)"(?={sign}|[\r\n]|\Z)'
    return re.compile(rf"{quoted}|([^{sign}\r\n]*)")


_CELLS = {delimiter: _compile_cell(delimiter) for delimiter in DELIMITERS}


def _matches_in_row(text: str, at: int, delimiter: str) -> Iterator[re.Match[str]]:
    """One for each cell. Even an empty row has one."""
    pattern = _CELLS.get(delimiter) or _compile_cell(delimiter)
    while match := pattern.match(text, at):
        checkpoint()
        yield match
        if not text.startswith(delimiter, match.end()):
            return
        at = match.end() + 1


def _cell_of(match: re.Match[str]) -> Cell:
    return match.span(match.lastindex or 0)


def _next_row(text: str, last_cell: re.Match[str]) -> int:
    if text.startswith("\r\n", last_cell.end()):
        return last_cell.end() + 2
    return min(last_cell.end() + 1, len(text))


def row_at(text: str, at: int, delimiter: str) -> tuple[list[Cell], int]:
    """The cells of the row that starts here, and where the next row starts."""
    cells = []
    for match in _matches_in_row(text, at, delimiter):
        cells.append(_cell_of(match))
    return cells, _next_row(text, match)


def _measure_row(text: str, at: int, delimiter: str) -> tuple[int, int]:
    """How many cells the row has, and where the next row starts."""
    width = 0
    for match in _matches_in_row(text, at, delimiter):
        width += 1
        last_cell = match
    return width, _next_row(text, last_cell)


def whole_table(text: str, delimiter: str) -> list[Table]:
    """A text that is known to be a table, so that rows of any width belong to it.

    The first row is also given as a table of its own, since it may be data after all.
    """
    headers = []
    for match in _matches_in_row(text, 0, delimiter):
        headers.append(match[match.lastindex or 0].strip())
    body = _next_row(text, match)
    return [Table([], delimiter, 0, body), Table(headers, delimiter, body, len(text))]


def tables_in(text: str, is_telling: Callable[[str], object]) -> Iterator[Table]:
    """Runs of equally wide rows, under a header in which some name `is_telling`."""
    at = 0
    read_up_to = 0
    while line := _next_header(text, at):
        at = line.end()
        delimiter = max(DELIMITERS, key=line[0].count)
        headers = [
            name.strip('" \r\n') for name in cancellable(line[0].split(delimiter))
        ]
        if not _are_headers(headers, is_telling):
            continue
        end, misfit_end = _equal_rows(text, at, delimiter, len(headers))
        if end > at:
            yield Table(headers, delimiter, at, end)
        # Stray quotes can make a row run on over many later headers. It is searched for
        # them once; if theirs run on too, searching each again would be quadratic.
        is_reread = end < read_up_to
        read_up_to = misfit_end
        at = misfit_end if is_reread else end


def _next_header(text: str, at: int) -> re.Match[str] | None:
    """The first line from here on that has the shape of a header."""
    if at == 0 and (line := _HEADER.match(text)):
        return line
    newline = text.find("\n", max(at - 1, 0))
    while newline >= 0:
        checkpoint()
        if line := _HEADER.match(text, newline + 1):
            return line
        newline = text.find("\n", newline + 1)
    return None


def _are_headers(names: list[str], is_telling: Callable[[str], object]) -> bool:
    return (
        len(names) - names.count("") > 1
        and all(map(_COLUMN_NAME.fullmatch, cancellable(names)))
        and any(map(is_telling, cancellable(names)))
    )


def _equal_rows(text: str, at: int, delimiter: str, width: int) -> tuple[int, int]:
    """Where the rows of this width end, and where the row after them ends."""
    while at < len(text):
        cells, row_end = _measure_row(text, at, delimiter)
        if cells != width:
            return at, row_end
        at = row_end
    return at, at
