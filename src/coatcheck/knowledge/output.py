"""Chunks as JSON Lines or Parquet."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from coatcheck.bulk import replacing
from coatcheck.extras import needing, require
from coatcheck.knowledge.model import RECORD_FIELDS, Chunk

_ROW_GROUP = 10_000
_LINE_SEPARATORS = "\x85\u2028\u2029"  # some readers take these for the end of a line


def write(chunks: Sequence[Chunk], path: Path | str) -> None:
    """Write the chunks as JSON Lines, or as Parquet if the name ends in `.parquet`.

    In Parquet `metadata` is JSON text, since its keys differ from file to file.
    """
    path = Path(path)
    with replacing(path) as file:
        if _is_parquet(path):
            _write_parquet(chunks, file)
        else:
            write_lines((chunk.as_record() for chunk in chunks), file)


def require_writer(path: Path) -> None:
    """Raise now, before a long run, if `write` would lack an extra for this path."""
    if _is_parquet(path):
        require("parquet", "pyarrow.parquet")


def write_lines(records: Iterable[Mapping[str, object]], file: BinaryIO) -> None:
    """Write JSON Lines in UTF-8."""
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        for separator in _LINE_SEPARATORS:
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line.encode() + b"\n")


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _write_parquet(chunks: Sequence[Chunk], file: BinaryIO) -> None:
    with needing("parquet"):
        import pyarrow.parquet  # type: ignore[import-untyped,import-not-found,unused-ignore]

    columns = dict.fromkeys(RECORD_FIELDS, pyarrow.string())
    columns["headings"] = pyarrow.list_(pyarrow.string())
    schema = pyarrow.schema(columns)
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for start in range(0, len(chunks), _ROW_GROUP):
            rows = [_parquet_row(chunk) for chunk in chunks[start : start + _ROW_GROUP]]
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))


def _parquet_row(chunk: Chunk) -> dict[str, object]:
    metadata = json.dumps(chunk.metadata, ensure_ascii=False)
    return chunk.as_record() | {"metadata": metadata}
