"""The gate as a streamable HTTP MCP server, in front of another."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache

import aiohttp
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from coatcheck import statuses
from coatcheck.errors import UpstreamError
from coatcheck.gate import Gate
from coatcheck.mcp.remote import SESSION, VERSION, Remote, events_of, masked, mirrored
from coatcheck.protocols import (
    Json,
    Relay,
    ServerEvent,
    encode_json,
    error_for,
    parse_object,
)
from coatcheck.serving import (
    Guard,
    Relayed,
    Sender,
    Upstream,
    client_key_rules,
    headers_to_return,
    headers_to_send,
    read_all,
)

PATH = "/mcp"
_JSON = [(b"content-type", b"application/json")]


class Crossing:
    """One HTTP request on its way through."""

    def __init__(
        self, relay: Relay, remote: Remote, request: Request, body: bytes
    ) -> None:
        self._relay, self._remote, self._request, self._body = (
            relay,
            remote,
            request,
            body,
        )
        self._headers = headers_to_send(request.headers)
        self._session = {
            name: value
            for name, value in self._headers.items()
            if name in (SESSION, VERSION, "authorization")
        }
        self._awaited_id: object = None

    async def run(self, sender: Sender) -> None:
        try:
            await self._pass(sender)
        except Exception as error:
            status, text = statuses.explained(error)
            reply = encode_json(error_for(self._awaited_id, text))
            if sender.started:
                await sender.write(
                    b""
                    if self._awaited_id is None
                    else ServerEvent(reply, b"message").encoded(),
                    last=True,
                )
            else:
                await sender.whole(
                    status if self._awaited_id is None else 200, _JSON, reply
                )

    async def _pass(self, sender: Sender) -> None:
        message = None
        if self._request.method == "POST":
            given = await asyncio.to_thread(parse_object, self._body)
            self._awaited_id = given.get("id") if "method" in given else None
            message, back = await asyncio.to_thread(self._relay.to_server, given)
            if message is None:
                return await (
                    sender.whole(200, _JSON, encode_json(back))
                    if back
                    else sender.whole(202, [], b"")
                )
            self._headers |= await asyncio.to_thread(
                mirrored, self._relay, message, self._headers
            )
        async with self._remote.request(
            self._request.method, self._headers, message
        ) as response:
            headers = headers_to_return(response.raw_headers)
            if response.content_type == "text/event-stream":
                await sender.start(response.status, headers)
                return await self._stream(response, sender)
            body = await read_all(response)
            reply = (
                await self._masked(ServerEvent(body))
                if body and response.content_type == "application/json"
                else None
            )
            return await sender.whole(
                response.status, headers, encode_json(reply) if reply else b""
            )

    async def _stream(self, response: aiohttp.ClientResponse, sender: Sender) -> None:
        can_resume = False
        async for event in events_of(response):
            can_resume |= bool(event.id)
            if not event.data:
                await sender.write(event.encoded())
            elif reply := await self._masked(event):
                await sender.write(event._replace(data=encode_json(reply)).encoded())
        if self._awaited_id is not None and not can_resume:
            raise UpstreamError("The MCP server ended its reply without an answer.")
        await sender.write(b"", last=True)

    async def _masked(self, event: ServerEvent) -> Json | None:
        reply = await masked(self._relay, self._remote, event, self._session)
        if reply and "method" not in reply:
            self._awaited_id = None
        return reply


def create_app(
    gate: Gate, scope_name: str | None, url: str, headers: Mapping[str, str]
) -> Starlette:
    @cache
    def relay_for(caller: str) -> Relay:
        return Relay(gate.scope(scope_name, caller=caller), gate.settings)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        client = Upstream(gate.settings.upstream_timeout)
        app.state.remote = Remote(url, client, headers)
        yield
        await client.close()

    async def endpoint(request: Request) -> Response:
        return Relayed(
            Crossing(
                relay_for(request.state.caller),
                request.app.state.remote,
                request,
                await request.body(),
            ).run
        )

    routes = [Route(PATH, endpoint, methods=["GET", "POST", "DELETE"])]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, rules=client_key_rules(gate.settings))],
        lifespan=lifespan,
    )
