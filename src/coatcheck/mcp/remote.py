"""An MCP server behind streamable HTTP."""

import asyncio
import base64
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any

import aiohttp

from coatcheck.errors import UpstreamError
from coatcheck.protocols import (
    EventReader,
    Json,
    Relay,
    ServerEvent,
    encode_json,
    modern_version,
    parse_reply,
)
from coatcheck.serving import Upstream, read_all

SESSION, VERSION = "mcp-session-id", "mcp-protocol-version"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_WRAPPED = re.compile(r"=\?base64\?(.*)\?=")


def _header_value(value: Any) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    is_safe = (
        text.isascii()
        and text.isprintable()
        and text == text.strip()
        and not _WRAPPED.fullmatch(text)
    )
    return text if is_safe else f"=?base64?{base64.b64encode(text.encode()).decode()}?="


def _mirrored_arguments(schema: Any, arguments: Any) -> Iterator[tuple[str, str]]:
    if isinstance(schema, dict) and isinstance(arguments, dict):
        for name, inner in schema.get("properties", {}).items():
            if (
                isinstance(inner, dict)
                and "x-mcp-header" in inner
                and arguments.get(name) is not None
            ):
                yield (
                    f"mcp-param-{inner['x-mcp-header'].lower()}",
                    _header_value(arguments[name]),
                )
            yield from _mirrored_arguments(inner, arguments.get(name))


class Remote:
    def __init__(self, url: str, client: Upstream, headers: Mapping[str, str]) -> None:
        self._url, self._client, self._headers = url, client, headers

    def request(
        self, method: str, headers: Mapping[str, str], message: Json | None = None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        headers = {
            "accept": "application/json, text/event-stream",
            **headers,
            **self._headers,
        }
        return self._client.request(
            method, self._url, headers, encode_json(message) if message else None
        )


def mirrored(relay: Relay, message: Json, given: Mapping[str, str]) -> dict[str, str]:
    """The headers that must equal the restored body. `given` are the client's, which still hold tokens."""
    version, method, params = (
        modern_version(message),
        message.get("method"),
        message.get("params"),
    )
    if not (version and isinstance(method, str) and isinstance(params, dict)):
        return {}
    headers = {VERSION: version, "mcp-method": method}
    if _NAMED_BY.get(method) in params:
        headers["mcp-name"] = _header_value(params[_NAMED_BY[method]])
    tool = str(params.get("name"))
    for name, value in given.items():
        if name.startswith("mcp-param-"):
            wrapped = _WRAPPED.fullmatch(value)
            headers[name] = _header_value(
                relay.restored(
                    tool, base64.b64decode(wrapped[1]).decode() if wrapped else value
                )
            )
    return headers | dict(
        _mirrored_arguments(relay.input_schemas.get(tool), params.get("arguments"))
    )


async def events_of(response: aiohttp.ClientResponse) -> AsyncIterator[ServerEvent]:
    """A plain JSON reply counts as one event."""
    if response.content_type == "text/event-stream":
        reader = EventReader()
        async for chunk in response.content.iter_any():
            for event in reader.feed(chunk):
                yield event
    elif (
        body := await read_all(response)
    ) and response.content_type == "application/json":
        yield ServerEvent(body)
    elif not response.ok:
        raise UpstreamError(
            f"The MCP server answered with HTTP status {response.status}."
        )


async def masked(
    relay: Relay, remote: Remote, event: ServerEvent, session: Mapping[str, str]
) -> Json | None:
    """What the client gets for one of the server's events."""
    outcome = await asyncio.to_thread(lambda: relay.to_client(parse_reply(event.data)))
    if outcome.back:
        async with remote.request("POST", session, outcome.back):
            pass
    return outcome.onward
