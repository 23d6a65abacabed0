"""Reading the user's files."""

import codecs
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coatcheck.errors import InputError, TooLargeError
from coatcheck.text import MAX_CHARACTERS


class Source:
    """An open text file or standard input. Line ends stay as they are."""

    def __init__(self, file: io.TextIOWrapper, name: str) -> None:
        self._file = file
        self.name = name
        self.encoding = file.encoding

    def whole(self) -> str:
        return self._checked(self._file.read(MAX_CHARACTERS + 1))

    def lines(self) -> Iterator[str]:
        while line := self._file.readline(MAX_CHARACTERS + 1):
            yield self._checked(line)

    def records(self) -> Iterator[tuple[int, Any]]:
        """The values of JSON Lines, each with its line's number."""
        for number, line in enumerate(self.lines(), 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                raise InputError(
                    f"Line {number} of {self.name} is not JSON. "
                    "Write one object on each line."
                ) from None
            yield number, record

    def strings(self, key: str) -> Iterator[str]:
        """The string under `key` in each object of JSON Lines."""
        for number, record in self.records():
            if not isinstance(record, dict) or not isinstance(record.get(key), str):
                raise InputError(f'Line {number} of {self.name} has no "{key}" string.')
            yield record[key]

    def _checked(self, text: str) -> str:
        if len(text) > MAX_CHARACTERS:
            raise TooLargeError(
                f"{self.name} holds a text of over {MAX_CHARACTERS:,} characters. "
                "Split it, or use CSV or JSON Lines."
            )
        if "\0" in text:
            raise InputError(
                f"{self.name} holds NUL bytes: "
                "it is binary, or UTF-16 without a mark (--encoding utf-16-le)."
            )
        return text


@contextmanager
def opened(path: Path | None, encoding: str | None) -> Iterator[Source]:
    """Open a file, or standard input for None and `-`.

    Without `encoding`, its first bytes tell which form of Unicode it is.
    """
    if path is None or str(path) == "-":
        name = "standard input"
        raw = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    else:
        name = str(path)
        raw = path.open("rb")
    with raw:
        encoding = _canonical(encoding or json.detect_encoding(raw.peek(4)))
        try:
            yield Source(io.TextIOWrapper(raw, encoding, newline=""), name)
        except UnicodeDecodeError:
            raise InputError(
                f"{name} is not {encoding.upper()} text. "
                "Pass --encoding cp949 for Korean (CP949, EUC-KR), "
                "or --encoding cp1252 for Western."
            ) from None


def _canonical(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        raise InputError(
            f"Unknown encoding {encoding!r}. Try cp949 or cp1252."
        ) from None
