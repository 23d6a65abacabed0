"""Labels a column that has no telling header by what was found in its other cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from coatcheck.cancellation import cancellable
from coatcheck.detect.findings import Finding
from coatcheck.detect.rules.recognizer import digits
from coatcheck.detect.structure import judge, lines, markup, records
from coatcheck.detect.structure.cells import Cell, Column, Span

REASON = "the other cells of its column"

_Line = tuple[str | None, list[Span]]  # its separator and its cells

_FEWEST_ROWS = 3
_FEWEST_IN_A_LIST = 4  # found in a lone column, which may as well be lines of a letter
_CELL_EDGES = frozenset(",;\t\n\r'\"<>" + lines.BORDERS)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
_OLD_DATE_CELL = re.compile(
    r"[,;|\t] ?(?:(?:19\d|200)\d[\-/.]\d\d[\-/.]\d\d|\d\d?[\-/.]\d\d?[\-/.](?:19|200))"
)
_PASSWORD = re.compile(r"[A-Za-z][a-z]{3,20}+[\d!@#$%&*?][A-Za-z\d!#$%&*?]{1,20}+")
_LAST_ADULT_YEAR = 2010
_GENERATION = 10  # years between the oldest and the youngest, unlike a list of orders


def may_be_in_columns(text: str, findings: Iterable[Finding]) -> bool:
    """Whether two values of one label fill their cells, or a cell may be a birth date.

    Prose seldom passes this.
    """
    if _OLD_DATE_CELL.search(text):
        return True
    last: dict[str, Finding] = {}
    for finding in cancellable(findings):
        if not _fills_a_cell(text, finding):
            continue
        earlier = last.get(finding.label)
        between = text[earlier.end : finding.start] if earlier else ""
        if "\n\n" not in between and any(edge in between for edge in "\n(<["):
            return True
        last[finding.label] = finding
    return False


def tables_without_header(
    text: str, is_between: Callable[[int], bool]
) -> Iterator[list[list[Span]]]:
    """The columns of each run of like rows.

    `is_between` tells the line breaks that the reading wrote from the text's own.
    """
    yield from _of_lines(text, _split_lines(text, is_between))
    yield _by_position(records.unnamed_cells_in(text))
    yield _by_position(markup.cells_in(text, with_unnamed=True))


def cells_of(
    text: str, columns: Sequence[Sequence[Span]], found: dict[int, Finding]
) -> Iterator[Cell]:
    """The cells that are like the others of their column. `found` is by start."""
    fewest = _FEWEST_IN_A_LIST if len(columns) == 1 else 2
    unlabelled = []
    for spans in cancellable(columns):
        label, samples = _majority(text, spans, found)
        if label and len(samples) >= fewest and len(spans) >= _FEWEST_ROWS:
            yield from _alike(text, spans, label, samples)
        else:
            unlabelled.append(spans)
    if len(unlabelled) < len(columns):  # so its rows are people
        for spans in unlabelled:
            if _are_birth_dates(_values(text, spans)):
                yield from _labelled(spans, "BIRTH_DATE")


def cells_by_form(
    text: str, columns: Sequence[Sequence[Span]], found: dict[int, Finding]
) -> Iterator[Cell]:
    """For rows without any header, however few, whose cells together show a person.

    That takes a birth date, a name, and either a password or a value that was `found`.
    """
    values = [_values(text, spans) for spans in cancellable(columns)]
    dates = [at for at, each in enumerate(values) if _are_birth_dates(each)]
    if not dates:
        return
    names = [at for at, each in enumerate(values) if _are_all(_is_a_name, each)]
    passwords = [at for at, each in enumerate(values) if _are_passwords(each)]
    known = [at for at, spans in enumerate(columns) if _has_found(spans, found)]
    if not names or not (passwords or known):
        return
    # A later column of capitalised words may as well hold towns or plans.
    first = next((at for at in names if at in known), names[0])
    names = [at for at in names if abs(at - first) <= 1]
    for label, places in (
        ("BIRTH_DATE", dates),
        ("PERSON", names),
        ("SECRET", passwords),
    ):
        for at in places:
            yield from _labelled(columns[at], label)


def _fills_a_cell(text: str, finding: Finding) -> bool:
    before = text[max(finding.start - 2, 0) : finding.start]
    after = text[finding.end : finding.end + 2]
    return _is_edge(before.rstrip(" ")[-1:]) and _is_edge(after.lstrip(" ")[:1])


def _is_edge(character: str) -> bool:
    return not character or character in _CELL_EDGES


def _of_lines(text: str, split: Iterable[_Line]) -> Iterator[list[list[Span]]]:
    for (_, width), run in groupby(split, lambda row: (row[0], len(row[1]))):
        rows = [spans for _, spans in run]
        if not width:
            continue
        start, end = rows[0][0][0], rows[-1][-1][1]
        if len(rows) < _FEWEST_ROWS and not _OLD_DATE_CELL.search(text, start, end):
            continue
        if len(rows) > 1 and _is_header(text, rows[0], rows[1]):
            del rows[0]
        yield [list(column) for column in zip(*rows, strict=True)]


def _split_lines(text: str, is_between: Callable[[int], bool]) -> Iterator[_Line]:
    for start, end in lines.content_lines(text):
        separator = lines.separator_of(text[start:end])
        spans = lines.split_line(text, start, end, separator)
        yield separator, spans if start < end else []
        if is_between(end):
            yield None, []


def _is_header(text: str, first: Sequence[Span], second: Sequence[Span]) -> bool:
    """One whose names we do not know, as in another language."""

    def has_values(row: Sequence[Span]) -> bool:
        line = text[row[0][0] : row[-1][1]]
        return "@" in line or len(digits(line)) > 2

    return has_values(second) and not has_values(first)


def _by_position(cells: Iterable[Cell]) -> list[list[Span]]:
    columns = defaultdict(list)
    for start, end, column in cells:
        if column.position is not None:
            columns[column.position].append((start, end))
    return list(columns.values())


def _majority(
    text: str, spans: Sequence[Span], found: dict[int, Finding]
) -> tuple[str | None, set[str]]:
    """The label that half of the cells have, if any, and their values."""
    values = defaultdict(set)
    counts: Counter[str] = Counter()
    filled = 0
    for start, end in cancellable(spans):
        filled += not judge.is_empty(text[start:end])
        finding = found.get(start)
        if finding and finding.end >= end > start:
            counts[finding.label] += 1
            values[finding.label].add(text[start:end])
    for label, count in counts.most_common(1):
        if 2 * count >= filled:
            return label, values[label]
    return None, set()


def _alike(
    text: str, spans: Sequence[Span], label: str, samples: set[str]
) -> Iterator[Cell]:
    shapes = {_shape(label, sample) for sample in samples}
    for start, end in cancellable(spans):
        value = text[start:end]
        if _shape(label, value) in shapes and not judge.contradicts(label, value):
            yield Cell(start, end, Column("", label))


def _shape(label: str, value: str) -> tuple[bool, ...]:
    has_digits = any(map(str.isdigit, value))
    has_letters = any(map(str.isalpha, value))
    if has_digits or not has_letters:
        return has_digits, has_letters
    is_phrase = not value.islower() and not judge.is_convincing(label, value)
    return " " in value, value.islower(), is_phrase, value.endswith("."), ":" in value


def _values(text: str, spans: Sequence[Span]) -> list[str]:
    values = (text[start:end] for start, end in cancellable(spans))
    return [value for value in values if not judge.is_empty(value)]


def _labelled(spans: Sequence[Span], label: str) -> Iterator[Cell]:
    return (Cell(*span, Column("", label)) for span in spans)


def _has_found(spans: Sequence[Span], found: dict[int, Finding]) -> bool:
    return any(start in found for start, _ in spans)


def _are_all(test: Callable[[str], object], values: Sequence[str]) -> bool:
    return bool(values) and all(map(test, cancellable(values)))


def _is_a_name(value: str) -> bool:
    return judge.is_convincing("PERSON", value) and not value.isupper()


def _are_passwords(values: Sequence[str]) -> bool:
    """Most are a word with digits or signs after it."""
    typical = sum(_PASSWORD.fullmatch(each) is not None for each in cancellable(values))
    return 2 * typical > len(values)


def _are_birth_dates(values: Sequence[str]) -> bool:
    years = []
    for value in cancellable(values):
        year = _YEAR.search(value)
        if not year or not judge.is_date(value):
            return False
        years.append(int(year[0]))
    if not years or max(years) > _LAST_ADULT_YEAR:
        return False
    return max(years) < 2000 or max(years) - min(years) >= _GENERATION
