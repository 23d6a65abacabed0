"""The HTTP headers in which revision 2026-07-28 repeats parts of a request's body."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any

from coatcheck.errors import InputError
from coatcheck.mcp.remote import VERSION_HEADER
from coatcheck.protocols import Json, Relay, modern_version

_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_ARGUMENT_PREFIX = "mcp-param-"
_IN_BASE64 = re.compile(r"=\?base64\?(.*)\?=")


def mirrored_headers(
    relay: Relay, message: Json, client_headers: Mapping[str, str]
) -> dict[str, str]:
    """The headers that must equal the restored message.

    The client's own still hold tokens. They are restored too, since the gate knows
    a tool's schema only if the list of tools has passed through it.
    """
    version = modern_version(message)
    method = message.get("method")
    if not version or not isinstance(method, str):
        return {}
    params = message["params"]
    headers = {VERSION_HEADER: _encoded(version), "mcp-method": _encoded(method)}
    if _NAMED_BY.get(method) in params:
        headers["mcp-name"] = _encoded(params[_NAMED_BY[method]])
    tool = str(params.get("name"))
    schema = relay.input_schemas.get(tool)
    headers.update(_argument_headers(schema, params.get("arguments")))
    for name, value in client_headers.items():
        if name.startswith(_ARGUMENT_PREFIX) and name not in headers:
            headers[name] = _encoded(relay.restored(tool, _decoded(value)))
    return headers


def _argument_headers(schema: Any, arguments: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(schema, dict) or not isinstance(arguments, dict):
        return
    for name, inner_schema in schema.get("properties", {}).items():
        value = arguments.get(name)
        if value is None or not isinstance(inner_schema, dict):
            continue
        if "x-mcp-header" in inner_schema:
            header = _ARGUMENT_PREFIX + inner_schema["x-mcp-header"].lower()
            yield header, _encoded(value)
        yield from _argument_headers(inner_schema, value)


def _encoded(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value)
    is_plain = text.isascii() and text.isprintable() and text == text.strip()
    if is_plain and not _IN_BASE64.fullmatch(text):
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="


def _decoded(value: str) -> str:
    wrapped = _IN_BASE64.fullmatch(value)
    if not wrapped:
        return value
    try:
        return base64.b64decode(wrapped[1]).decode()
    except ValueError:
        raise InputError("An Mcp-Param header is not UTF-8 in base64.") from None
