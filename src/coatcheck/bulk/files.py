"""Reading the user's files."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coatcheck.errors import InputError, TooLargeError
from coatcheck.text import MAX_CHARACTERS


class Source:
    """Line ends stay as they are."""

    def __init__(self, file: io.TextIOWrapper, name: str) -> None:
        self._file, self.name, self.encoding = file, name, file.encoding

    def whole(self) -> str:
        return self._checked(self._file.read(MAX_CHARACTERS + 1))

    def lines(self) -> Iterator[str]:
        while line := self._file.readline(MAX_CHARACTERS + 1):
            yield self._checked(line)

    def records(self) -> Iterator[tuple[int, Any]]:
        """JSON Lines, with each line's number."""
        for number, line in enumerate(self.lines(), 1):
            if line.strip():
                try:
                    yield number, json.loads(line)
                except (ValueError, RecursionError):
                    raise InputError(
                        f"Line {number} of {self.name} is not JSON. Write one object on each line."
                    ) from None

    def _checked(self, text: str) -> str:
        if len(text) > MAX_CHARACTERS:
            raise TooLargeError(
                f"{self.name} holds a text of over {MAX_CHARACTERS:,} characters. Split it, or use CSV or JSON Lines."
            )
        if "\0" in text:
            raise InputError(
                f"{self.name} holds NUL bytes: it is binary, or UTF-16 without a mark (--encoding utf-16-le)."
            )
        return text


@contextmanager
def opened(path: Path | None, encoding: str | None) -> Iterator[Source]:
    is_standard = path is None or str(path) == "-"
    name = "standard input" if is_standard else str(path)
    with open(
        sys.stdin.fileno() if is_standard else name, "rb", closefd=not is_standard
    ) as raw:
        try:
            encoding = codecs.lookup(encoding or json.detect_encoding(raw.peek(4))).name
        except LookupError:
            raise InputError(
                f"Unknown encoding {encoding!r}. Try cp949 or cp1252."
            ) from None
        try:
            yield Source(io.TextIOWrapper(raw, encoding, newline=""), name)
        except UnicodeDecodeError:
            raise InputError(
                f"{name} is not {encoding.upper()} text. Pass --encoding cp949 for Korean (CP949, EUC-KR), "
                "or --encoding cp1252 for Western."
            ) from None


def write_out(text: str) -> None:
    sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()
