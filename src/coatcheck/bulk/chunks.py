"""Cuts a file into pieces that are converted apart and joined again, byte for byte."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from coatcheck.bulk.files import Source
from coatcheck.bulk.headers import Headers
from coatcheck.bulk.layout import Form, Layout, layout_of
from coatcheck.detect import Analysis
from coatcheck.errors import InputError
from coatcheck.text import MAX_CHARACTERS, is_json

CHUNK_CHARACTERS = 100_000


class Chunk(NamedTuple):
    """A piece of a file. With a `delimiter`, it holds whole rows of a table."""

    text: str
    delimiter: str | None = None
    header: str = ""  # rows of an earlier chunk, which the detector reads first
    analysis: Analysis | None = None  # of the header and the text, once it is scanned


def chunks_of(source: Source, form: Form | None) -> Iterator[Chunk]:
    """Records in batches; or a text whole, since it has no safe place to cut.

    Without a `form`, the content tells it.
    """
    head = source.head(CHUNK_CHARACTERS)
    layout = layout_of(head, form)
    if layout.form == "csv":
        yield from _csv_chunks(source, head, layout)
    elif layout.form == "jsonl":
        yield from _json_chunks(source, head, is_strict=form is not None)
    else:
        yield Chunk(source.whole(head))


def batches(records: Iterable[str]) -> Iterator[str]:
    """The records joined, about a chunk's worth at a time."""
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


def _lines(head: str, source: Source) -> Iterator[str]:
    return chain(io.StringIO(head, newline=""), source.lines())


def _json_chunks(source: Source, head: str, *, is_strict: bool) -> Iterator[Chunk]:
    """Lines that are not JSON are refused if `is_strict`, and are otherwise text."""
    header = ""
    number = 1
    for are_records, lines in groupby(_lines(head, source), _is_json_line):
        if is_strict and not are_records:
            raise InputError(
                f"Line {number} of {source.name} is not a JSON object or array. "
                "Mend it, or pass --format text."
            )
        for batch in batches(lines):
            yield Chunk(batch, header=header if are_records else "")
            if number == 1:
                header = _array_of_names(batch)
            number += batch.count("\n")


def _is_json_line(line: str) -> bool:
    return not line.strip() or is_json(line)


def _array_of_names(batch: str) -> str:
    """The first line, if it is an array that may name the items of the others."""
    line = batch.lstrip().partition("\n")[0]
    if line.startswith("[") and len(line) < CHUNK_CHARACTERS:
        return line + "\n"
    return ""


def _csv_chunks(source: Source, head: str, layout: Layout) -> Iterator[Chunk]:
    prose = head[: layout.prose]
    if prose:
        yield Chunk(prose)
    lines = _lines(head[layout.prose :], source)
    records = _csv_records(lines, layout.delimiter, source.name, prose.count("\n"))
    headers = Headers()
    header = ""
    chunk = Chunk("", layout.delimiter)
    rows: list[str] = []
    size = 0
    for row, cells in records:
        is_header = headers.takes(cells)
        if is_header or size > CHUNK_CHARACTERS:
            yield chunk._replace(text="".join(rows))
            chunk = chunk._replace(header="" if is_header else header)
            rows = []
            size = 0
        if is_header:
            header = row
        rows.append(row)
        size += len(row)
    yield chunk._replace(text="".join(rows))


def _csv_records(
    lines: Iterator[str], delimiter: str, name: str, skipped: int
) -> Iterator[tuple[str, list[str]]]:
    """Each record as it was written, over however many lines; and its cells."""
    record: list[str] = []

    def recorded_lines() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    csv.field_size_limit(MAX_CHARACTERS)
    reader = csv.reader(recorded_lines(), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield "".join(record), cells
            record.clear()
    except csv.Error:
        line = reader.line_num + skipped
        raise InputError(
            f"{name} has a quote that never closes, before line {line}. "
            "Mend it, or pass --format text."
        ) from None
