"""Loosens a tool's schemas, so that a token is valid wherever a personal value was."""

import re
from typing import Any

from coatcheck.detect import label_of
from coatcheck.gate.tokens import HIDDEN, TOKEN
from coatcheck.protocols.wire import Json

_MASKED = {"type": "string", "pattern": f"{TOKEN.pattern}|{re.escape(HIDDEN)}"}
_STRING_RULES = frozenset({"pattern", "format", "minLength", "maxLength"})
_CANNOT_HOLD = (
    "propertyNames",
    "uniqueItems",
    "not",
    "if",
    "then",
    "else",
)  # masking may break these in ways no rule foresees
_MAPS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_NESTED = ("items", "prefixItems", "contains", "additionalProperties", "anyOf", "allOf")
_NOTES = ("title", "description", "default")


def loosened(schema: Any, *, is_output: bool, name: str = "") -> Any:
    """Any output may be masked. An input is loosened only where a token is likely, since models read it."""
    if isinstance(schema, list):
        return [loosened(each, is_output=is_output, name=name) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {
        key: value
        for key, value in schema.items()
        if not (is_output and key in _CANNOT_HOLD)
    }
    if is_output and "oneOf" in schema:
        schema["allOf"] = [
            *schema.get("allOf", ()),
            {"anyOf": schema.pop("oneOf")},
        ]  # a token may now fit several
    if is_output and "patternProperties" in schema:
        schema.pop("additionalProperties", None)
    for key in _MAPS:
        if isinstance(schema.get(key), dict):
            schema[key] = {
                inner: loosened(value, is_output=is_output, name=inner)
                for inner, value in schema[key].items()
            }
    schema |= {
        key: loosened(schema[key], is_output=is_output, name=name)
        for key in _NESTED
        if key in schema
    }
    return _or_a_token(schema) if _excludes_tokens(schema, is_output, name) else schema


def _excludes_tokens(schema: Json, is_output: bool, name: str) -> bool:
    types = schema.get("type")
    is_number = any(
        each in ("integer", "number")
        for each in (types if isinstance(types, list) else [types])
    )
    if is_output:
        return is_number or not schema.keys().isdisjoint(
            {*_STRING_RULES, "enum", "const"}
        )
    return "x-mcp-header" not in schema and bool(
        _STRING_RULES & schema.keys() or (is_number and label_of(name))
    )


def _or_a_token(schema: Json) -> Json:
    notes = {key: schema.pop(key) for key in _NOTES if key in schema}
    return notes | {"anyOf": [schema, dict(_MASKED)]}
