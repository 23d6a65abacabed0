"""Finds the strings and numbers of JSON text where they stand.

Masking can then change them and nothing else.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from coatcheck.cancellation import cancellable
from coatcheck.errors import TooLargeError
from coatcheck.text.json_syntax import is_json
from coatcheck.text.limits import MAX_JSON_IN_STRINGS
from coatcheck.text.offsets import Origin, Rewritten

_STRING = r'"(?P<string>[^"\\]*+(?:\\.[^"\\]*+)*+)"?(?P<colon>\s*+:)?'
_NUMBER = r"-?\d[\d.eE+\-]*+"
_BRACKET = r"(?P<opener>[\[{])|[\]}]"
_LEXEME = re.compile(f"{_STRING}|(?P<number>{_NUMBER})|{_BRACKET}")
_LEXEME_WITH_RUNS = re.compile(
    rf"{_STRING}|(?P<number>{_NUMBER}(?:\s*+,\s*+{_NUMBER}){{0,1023}}+)|{_BRACKET}"
)
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")

Kind = Literal["key", "string", "number"]
_VALUE_KINDS: dict[str, Kind] = {"string": "string", "number": "number"}


@dataclass(slots=True)
class Record:
    """An object or an array. Its `keys` are complete once it `is_closed`."""

    name: str  # the key that it stands under
    outer: "Record | None"
    is_array: bool
    keys: list[str] = field(default_factory=list)
    is_closed: bool = False


@dataclass(slots=True)
class Scalar:
    """A key, a string or a number, and its place in the structure."""

    start: int  # a string's quotes lie outside
    end: int
    kind: Kind
    key: str
    record: Record  # the one that holds the key
    in_array: bool


class Leaf(NamedTuple):
    """A scalar's text, with its escapes read, and the way back to the source."""

    text: str
    origin: Origin
    depth: int  # how many JSON documents enclose it
    scalar: Scalar


def unescape(raw: str, times: int = 1) -> str:
    """The value that `raw` spells between the quotes of a JSON string."""
    for _ in range(times):
        if "\\" in raw:
            raw = json.loads(f'"{raw}"')
    return raw


def escape(value: str, times: int = 1) -> str:
    """How `value` is spelled between the quotes of a JSON string."""
    for _ in range(times):
        value = json.dumps(value, ensure_ascii=False)[1:-1]
    return value


def json_leaves(
    text: str, origin: Origin = (), depth: int = 1, *, join_numbers: bool = False
) -> Iterable[Leaf] | None:
    """The leaves in order, or None unless the text is JSON objects or arrays.

    They are made as they are asked for. JSON inside a string is walked too. With
    `join_numbers`, a run of numbers in an array is one leaf, commas included, which
    is much quicker for a caller that has no use for each.
    """
    if not is_json(text):
        return None
    if depth > MAX_JSON_IN_STRINGS:
        raise TooLargeError(
            f"JSON is packed in JSON strings deeper than {MAX_JSON_IN_STRINGS} levels. "
            "Flatten it."
        )
    return _Document(text, origin, depth, join_numbers)


@dataclass(slots=True)
class _Document:
    """Unlike a generator, it gives its leaves again on a second pass."""

    text: str
    origin: Origin
    depth: int
    join_numbers: bool

    def __iter__(self) -> Iterator[Leaf]:
        for scalar in _scalars(self.text, self.join_numbers):
            leaf = self._leaf(scalar)
            inner = None
            if scalar.kind == "string":
                inner = json_leaves(
                    leaf.text,
                    leaf.origin,
                    self.depth + 1,
                    join_numbers=self.join_numbers,
                )
            if inner is None:
                yield leaf
            else:
                yield from inner

    def _leaf(self, scalar: Scalar) -> Leaf:
        text = self.text[scalar.start : scalar.end]
        decoded = None
        if "\\" in text:
            decoded = Rewritten(text, _ESCAPE, _unescaped_match)
            text = decoded.text
        return Leaf(text, ((scalar.start, decoded), *self.origin), self.depth, scalar)


def _unescaped_match(match: re.Match[str]) -> str:
    return unescape(match[0])


def _scalars(text: str, join_numbers: bool) -> Iterator[Scalar]:
    pattern = _LEXEME_WITH_RUNS if join_numbers else _LEXEME
    record = Record("", None, is_array=True)
    key = ""
    for lexeme in cancellable(pattern.finditer(text)):
        kind = lexeme.lastgroup or "closer"
        if kind == "colon":
            key = unescape(lexeme["string"])
            record.keys.append(key)
            yield Scalar(*lexeme.span("string"), "key", key, record, False)
        elif kind in _VALUE_KINDS:
            start, end = lexeme.span(kind)
            owner = _owner(record)
            yield Scalar(start, end, _VALUE_KINDS[kind], key, owner, record.is_array)
        elif kind == "opener":
            record = Record(key, record, lexeme[0] == "[")
        elif record.outer:
            record.is_closed = True
            key = record.name
            record = record.outer


def _owner(record: Record) -> Record:
    if record.is_array and record.outer:
        return record.outer
    return record
