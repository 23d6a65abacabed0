"""Tells from its beginning whether a text is a delimited table, JSON Lines or neither.

The content decides, so that a pipe is read as the same file with a name would be.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path
from typing import Literal, NamedTuple

from coatcheck.bulk.cells import rows_of
from coatcheck.detect import is_header
from coatcheck.text import is_json

Form = Literal["text", "csv", "jsonl"]

_FORMS: dict[str, Form] = {
    ".csv": "csv",
    ".tsv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_DELIMITERS = "\t;,|"  # in a tie the earlier wins: cells often hold commas
_ROWS_READ = 300
_SHARE_OF_OTHER_LINES = 0.2
_LONGEST_LONE_CELL = 100
_CLAUSE = re.compile(r"\A\s*+(?:\S++\s++){4}\S|[。、!?]|\.\.|[a-z]{4}[.:]\Z|\b[Mm]y ")
_PACKED = re.compile(r"(?<=\S)[\t;,|](?=\S)")
_DECLARATION = re.compile(r'"?sep=([\t;,|])"?[\r\n]', re.IGNORECASE)
_JSON_START = re.compile(
    r'\s*+(?:\{\s*+["}]|\[\s*+(?:["\[\]]|\{\s*+"|-?\d++\s*+[,\]]))'
)
# The detector reads these as text: a drawn table's rule, a diff, and the line numbers
# of `cat -n` and `grep`.
_RULE_OR_DIFF = re.compile(r"^(?:[ \-:]*+[|+][ \-:|+=]*+\r?$|@@ -\d)", re.MULTILINE)
_LINE_PREFIX = re.compile(r" ++\d++\t|\s*+\d++→|(?:[^\s:,;]++:)?\d++:\D")


class Layout(NamedTuple):
    form: Form
    delimiter: str = ""
    prose: int = 0  # how many characters stand above a table and are no rows of it


class _Row(NamedTuple):
    start: int
    text: str
    cells: list[str]
    is_packed: bool  # unlike in a sentence, no space stands beside some delimiter


def form_by_name(path: Path | None) -> Form | None:
    if path is None:
        return None
    return _FORMS.get(path.suffix.lower())


def layout_of(head: str, form: Form | None) -> Layout:
    """The layout of a text that begins with these lines. It has `form`, if given."""
    if form in ("text", "jsonl"):
        return Layout(form)
    if form is None and _are_json_lines(head):
        return Layout("jsonl")
    if form is None and (_JSON_START.match(head) or _is_drawn(head)):
        return Layout("text")
    if declared := _DECLARATION.match(head):
        return Layout("csv", declared[1])
    tables = {delimiter: _table_in(head, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(tables, key=lambda each: _fit(tables[each]))
    rows = tables[delimiter]
    if rows and (form or _is_table(rows)):
        return Layout("csv", delimiter, rows[0].start)
    if form or _is_one_column(head):
        return Layout("csv", ",")
    return Layout("text")


def _are_json_lines(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip()]
    return bool(lines) and all(map(is_json, lines))


def _is_drawn(head: str) -> bool:
    return any("-" in found[0] for found in _RULE_OR_DIFF.finditer(head))


def _rows(head: str, delimiter: str) -> Iterator[_Row]:
    """The first rows that are not blank."""
    for start, end, cells in islice(rows_of(head, delimiter), _ROWS_READ):
        text = head[start:end]
        if text.strip():
            is_packed = len(cells) > 1 and delimiter in _PACKED.findall(text)
            yield _Row(start, text, cells, is_packed)


def _table_in(head: str, delimiter: str) -> list[_Row]:
    """The rows from the first on that is no line of prose."""

    def is_prose(row: _Row) -> bool:
        if len(row.cells) < 2:
            return True
        if row.is_packed or row.text.startswith('"'):
            return False
        if delimiter == "|" or not row.cells[1].strip():
            return True
        return not _is_plain_header(row.cells)

    return list(dropwhile(is_prose, _rows(head, delimiter)))


def _fit(rows: list[_Row]) -> tuple[int, int]:
    """How much of the text is cut into cells, and evenly; and into how many."""
    characters: Counter[int] = Counter()
    for row in rows:
        if len(row.cells) > 1:
            characters[len(row.cells)] += len(row.text)
    if not characters:
        return 0, 0
    ((width, even),) = characters.most_common(1)
    return characters.total() + even, width


def _is_table(rows: list[_Row]) -> bool:
    first = rows[0]
    if _LINE_PREFIX.match(first.text):
        return False
    if len(rows) == 1:
        has_spaces = any(cell.startswith(" ") for cell in first.cells)
        return len(first.cells) > 2 and not has_spaces and _are_terse(first.cells)
    most_others = len(rows) * _SHARE_OF_OTHER_LINES
    if any(_is_plain_header(row.cells) for row in rows[:-1] if len(row.cells) > 1):
        if len(rows) > 2:
            most_others = max(most_others, 1)  # such as a total, or a code fence
        loose = [row for row in rows if not row.is_packed]
        return sum(len(row.cells) != len(first.cells) for row in loose) <= most_others
    widths = Counter(len(row.cells) for row in rows if row.is_packed)
    even = max(widths.values(), default=0)
    return even > 1 and len(rows) - even <= most_others


def _is_one_column(head: str) -> bool:
    """Whether short values stand under a field's name, one on each line."""
    rows = [cells for _, _, cells in islice(rows_of(head.rstrip(), ","), _ROWS_READ)]
    if len(rows) < 2 or any(len(cells) > 1 for cells in rows):
        return False
    values = [cells[0] for cells in rows]
    if not values[1] or max(map(len, values)) > _LONGEST_LONE_CELL:
        return False
    is_prose = len(values[0].split()) > 3 or values[1].endswith((".", ":", "?"))
    return not is_prose and _is_plain_header(rows[0])


def _is_plain_header(cells: list[str]) -> bool:
    return _are_terse(cells) and is_header(cells)


def _are_terse(cells: list[str]) -> bool:
    """Unlike the clauses of a sentence."""
    return not any(map(_CLAUSE.search, cells))
