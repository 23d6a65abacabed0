"""What the caller has declared about a tool or a structured answer."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

from propcache import cached_property

Schema = dict[str, Any]

_BRANCHES = ("anyOf", "oneOf", "allOf", "items", "prefixItems")
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|[^\W\da-zA-Z_]++")


def words_of(name: str) -> list[str]:
    """The words of `readFile`, `read_file` or "Read file", in lower case."""
    return [word.lower() for word in _WORD.findall(name[:400])]


class Fields:
    """The properties that JSON schemas declare, by their name at any depth."""

    def __init__(self, schemas: Any = None, strings: Container[str] = ()) -> None:
        """`schemas` is any JSON value that holds some. Whatever they say, a value
        under a name in `strings` stays a string."""
        self.strings = strings
        self._schemas = schemas

    def __contains__(self, name: str) -> bool:
        return name in self._declared[0]

    def schemas_of(self, name: str) -> list[Schema]:
        """Each schema that a value under this name, or in a list there, may follow."""
        properties, definitions = self._declared
        found: list[Schema] = []
        waiting = list(properties.get(name, ()))
        seen = set()
        while waiting:
            schema = waiting.pop()
            if not isinstance(schema, dict) or id(schema) in seen:
                continue
            seen.add(id(schema))
            found.append(schema)
            waiting += definitions.get(str(schema.get("$ref")).rpartition("/")[2], ())
            for inner in filter(None, map(schema.get, _BRANCHES)):
                waiting += reversed(inner) if isinstance(inner, list) else [inner]
        return found

    @cached_property
    def _declared(self) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
        """The properties and the definitions."""
        properties: dict[str, list[Any]] = {}
        definitions: dict[str, list[Any]] = {}
        for keyword, named in _maps_in(self._schemas):
            for name, schema in named.items():
                table = properties if keyword == "properties" else definitions
                table.setdefault(name, []).append(schema)
        return properties, definitions


@dataclass(frozen=True)
class Tool:
    name: str
    fields: Fields
    description: str = ""
    is_trusted: bool = False
    is_forced: bool = False  # the caller chose it, to get structured output
    is_strict: bool = False  # the caller counts on arguments that fit the schema
    opens_links: bool = False  # its links lead back to where their values came from

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.name))


NO_TOOL = Tool("", Fields())


def _maps_in(value: Any) -> Iterator[tuple[str, Schema]]:
    if isinstance(value, list):
        for item in value:
            yield from _maps_in(item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key in ("properties", "$defs", "definitions") and type(inner) is dict:
                yield key, inner
                inner = list(inner.values())
            yield from _maps_in(inner)
