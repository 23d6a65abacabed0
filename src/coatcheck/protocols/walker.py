"""The one walker. A protocol declares its fields; whatever it does not declare is scanned."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from coatcheck.protocols.wire import Json
from coatcheck.store import Door


class Kind(Enum):
    KEEP = auto()  # ids, signatures, switches: must not change by a byte
    TEXT = auto()  # a string is text; a list or an object is more of the protocol
    DATA = auto()  # any JSON value, with its keys as context
    SCHEMA = auto()
    ARGUMENTS = auto()  # of a tool that the client runs
    SPEAKER = auto()  # a participant's name, where brackets are not allowed
    END_USER = auto()  # an id that must stay the same from one conversation to the next
    UNREADABLE = auto()


@dataclass(slots=True)
class Slot:
    holder: Any
    key: str | int
    kind: Kind
    door: Door = "input"
    name: str = ""  # the field's, or the tool's for ARGUMENTS

    @property
    def value(self) -> Any:
        return self.holder[self.key]

    def set(self, value: Any) -> None:
        self.holder[self.key] = value


def fields(**by_kind: str) -> dict[str, Kind]:
    """`keep="id tool_use.name"` declares `id` everywhere, and `name` in objects of the type `tool_use`."""
    return {
        name: Kind[kind.upper()]
        for kind, names in by_kind.items()
        for name in names.split()
    }


COMMON = fields(
    keep="id type role status object model index signature thought_signature encrypted_content cache_control",
    text="content text refusal description title url filename",
    unreadable="images",
)
_MEDIA = re.compile(r"(?:^|_)(?:image|audio|video|file|pdf|screenshot)(?:_url)?$")
_SIGNED = ("thinking", "redacted_thinking", "reasoning.text", "reasoning.encrypted")
_SCHEMA_SYNTAX = frozenset(
    "type required format pattern $ref $schema $id $anchor propertyOrdering dependentRequired x-mcp-header".split()
)
_SCHEMA_MAPS = frozenset(
    "properties patternProperties $defs definitions dependentSchemas".split()
)
_SCHEMA_VALUES = frozenset("default const enum examples example".split())


@dataclass(frozen=True)
class Shape:
    fields: Mapping[str, Kind]
    doors: Mapping[str, Door] = field(default_factory=dict)  # by an object's type
    is_unreadable: Callable[[Json], bool] = lambda _: False


def type_of(node: Json) -> str:
    return kind if isinstance(kind := node.get("type"), str) else ""


class Walker:
    def __init__(self, shape: Shape, *, outward: bool = False) -> None:
        """Walking `outward`, over a model's reply, signed parts are kept even before their signature arrives."""
        self._shape, self._outward = shape, outward

    def fields_of(
        self, node: Json, door: Door = "input", parent: str = ""
    ) -> Iterator[Slot]:
        kind_of_node = type_of(node) or parent
        if kind_of_node in _SIGNED and (
            self._outward or node.get("signature") or node.get("data")
        ):
            return
        door = (
            "retrieved"
            if door == "retrieved"
            else self._shape.doors.get(kind_of_node, door)
        )
        for key in list(node):
            yield from self.field(node, key, door, kind_of_node)

    def field(
        self, node: Json, key: str, door: Door = "input", kind_of_node: str = ""
    ) -> Iterator[Slot]:
        declared, value = self._shape.fields, node[key]
        kind = (
            declared.get(f"{kind_of_node}.{key}")
            or declared.get(key)
            or COMMON.get(key, Kind.DATA)
        )
        if (
            kind is Kind.KEEP
            or value is None
            or isinstance(value, bool)
            or value in ("", [], {})
        ):
            return
        if kind is Kind.TEXT:
            yield from self.value(node, key, door, key)
        elif kind is Kind.SCHEMA:
            yield from _schema(node, key)
        elif kind is Kind.ARGUMENTS:
            yield Slot(
                node,
                key,
                kind,
                door,
                str(node.get("name") or kind_of_node.removesuffix("_call")),
            )
        elif (
            kind is Kind.DATA
            and isinstance(value, str)
            and re.match(r"data:[\w/+.\-]+;base64,", value)
        ):
            yield Slot(node, key, Kind.UNREADABLE, door, "file")
        else:
            yield Slot(node, key, kind, door, key)

    def value(
        self, holder: Any, key: str | int, door: Door = "input", parent: str = ""
    ) -> Iterator[Slot]:
        value = holder[key]
        if isinstance(value, list):
            for index in range(len(value)):
                yield from self.value(value, index, door, parent)
        elif not isinstance(value, dict):
            if value and not isinstance(value, bool):
                yield Slot(
                    holder,
                    key,
                    Kind.TEXT if isinstance(value, str) else Kind.DATA,
                    door,
                    parent,
                )
        elif _MEDIA.search(type_of(value)) or self._shape.is_unreadable(value):
            yield Slot(
                holder, key, Kind.UNREADABLE, door, type_of(value)[:40] or "file"
            )
        else:
            yield from self.fields_of(value, door, parent)


def _schema(holder: Any, key: str | int) -> Iterator[Slot]:
    """Descriptions and sample values are scanned; keywords and property names are syntax."""
    value = holder[key]
    if isinstance(value, str) and value:
        yield Slot(holder, key, Kind.TEXT)
    elif isinstance(value, list):
        for index in range(len(value)):
            yield from _schema(value, index)
    elif isinstance(value, dict):
        for keyword, inner in value.items():
            if keyword in _SCHEMA_MAPS and isinstance(inner, dict):
                yield from (slot for name in inner for slot in _schema(inner, name))
            elif keyword in _SCHEMA_VALUES and isinstance(inner, str | list | dict):
                yield Slot(value, keyword, Kind.DATA, name=keyword)
            elif keyword not in _SCHEMA_SYNTAX:
                yield from _schema(value, keyword)


def readable_in(slot: Slot) -> Iterator[Slot]:
    """The names and links around an unreadable part that is let through."""
    value = slot.value
    for key, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, dict):
            yield from readable_in(Slot(value, key, slot.kind, slot.door))
        elif (
            isinstance(inner, str)
            and re.search("name$|title|context|ur[il]$", key)
            and not inner.startswith("data:")
        ):
            yield Slot(value, key, Kind.TEXT, slot.door)


def string_parameters(tools: Any) -> set[str]:
    """The names that any tool's schema declares as strings."""
    names, level = set(), [tools]
    while level:
        nodes = [node for node in level if isinstance(node, dict)]
        for properties in (
            node["properties"]
            for node in nodes
            if isinstance(node.get("properties"), dict)
        ):
            names |= {
                name
                for name, schema in properties.items()
                if isinstance(schema, dict) and _is_string(schema)
            }
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
    return names


def _is_string(schema: Json) -> bool:
    choices = schema.get("anyOf")
    first = (
        choices[0]
        if isinstance(choices, list) and choices and isinstance(choices[0], dict)
        else schema
    )
    return first.get("type") in ("string", ["string", "null"])
