"""Reading the user's files."""

import codecs
import io
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from coatcheck.bulk.writing import ANY_ACCESS
from coatcheck.errors import InputError, TooLargeError
from coatcheck.text import MAX_CHARACTERS

# The longer first, since UTF-16's mark is the beginning of UTF-32's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Encoding(NamedTuple):
    """How a file's text is written: the codec, and any byte order mark before it."""

    codec: str = "utf-8"
    mark: bytes = b""

    def encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        # Unicode lacks only half a surrogate pair, which stood in JSON as an escape.
        errors = "backslashreplace" if self.codec.startswith("utf") else "strict"
        encoder = codecs.getincrementalencoder(self.codec)(errors)
        yield self.mark
        try:
            yield from map(encoder.encode, texts)
            yield encoder.encode("", final=True)
        except UnicodeEncodeError:
            raise InputError(
                f"A value has a character that {self.codec.upper()} lacks. "
                "Save the input as UTF-8, or leave out --output to get UTF-8."
            ) from None


class Source:
    """An open text file or standard input. Line ends stay as they are."""

    def __init__(self, file: io.TextIOWrapper, name: str, encoding: Encoding) -> None:
        self._file = file
        self.name = name
        self.encoding = encoding

    @property
    def access(self) -> int:
        """The file's permissions. A pipe's say nothing of who may read its text."""
        mode = os.fstat(self._file.fileno()).st_mode
        return stat.S_IMODE(mode) if stat.S_ISREG(mode) else ANY_ACCESS

    def head(self, characters: int) -> str:
        """The first lines, up to the one in which this many characters are reached."""
        head = self._file.read(characters)
        return self._checked(head + self._file.readline(MAX_CHARACTERS + 1))

    def whole(self, head: str = "") -> str:
        """The text, of which `head` was read already."""
        return self._checked(head + self._file.read(MAX_CHARACTERS + 1))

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

    A byte order mark outranks `encoding`. Without either, the first bytes tell which
    form of Unicode it is.
    """
    if path is None or is_standard_input(path):
        name = "standard input"
        raw = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    else:
        name = str(path)
        raw = path.open("rb")
    with raw:
        found = _encoding_of(raw.peek(4)[:4], encoding)
        raw.read(len(found.mark))
        try:
            yield Source(io.TextIOWrapper(raw, found.codec, newline=""), name, found)
        except UnicodeDecodeError:
            raise InputError(
                f"{name} is not {found.codec.upper()} text. "
                "Pass --encoding cp949 for Korean (CP949, EUC-KR), "
                "or --encoding cp1252 for Western."
            ) from None


def is_standard_input(path: Path | None) -> bool:
    return path is None or str(path) == "-"


def _encoding_of(start: bytes, given: str | None) -> Encoding:
    """Its codec writes no mark of its own, and has a fixed byte order."""
    guessed = json.detect_encoding(start)
    codec = _canonical(given or guessed).removesuffix("-sig")
    for mark, marked_codec in _MARKS.items():
        if start.startswith(mark):
            return Encoding(marked_codec, mark)
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if guessed.endswith("-be") else "-le"
    return Encoding(codec)


def _canonical(encoding: str) -> str:
    try:
        "".encode(encoding)  # some codecs, such as `hex`, are not for text
        return codecs.lookup(encoding).name
    except LookupError:
        raise InputError(
            f"Unknown encoding {encoding!r}. Try cp949 or cp1252."
        ) from None
