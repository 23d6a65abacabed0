"""Cuts a file into pieces that are masked apart and joined again, byte for byte."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from coatcheck.bulk.files import Source
from coatcheck.detect import label_of
from coatcheck.errors import InputError
from coatcheck.text import DELIMITERS, MAX_CHARACTERS, is_json, row_at

CHUNK_CHARACTERS = 100_000
_LINES_ABOVE_A_HEADER = 12
_LONGEST_COLUMN_NAME = 40
_FORMS = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


class Chunk(NamedTuple):
    """A piece of a file. With a `delimiter`, it holds whole rows of a table."""

    text: str
    delimiter: str | None = None
    repeats_header: bool = False  # as context; `own_part` takes it off again

    def own_part(self, result: str) -> str:
        """What this chunk's converted text adds to the output."""
        if not (self.delimiter and self.repeats_header):
            return result
        _, header_end = row_at(result, 0, self.delimiter)
        return result[header_end:]


def form_of(path: Path | None) -> str:
    """`csv`, `jsonl` or `text`, by the file's suffix."""
    if path is None:
        return "text"
    return _FORMS.get(path.suffix.lower(), "text")


def chunks_of(source: Source, form: str) -> Iterator[Chunk]:
    """Records in batches; or a text whole, since it has no safe place to cut."""
    if form == "csv":
        yield from _csv_chunks(source)
    elif form == "jsonl":
        yield from map(Chunk, _batches(_json_lines(source)))
    else:
        yield Chunk(source.whole())


def _batches(records: Iterable[str]) -> Iterator[str]:
    batch: list[str] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record)
        if size > CHUNK_CHARACTERS:
            yield "".join(batch)
            batch = []
            size = 0
    if batch:
        yield "".join(batch)


def _json_lines(source: Source) -> Iterator[str]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip() and not is_json(line):
            raise InputError(
                f"Line {number} of {source.name} is not a JSON object or array. "
                "Mend it, or pass --format text."
            )
        yield line


def _csv_chunks(source: Source) -> Iterator[Chunk]:
    lines = source.lines()
    top = list(islice(lines, _LINES_ABOVE_A_HEADER))
    if not top:
        return
    delimiter = max(DELIMITERS, key=lambda each: _evenness(top, each))
    above = _header_line(top, delimiter)
    if above:
        yield Chunk("".join(top[:above]), delimiter)
    records = _csv_records(chain(top[above:], lines), delimiter, source.name, above)
    header = next(records)
    batches = _batches(records)
    yield Chunk(header + next(batches, ""), delimiter)
    for batch in batches:
        yield Chunk(header + batch, delimiter, repeats_header=True)


def _cells(line: str, delimiter: str) -> list[str]:
    spans, _ = row_at(line, 0, delimiter)
    return [line[start:end].strip() for start, end in spans]


def _evenness(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines this delimiter cuts into equally many cells, and into how many."""
    widths = Counter(len(_cells(line, delimiter)) for line in lines)
    tables = [(count, width) for width, count in widths.items() if width > 1]
    return max(tables, default=(0, 0))


def _header_line(lines: list[str], delimiter: str) -> int:
    """The index of the header, above which titles may stand.

    Of the rows that are mostly full, it is the one that names the most personal fields.
    If none names any, it is the first that is at least half full.
    """
    rows = [list(filter(None, _cells(line, delimiter))) for line in lines]
    half = max(map(len, rows)) / 2
    named = [_personal_fields(row) if len(row) > half else 0 for row in rows]
    if any(named):
        return named.index(max(named))
    return next(index for index, row in enumerate(rows) if len(row) >= half)


def _personal_fields(row: list[str]) -> int:
    names = (cell for cell in row if len(cell) < _LONGEST_COLUMN_NAME)
    return sum(1 for name in names if label_of(name) is not None)


def _csv_records(
    lines: Iterator[str], delimiter: str, name: str, skipped: int
) -> Iterator[str]:
    """Each record as it was written, line breaks inside quotes included."""
    record: list[str] = []

    def recorded_lines() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    csv.field_size_limit(MAX_CHARACTERS)
    reader = csv.reader(recorded_lines(), delimiter=delimiter, skipinitialspace=True)
    try:
        for _ in reader:
            yield "".join(record)
            record.clear()
    except csv.Error:
        line = reader.line_num + skipped
        raise InputError(
            f"{name} has a quote that never closes, before line {line}. "
            "Mend it, or pass --format text."
        ) from None
