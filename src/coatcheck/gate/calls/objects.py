"""A Python function's arguments as JSON, and back in the types that they had."""

import copy
import dataclasses
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from typing import Any

from pydantic import BaseModel

from coatcheck.gate.calls.annotations import annotation_of_item

COLLECTIONS = (list, tuple, set, frozenset, deque)

Convert = Callable[
    [str, str, Any], Any
]  # takes a text, its new form and its annotation


def texts_of(value: Any) -> Any:
    """The value's strings in JSON of the same shape. All else becomes null."""
    if _is_text(value):
        return str(value)
    if _is_record(value):
        return {name: texts_of(item) for name, item, _ in _fields(value)}
    if isinstance(value, Mapping):
        pairs = enumerate(value.items())
        return {_key(key, place): texts_of(item) for place, (key, item) in pairs}
    if isinstance(value, COLLECTIONS):
        return list(map(texts_of, value))
    return None


def with_texts(value: Any, texts: Any, annotation: Any, convert: Convert) -> Any:
    """The value with these strings. It is the very same object if none differs."""
    if _is_text(value):
        return value if texts == value else convert(value, texts, annotation)
    if _is_record(value):
        return _record_with(value, texts, convert)
    if isinstance(value, Mapping):
        return _mapping_with(value, texts, annotation, convert)
    if not isinstance(value, COLLECTIONS):
        return value
    items = [
        with_texts(item, texts[index], annotation_of_item(annotation, index), convert)
        for index, item in enumerate(value)
    ]
    if all(new is old for new, old in zip(items, value, strict=True)):
        return value
    return getattr(value, "_make", type(value))(items)


def _mapping_with(
    mapping: Mapping[Any, Any], texts: Any, annotation: Any, convert: Convert
) -> Any:
    pairs = []
    for (key, item), (name, inner) in zip(mapping.items(), texts.items(), strict=True):
        restored = with_texts(item, inner, annotation_of_item(annotation, key), convert)
        pairs.append((name if _is_text(key) else key, restored))
    return mapping if pairs == list(mapping.items()) else dict(pairs)


def _record_with(record: Any, texts: Any, convert: Convert) -> Any:
    """A copy, since validators and `__post_init__` have run once already."""
    changed = {}
    for (name, value, hint), inner in zip(_fields(record), texts.values(), strict=True):
        restored = with_texts(value, inner, hint, convert)
        if restored is not value:
            changed[name] = restored
    if not changed:
        return record
    if isinstance(record, BaseModel):
        return record.model_copy(update=changed)
    record = copy.copy(record)
    for name, restored in changed.items():
        object.__setattr__(record, name, restored)  # it may be frozen
    return record


def _key(key: Any, place: int) -> str:
    return str(key) if _is_text(key) else f"\0{place}"


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not isinstance(value, Enum)


def _is_record(value: Any) -> bool:
    is_dataclass = dataclasses.is_dataclass(value) and not isinstance(value, type)
    return is_dataclass or isinstance(value, BaseModel)


def _fields(record: Any) -> Iterator[tuple[str, Any, Any]]:
    """The name, value and annotation of each."""
    if isinstance(record, BaseModel):
        declared = type(record).model_fields
        for name, value in record:
            yield name, value, declared[name].annotation if name in declared else Any
        return
    for field in dataclasses.fields(record):
        yield field.name, getattr(record, field.name, None), field.type
