"""Cuts a file into pieces that can be masked apart and joined again, byte for byte."""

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
_FORMS = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


class Chunk(NamedTuple):
    text: str
    delimiter: str | None = None
    repeats_header: bool = False  # as context; `own_part` takes it off again

    def own_part(self, result: str) -> str:
        return (
            result[row_at(result, 0, self.delimiter)[1] :]
            if self.delimiter and self.repeats_header
            else result
        )


def form_of(path: Path | None) -> str:
    return _FORMS.get(path.suffix.lower(), "text") if path else "text"


def chunks_of(source: Source, form: str) -> Iterator[Chunk]:
    if form == "csv":
        return _csv_chunks(source)
    return (
        map(Chunk, _batches(_json_lines(source)))
        if form == "jsonl"
        else iter([Chunk(source.whole())])
    )


def _batches(records: Iterable[str]) -> Iterator[str]:
    batch: list[str] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record)
        if size > CHUNK_CHARACTERS:
            yield "".join(batch)
            batch, size = [], 0
    if batch:
        yield "".join(batch)


def _json_lines(source: Source) -> Iterator[str]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip() and not is_json(line):
            raise InputError(
                f"Line {number} of {source.name} is not a JSON object or array. Mend it, or pass --format text."
            )
        yield line


def _csv_chunks(source: Source) -> Iterator[Chunk]:
    lines = source.lines()
    top = list(islice(lines, _LINES_ABOVE_A_HEADER))
    if not top:
        return
    delimiter = max(DELIMITERS, key=lambda each: _evenness(top, each))
    above = _header_line(
        [[cell for cell in _cells(line, delimiter) if cell] for line in top]
    )
    if above:
        yield Chunk("".join(top[:above]), delimiter)
    records = _csv_records(chain(top[above:], lines), delimiter, source.name, above)
    header = next(records)
    batches = _batches(records)
    yield Chunk(header + next(batches, ""), delimiter)
    for batch in batches:
        yield Chunk(header + batch, delimiter, repeats_header=True)


def _cells(line: str, delimiter: str) -> list[str]:
    return [line[start:end].strip() for start, end in row_at(line, 0, delimiter)[0]]


def _evenness(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines this delimiter cuts into equally many cells, and into how many."""
    widths = Counter(
        width for line in lines if (width := len(_cells(line, delimiter))) > 1
    )
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _header_line(rows: list[list[str]]) -> int:
    """Titles may stand above it. It is the first full row, or a later one that names more personal fields."""
    widest = max(map(len, rows))
    named = [
        sum(label_of(cell) is not None and len(cell) < 40 for cell in row)
        * (2 * len(row) > widest)
        for row in rows
    ]
    return (
        named.index(max(named))
        if any(named)
        else next(index for index, row in enumerate(rows) if 2 * len(row) >= widest)
    )


def _csv_records(
    lines: Iterator[str], delimiter: str, name: str, skipped: int
) -> Iterator[str]:
    """Each record as it was written, line breaks inside quotes included."""
    record: list[str] = []

    def remembered(line: str) -> str:
        record.append(line)
        return line

    csv.field_size_limit(MAX_CHARACTERS)
    reader = csv.reader(
        map(remembered, lines), delimiter=delimiter, skipinitialspace=True
    )
    try:
        for _ in reader:
            yield "".join(record)
            record.clear()
    except csv.Error:
        raise InputError(
            f"{name} has a quote that never closes, before line {reader.line_num + skipped}. Mend it, "
            "or pass --format text."
        ) from None
