"""Writes a value in the type, format or pattern that a schema declares for it."""

import ipaddress
import json
import re
import uuid
from collections.abc import Callable, Iterator
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

import re2

from coatcheck.gate.calls.dates import read_date
from coatcheck.gate.calls.declared import Fields, Schema
from coatcheck.text import spellings_of
from coatcheck.vault import Entry

_LONGEST = 200  # no longer value has another way to be written
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+\-]?\d+)?", re.ASCII)
_ADDRESS = re.compile(r"\A[^\s@]++@[^\s@]++")
_SEPARATORS = re.compile(r"[\s.\-()/]")
_LAYOUT = re.compile(r"(?:yyyy|mm|dd)(?:[\-/.]?(?:yyyy|mm|dd)){2}", re.IGNORECASE)
_SAYS_ISO = re.compile(r"\bISO\b")
_SAYS_E164 = re.compile(r"\bE\.?164\b", re.IGNORECASE)
_DESCRIBED_KEYWORD = re.compile(r"(?:\A\{|\n\n\{|, )(pattern|m(?:in|ax)Length): ")
_OTHER_KEYWORD = re.compile(r", [A-Za-z]++: ")
_DATE_LAYOUTS = "yyyy-mm-dd yyyymmdd yyyy/mm/dd yyyy.mm.dd dd-mm-yyyy dd.mm.yyyy"
# How digits are grouped, by their number: Dutch, American and Korean ways.
_GROUPS: dict[int, list[tuple[int, ...]]] = {
    9: [(3, 2, 4)],
    10: [(3, 3, 4), (2, 8), (2, 4, 4), (3, 2, 5)],
    11: [(3, 4, 4)],
    13: [(6, 7)],
    16: [(4, 4, 4, 4)],
}
_QUIET = re2.Options()
_QUIET.log_errors = False

_FORMATS: dict[str, Callable[[str], object]] = {
    "date": lambda text: date.fromisoformat(text).isoformat() == text,
    "date-time": lambda text: "T" in text and datetime.fromisoformat(text).tzinfo,
    "email": _ADDRESS.fullmatch,
    "ipv4": ipaddress.IPv4Address,
    "ipv6": ipaddress.IPv6Address,
    "uuid": lambda text: str(uuid.UUID(text)) == text.lower(),
}


class Fitted(NamedTuple):
    text: str
    is_number: bool = False
    fits: bool = True


def fitted(entry: Entry, token: str, fields: Fields, key: str, order: str) -> Fitted:
    """The value of a token that stands alone under a key. It is as it was written,
    unless the schema needs it otherwise. `order` is that of `read_date`."""
    schemas = [_with_described_keywords(each) for each in fields.schemas_of(key)]
    rules = [schema for schema in schemas if _types_of(schema) or "enum" in schema]
    stays_a_string = key in fields.strings
    if not rules or any(token in _choices_of(schema) for schema in rules):
        is_string = stays_a_string or any("string" in _types_of(x) for x in rules)
        return Fitted(entry.value, entry.is_number and not is_string)
    description = " ".join(str(each.get("description", ""))[:400] for each in schemas)
    for text in _ways_to_write(entry, description, order):
        as_string = any(_fits_as_string(text, schema) for schema in rules)
        as_number = any(_fits_as_number(text, schema) for schema in rules)
        if as_number and not stays_a_string and (entry.is_number or not as_string):
            return Fitted(text, is_number=True)
        if as_string or as_number:
            return Fitted(text)
    return Fitted(entry.value, entry.is_number and not stays_a_string, fits=False)


def _with_described_keywords(schema: Schema) -> Schema:
    """Anthropic's SDK moves the keywords that its API lacks to the end of the
    description, as `{maxLength: 16, pattern: ^[0-9]+$}`, and still checks them."""
    description = str(schema.get("description", ""))[-400:]
    if not description.endswith("}"):
        return schema
    pieces = _DESCRIBED_KEYWORD.split(description[:-1])
    described: Schema = {}
    for keyword, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if keyword == "pattern":
            described[keyword] = _OTHER_KEYWORD.split(text)[0]
        elif number := re.match("[0-9]+", text):
            described[keyword] = int(number[0])
    return described | schema


