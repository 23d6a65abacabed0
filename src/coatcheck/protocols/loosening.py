"""Loosens a schema, so that a token is valid wherever a personal value was.

A provider holds a model to a strict schema, and an MCP client holds a result to one.
What a model reads uses only `anyOf` and plain patterns, which strict modes accept.
"""

from typing import Any

from coatcheck.detect import label_of
from coatcheck.gate import tokens
from coatcheck.protocols.json_schema import MAPS_OF_SCHEMAS
from coatcheck.protocols.wire import Json

_STRING_RULES = frozenset({"pattern", "format", "minLength", "maxLength"})
# A value of these formats is hidden whole; one of the next may have a hidden part.
_WHOLE_FORMATS = "email idn-email date date-time ipv4 ipv6 hostname uuid phone".split()
_PARTIAL_FORMATS = "uri uri-reference url iri".split()
_SHORTEST_TOKEN = 12
_ROOM_FOR_TOKENS = 40  # for any one, or for the two of a name
# Masking may break these in ways that no rule foresees.
_CANNOT_HOLD = ("propertyNames", "uniqueItems", "not", "if", "then", "else")
_NESTED = (
    """items prefixItems contains additionalProperties anyOf allOf oneOf""".split()
)
_NOTES = ("title", "description", "default")

_ANY_TOKEN = f"(?:{tokens.TOKEN.pattern})"
_A_TOKEN = {"type": "string", "pattern": f"^{_ANY_TOKEN}$"}
_WITH_A_TOKEN = {"type": "string", "pattern": f"^.*{_ANY_TOKEN}.*$"}
_MASKED = {"type": "string", "pattern": tokens.PATTERN_OF_MASKED}


def loosened(schema: Any, *, is_output: bool = False, name: str = "") -> Any:
    """A copy. Any output of a tool may be masked. What a model writes is loosened only
    where a token is likely, since the model reads the schema."""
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
    if is_output:
        return _or(schema, _MASKED) if _excludes_tokens(schema) else schema
    return _for_a_model(schema, name)


def _for_a_model(schema: Json, name: str) -> Json:
    if "x-mcp-header" in schema:
        return schema
    if "enum" in schema or "const" in schema:
        return _with_masked_choices(schema)
    if schema.get("format") in _WHOLE_FORMATS:
        return _or(schema, _A_TOKEN)
    if _is_a_number(schema) and label_of(name):
        return _or(schema, _A_TOKEN)
    if schema.get("format") in _PARTIAL_FORMATS or _limits_the_text(schema):
        return _or(schema, _WITH_A_TOKEN)
    return schema


def _limits_the_text(schema: Json) -> bool:
    shortest, longest = schema.get("minLength"), schema.get("maxLength")
    is_too_long = isinstance(shortest, int) and shortest > _SHORTEST_TOKEN
    is_too_short = isinstance(longest, int) and longest < _ROOM_FOR_TOKENS
    return "pattern" in schema or is_too_long or is_too_short


def _with_masked_choices(schema: Json) -> Json:
    """A choice that became a token must not fail the other rules."""
    choices = schema.get("enum", [schema.get("const")])
    if not (isinstance(choices, list) and tokens.find(str(choices))):
        return schema
    schema = {key: value for key, value in schema.items() if key not in _STRING_RULES}
    if _is_a_number(schema):
        schema["type"] = sorted({*_types_of(schema), "string"})
    return schema


def _without_broken_rules(schema: Json) -> Json:
    schema = {key: value for key, value in schema.items() if key not in _CANNOT_HOLD}
    if "oneOf" in schema:  # a token may now fit several
        schema["allOf"] = [*schema.get("allOf", ()), {"anyOf": schema.pop("oneOf")}]
    if "patternProperties" in schema:
        schema.pop("additionalProperties", None)
    return schema


def _excludes_tokens(schema: Json) -> bool:
    has_a_rule = not schema.keys().isdisjoint({*_STRING_RULES, "enum", "const"})
    return has_a_rule or _is_a_number(schema)


def _types_of(schema: Json) -> list[str]:
    declared = schema.get("type")
    return list(map(str, declared if isinstance(declared, list) else [declared]))


def _is_a_number(schema: Json) -> bool:
    return not {"integer", "number"}.isdisjoint(_types_of(schema))


def _or(schema: Json, alternative: Json) -> Json:
    notes = {key: schema.pop(key) for key in _NOTES if key in schema}
    return notes | {"anyOf": [schema, dict(alternative)]}
