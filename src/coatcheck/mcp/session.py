"""One client's dealings with an HTTP server, which outlast the server's sessions.

In revision 2025-11-25 a server that has lost a session answers 404 and runs nothing.
The gate then opens a new session and sends the request once more.

A new session may reuse the old one's event ids and request ids. So after a renewal the
client sees those ids behind a prefix, and what it sends under an earlier prefix is
refused: it would resume another call's stream, or answer another question.

Revision 2026-07-28 has no sessions, and its requests pass straight through.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp

from coatcheck.errors import ConflictError, InputError
from coatcheck.mcp.messages import (
    CANCELLED,
    is_initialize,
    is_request,
    is_response,
    parameter,
)
from coatcheck.mcp.remote import (
    LAST_EVENT_HEADER,
    SESSION_HEADER,
    VERSION_HEADER,
    Remote,
    frames_of,
    no_answer,
)
from coatcheck.mcp.renewal import Setup
from coatcheck.protocols import Frame, Json, Relay, modern_version, parse_reply


@dataclass(frozen=True)
class Reply:
    """The server's reply to one HTTP request."""

    response: aiohttp.ClientResponse
    request_headers: Mapping[str, str]
    prefix: str  # of the server's session that it came from
    is_listener: bool  # whether it is the stream that belongs to no call


class Session:
    """Sends a client's restored messages, and masks what comes back."""

    def __init__(self, relay: Relay, remote: Remote) -> None:
        self._relay = relay
        self._remote = remote
        self._setup = Setup()
        self._renewal = asyncio.Condition()
        self._renewal_count = 0
        self._has_listened = False
        self._listener_event_id: str | None = None
        self.id: str | None = None  # the server's, which a renewal changes

    @property
    def is_initialized(self) -> bool:
        """Whether a handshake has succeeded."""
        return self._setup.version is not None

    @property
    def _prefix(self) -> str:
        return f"renewal-{self._renewal_count}:" if self._renewal_count else ""

    @asynccontextmanager
    async def request(
        self, method: str, headers: Mapping[str, str], message: Json | None = None
    ) -> AsyncIterator[Reply]:
        """Sends a request, and again in a new session if the server lost this one."""
        async with self._attempt(method, headers, message) as reply:
            if not self._calls_for_renewal(reply, message):
                yield reply
                return
        await self._renew(reply)
        async with self._attempt(method, headers, message) as reply:
            yield reply

    async def frames(self, reply: Reply) -> AsyncIterator[Frame]:
        """The reply's frames. Their data must go through `masked`."""
        async for frame in frames_of(reply.response):
            if frame.id:
                frame = frame._replace(id=reply.prefix.encode() + frame.id)
            if frame.id and reply.is_listener:
                self._listener_event_id = frame.id.decode(errors="replace")
            yield frame

    async def masked(
        self, reply: Reply, data: bytes, request: Json | None
    ) -> Json | None:
        """What the client gets for one message in the reply to `request`."""
        message = await asyncio.to_thread(parse_reply, data)
        if "jsonrpc" not in message:
            raise no_answer(reply.response)
        if not is_response(message):
            _add_prefix(message, reply.prefix)
        elif request and is_request(request):
            message["id"] = request["id"]  # a refusal may come with a null id
            if isinstance(message.get("result"), dict):
                self._setup.record(request, message["result"])
        outcome = await asyncio.to_thread(self._relay.to_client, message)
        if outcome.back:
            headers = _only(
                reply.request_headers, "authorization", SESSION_HEADER, VERSION_HEADER
            )
            async with self.request("POST", headers, outcome.back):
                pass
        return outcome.onward

    async def wait_for_renewal(self, reply: Reply) -> None:
        """Returns once the session that gave this reply has been replaced."""
        async with self._renewal:
            await self._renewal.wait_for(lambda: self._prefix != reply.prefix)

    @asynccontextmanager
    async def _attempt(
        self, method: str, headers: Mapping[str, str], message: Json | None
    ) -> AsyncIterator[Reply]:
        prefix = self._prefix
        event_id = headers.get(LAST_EVENT_HEADER)
        is_listener = method == "GET" and event_id in (None, self._listener_event_id)
        headers = self._headers_for(message, headers)
        if event_id and is_listener and not event_id.startswith(prefix):
            del headers[LAST_EVENT_HEADER]  # the new session's stream starts afresh
        elif event_id:
            headers[LAST_EVENT_HEADER] = _without_prefix(event_id, prefix)
        if prefix and message and is_response(message):
            message = message | {"id": _server_id(message.get("id"), prefix)}
        async with self._remote.request(method, headers, message) as response:
            if response.ok and is_initialize(message):
                self.id = response.headers.get(SESSION_HEADER)
            if response.ok and is_listener:
                self._has_listened = True
            yield Reply(response, headers, prefix, is_listener)

    def _headers_for(
        self, message: Json | None, given: Mapping[str, str]
    ) -> dict[str, str]:
        headers = dict(given)
        if message and modern_version(message):
            return headers
        if self._renewal_count or is_initialize(message):
            headers.pop(SESSION_HEADER, None)
        if self.id:
            headers[SESSION_HEADER] = self.id
        if self._setup.version:
            headers[VERSION_HEADER] = self._setup.version
        return headers

    def _calls_for_renewal(self, reply: Reply, message: Json | None) -> bool:
        is_lost = (
            reply.response.status == 404
            and SESSION_HEADER in reply.request_headers
            and self.is_initialized
        )
        if reply.is_listener:
            # A server without such a stream may answer 404 to every GET.
            return is_lost and self._has_listened
        return is_lost and is_request(message) and not modern_version(message or {})

    async def _renew(self, refusal: Reply) -> None:
        async with self._renewal:
            if self._prefix != refusal.prefix:
                return  # another request was refused first, and has renewed it
            credentials = _only(refusal.request_headers, "authorization")
            self.id = await self._setup.repeat(self._remote, credentials)
            self._renewal_count += 1
            self._has_listened = False
            self._renewal.notify_all()


def _only(headers: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: headers[name] for name in names if name in headers}


def _add_prefix(message: Json, prefix: str) -> None:
    """To the id of a request that the server makes or cancels."""
    if not prefix:
        return
    cancelled_id = parameter(message, "requestId")
    if is_request(message):
        message["id"] = prefix + json.dumps(message["id"])
    elif message["method"] == CANCELLED and cancelled_id is not None:
        message["params"]["requestId"] = prefix + json.dumps(cancelled_id)


def _server_id(client_id: Any, prefix: str) -> Any:
    try:
        return json.loads(_without_prefix(str(client_id), prefix))
    except ValueError:
        raise InputError("The MCP server made no request with this id.") from None


def _without_prefix(client_id: str, prefix: str) -> str:
    if not client_id.startswith(prefix):
        raise ConflictError(
            "The MCP server lost its session during this call, which may have run."
        )
    return client_id.removeprefix(prefix)
