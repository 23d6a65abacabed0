"""Finds the cells of a delimited row where they stand."""

import re
import sys

from coatcheck.cancellation import checkpoint

DELIMITERS = ",;\t|"

Cell = tuple[int, int]  # its start and end, with any quotes outside


def _compile_cell(delimiter: str) -> re.Pattern[str]:
    sign = re.escape(delimiter)
    quoted = rf' ?"([^"]*+(?:""[^"]*+)*+)"(?={sign}|[\r\n]|\Z)'
    return re.compile(rf"{quoted}|([^{sign}\r\n]*)")


_CELLS = {delimiter: _compile_cell(delimiter) for delimiter in DELIMITERS}


def row_at(
    text: str, at: int, delimiter: str, most_broken: int = sys.maxsize
) -> tuple[list[Cell], int]:
    """The cells of the row that starts here, and where the next row starts.

    Even an empty row has one cell. Stray quotes can make a row run on without end, so
    it may be cut off after `most_broken` cells with a line break in them.
    """
    pattern = _CELLS.get(delimiter) or _compile_cell(delimiter)
    cells = []
    while match := pattern.match(text, at):
        checkpoint()
        cells.append(match.span(match.lastindex or 0))
        most_broken -= "\n" in match[0]
        at = match.end() + 1
        if not text.startswith(delimiter, match.end()) or most_broken < 0:
            break
    if text.startswith("\r\n", at - 1):
        at += 1
    return cells, min(at, len(text))
