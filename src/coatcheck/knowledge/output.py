"""Chunks as JSON Lines or Parquet."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from coatcheck.extras import needing
from coatcheck.knowledge.model import Chunk

_ROW_GROUP = 10_000


def write(chunks: Sequence[Chunk], path: Path | str) -> None:
    """Parquet if the name ends in `.parquet`; there `metadata` is JSON text, since its keys differ by file."""
    path = Path(path)
    with replacing(path) as file:
        if path.suffix.lower() == ".parquet":
            _write_parquet(chunks, file)
        else:
            write_lines((chunk.as_record() for chunk in chunks), file)


def write_lines(records: Iterable[Mapping[str, object]], file: BinaryIO) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        for (
            separator
        ) in "\x85\u2028\u2029":  # some readers take these for the end of a line
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line.encode() + b"\n")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file appears whole or not at all. A pipe or a device is simply written to."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with path.open("wb") as file:
            yield file
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write_parquet(chunks: Sequence[Chunk], file: BinaryIO) -> None:
    with needing("knowledge"):
        import pyarrow as arrow  # type: ignore[import-untyped,import-not-found,unused-ignore]
        from pyarrow import parquet  # type: ignore[import-untyped,import-not-found,unused-ignore]

    names = ("id", "source", "headings", "text", "embed_text", "metadata")
    schema = arrow.schema(
        {
            name: arrow.list_(arrow.string()) if name == "headings" else arrow.string()
            for name in names
        }
    )
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for start in range(0, len(chunks), _ROW_GROUP):
            records = [
                chunk.as_record()
                | {"metadata": json.dumps(chunk.metadata, ensure_ascii=False)}
                for chunk in chunks[start : start + _ROW_GROUP]
            ]
            writer.write_table(arrow.Table.from_pylist(records, schema))
