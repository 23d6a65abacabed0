"""What a tool's type annotations say about the values that it wants."""

import inspect
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The members of a union, without `Annotated` around them."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    elif hasattr(annotation, "__supertype__"):  # a NewType
        yield from _alternatives(annotation.__supertype__)
    else:
        yield annotation


def schema_of(signature: inspect.Signature) -> dict[str, Any]:
    """The JSON Schema of a function's parameters, as far as pydantic can tell it."""
    properties: dict[str, Any] = {}
    for name, parameter in signature.parameters.items():
        properties[name] = {}
        if parameter.annotation is not parameter.empty:
            # Any class can be an annotation, and pydantic fails on them in many ways.
            with suppress(Exception):
                properties[name] = TypeAdapter(parameter.annotation).json_schema()
    return {"properties": properties}


def as_annotated(text: str, annotation: Any, was_a_number: bool) -> Any:
    """A restored text as a date or a number, if that is asked for and it is one."""
    members = (each for each in _alternatives(annotation) if each is not type(None))
    first = next(members, None)
    if isinstance(first, str) and first.split("|")[0].strip() == "str":  # not evaluated
        return text
    if isinstance(first, type) and issubclass(first, str):
        return text
    with suppress(ValueError):
        if first in (date, datetime):
            return first.fromisoformat(text)
        if was_a_number or first in (int, float):
            number = json.loads(text)
            return number if type(number) in (int, float) else text
    return text


def annotation_of_item(annotation: Any, key: Any) -> Any:
    """Of the item at this index or key. `*args: str` is its own."""
    for member in _alternatives(annotation):
        arguments = [each for each in get_args(member) if each is not Ellipsis]
        if get_origin(member) is tuple and key in range(len(arguments)):
            return arguments[key]
        if arguments:
            return arguments[-1]
        if isinstance(member, type) and issubclass(member, dict | tuple):
            return _declared_fields(member).get(key, Any)
    return annotation


def _declared_fields(record: type) -> dict[str | int, Any]:
    """Of a TypedDict or a NamedTuple, by name and by position."""
    try:
        by_name = get_type_hints(record)
    except NameError:
        return {}
    return dict([*by_name.items(), *enumerate(by_name.values())])
