"""Loosens a tool's schemas, so that a token is valid wherever a personal value was."""

from typing import Any

from coatcheck.detect import label_of
from coatcheck.gate import tokens
from coatcheck.protocols.json_schema import MAPS_OF_SCHEMAS
from coatcheck.protocols.wire import Json

_STRING_RULES = frozenset({"pattern", "format", "minLength", "maxLength"})
# Masking may break these in ways that no rule foresees.
_CANNOT_HOLD = ("propertyNames", "uniqueItems", "not", "if", "then", "else")
_NESTED = ("items", "prefixItems", "contains", "additionalProperties", "anyOf", "allOf")
_NOTES = ("title", "description", "default")


def loosened(schema: Any, *, is_output: bool, name: str = "") -> Any:
    """Any output may be masked. An input is loosened only where a token is likely,
    since models read it."""
    if isinstance(schema, list):
        return [loosened(each, is_output=is_output, name=name) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = _without_broken_rules(schema) if is_output else dict(schema)
    for keyword, inner in schema.items():
        if keyword in MAPS_OF_SCHEMAS and isinstance(inner, dict):
            schema[keyword] = {
                key: loosened(value, is_output=is_output, name=key)
                for key, value in inner.items()
            }
        elif keyword in _NESTED:
            schema[keyword] = loosened(inner, is_output=is_output, name=name)
    return _or_a_token(schema) if _excludes_tokens(schema, is_output, name) else schema


def _without_broken_rules(schema: Json) -> Json:
    schema = {key: value for key, value in schema.items() if key not in _CANNOT_HOLD}
    if "oneOf" in schema:  # a token may now fit several
        schema["allOf"] = [*schema.get("allOf", ()), {"anyOf": schema.pop("oneOf")}]
    if "patternProperties" in schema:
        schema.pop("additionalProperties", None)
    return schema


def _excludes_tokens(schema: Json, is_output: bool, name: str) -> bool:
    declared = schema.get("type")
    types = declared if isinstance(declared, list) else [declared]
    is_number = "integer" in types or "number" in types
    has_string_rule = not _STRING_RULES.isdisjoint(schema)
    if is_output:
        return is_number or has_string_rule or "enum" in schema or "const" in schema
    if "x-mcp-header" in schema:
        return False
    return has_string_rule or (is_number and label_of(name) is not None)


def _or_a_token(schema: Json) -> Json:
    notes = {key: schema.pop(key) for key in _NOTES if key in schema}
    masked = {"type": "string", "pattern": tokens.PATTERN_OF_MASKED}
    return notes | {"anyOf": [schema, masked]}