def _ways_to_write(entry: Entry, description: str, order: str) -> Iterator[str]:
    """The one that the description asks for comes first, then the value itself."""
    value = entry.value
    if len(value) > _LONGEST:
        yield value
        return
    born = read_date(value, order) if entry.label == "BIRTH_DATE" else None
    international = _international(value) if entry.label == "PHONE" else []
    if born and (layout := _LAYOUT.search(description)):
        yield _in_layout(born, layout[0].lower())
    elif born and _SAYS_ISO.search(description):
        yield born.isoformat()
    elif _SAYS_E164.search(description):
        yield from international
    yield value
    if born:
        yield from _date_spellings(born, order)
    elif entry.label not in ("SECRET", "BIRTH_DATE"):  # a secret has one spelling
        yield from _regrouped(value)
        yield from international
    if entry.label == "PHONE":
        for national in filter(re.compile("0[1-9]").match, spellings_of(value)):
            yield from _regrouped(national)


def _date_spellings(born: date, order: str) -> Iterator[str]:
    slashed = "dd/mm/yyyy" if order == "dmy" else "mm/dd/yyyy"
    for layout in [*_DATE_LAYOUTS.split(), slashed]:
        yield _in_layout(born, layout)
    yield f"{born.isoformat()}T00:00:00Z"
    yield f"{born:%y%m%d}"


def _in_layout(born: date, layout: str) -> str:
    directives = layout.replace("yyyy", "%Y").replace("mm", "%m").replace("dd", "%d")
    return born.strftime(directives)


def _international(phone: str) -> list[str]:
    dialled = [form for form in spellings_of(phone) if form.startswith("00")]
    return ["+" + min(dialled, key=len)[2:]] if dialled else []


def _regrouped(value: str) -> Iterator[str]:
    yield from (value.lower(), value.upper())
    if not any(map(str.isdigit, value)) or "@" in value:
        return
    compact = _SEPARATORS.sub("", value.replace("(0)", ""))
    yield from (compact, compact.upper(), compact.lstrip("+"))
    for sizes in [*_GROUPS.get(len(compact), ()), (4,) * 9]:
        groups = _grouped(compact.upper(), sizes)
        yield from ("-".join(groups), " ".join(groups))


def _grouped(text: str, sizes: tuple[int, ...]) -> list[str]:
    groups = []
    for size in sizes:
        groups.append(text[:size])
        text = text[size:]
    return [group for group in (*groups, text) if group]


def _types_of(schema: Schema) -> set[str]:
    declared = schema.get("type")
    named = declared if isinstance(declared, list) else [declared]
    return {each for each in ("string", "integer", "number") if each in named}


def _choices_of(schema: Schema) -> list[Any]:
    choices = schema.get("enum", [schema["const"]] if "const" in schema else [])
    return choices if isinstance(choices, list) else []


def _fits_as_number(text: str, schema: Schema) -> bool:
    if len(text) > _LONGEST or not _NUMBER.fullmatch(text):
        return False
    types = _types_of(schema)
    return "number" in types or ("integer" in types and type(json.loads(text)) is int)


def _fits_as_string(text: str, schema: Schema) -> bool:
    if choices := _choices_of(schema):
        return text in choices
    if "string" not in _types_of(schema):
        return False
    shortest, longest = schema.get("minLength"), schema.get("maxLength")
    if isinstance(shortest, int) and len(text) < shortest:
        return False
    if isinstance(longest, int) and len(text) > longest:
        return False
    pattern = _compiled(str(schema.get("pattern", "")))
    matches = pattern.search(text.encode("utf-8", "replace")) is not None
    return matches and _has_format(text, str(schema.get("format")))


def _has_format(text: str, name: str) -> bool:
    try:
        return name not in _FORMATS or bool(_FORMATS[name](text))
    except ValueError:
        return False


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    """RE2, since the pattern is outside text. One that it lacks accepts everything."""
    try:
        return re2.compile(pattern.encode("utf-8", "replace"), _QUIET)
    except re2.error:
        return re2.compile(b"")
