"""Finds the strings and numbers of JSON text where they stand, so that masking changes nothing else."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from coatcheck.text.offsets import Origin, Rewritten

MAX_DEPTH = 200

_OPENS = re.compile(r"[\s\ufeff]*(?=[\[{])")
_LEXEME = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"(\s*:)?|(-?\d[\d.eE+\-]*)|[\[\]{}]')
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len)
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


@dataclass(slots=True)
class Record:
    """An object, or an array standing under a key."""

    name: str
    outer: "Record | None"
    is_array: bool
    keys: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Scalar:
    start: int  # a string's quotes lie outside
    end: int
    kind: Literal["key", "string", "number"]
    key: str
    record: Record
    in_array: bool


class Leaf(NamedTuple):
    text: str  # with its escapes read
    origin: Origin
    depth: int
    scalar: Scalar


def unescape(raw: str, times: int = 1) -> str:
    for _ in range(times):
        raw = json.loads(f'"{raw}"') if "\\" in raw else raw
    return raw


def escape(value: str, times: int = 1) -> str:
    for _ in range(times):
        value = json.dumps(value, ensure_ascii=False)[1:-1]
    return value


def json_leaves(text: str, origin: Origin = (), depth: int = 1) -> list[Leaf] | None:
    """None unless the text is one or more JSON objects or arrays. JSON inside a string is walked too."""
    if not is_json(text):
        return None
    try:
        scalars = list(_scalars(text))
    except RecursionError:
        return None
    found = []
    for scalar in scalars:
        raw = text[scalar.start : scalar.end]
        decoded = (
            Rewritten(raw, _ESCAPE, lambda match: unescape(match[0]))
            if "\\" in raw
            else None
        )
        leaf = Leaf(
            decoded.text if decoded else raw,
            ((scalar.start, decoded), *origin),
            depth,
            scalar,
        )
        inner = (
            json_leaves(leaf.text, leaf.origin, depth + 1)
            if scalar.kind == "string"
            else None
        )
        found += [leaf] if inner is None else inner
    return found


def may_be_json(text: str) -> bool:
    return _OPENS.match(text) is not None


def is_json(text: str) -> bool:
    at = 0
    try:
        while opening := _OPENS.match(text, at):
            at = _DECODER.raw_decode(text, opening.end())[1]
    except (ValueError, RecursionError):
        return False
    return at > 0 and not text[at:].strip()


def _scalars(text: str) -> Iterator[Scalar]:
    record, depth = Record("", None, is_array=True), 0
    for lexeme in _LEXEME.finditer(text):
        key = record.name if record.is_array or not record.keys else record.keys[-1]
        if lexeme[2]:
            record.keys.append(unescape(lexeme[1]))
            yield Scalar(
                *lexeme.span(1), "key", record.keys[-1], record, in_array=False
            )
        elif lexeme.lastindex:
            owner = record.outer if record.is_array and record.outer else record
            yield Scalar(
                *lexeme.span(lexeme.lastindex),
                "number" if lexeme[3] else "string",
                key,
                owner,
                record.is_array,
            )
        elif lexeme[0] in "[{":
            record, depth = Record(key, record, lexeme[0] == "["), depth + 1
            if depth > MAX_DEPTH + 1:  # one more, for a value wrapped in its key
                raise RecursionError
        elif record.outer:
            record, depth = record.outer, depth - 1
