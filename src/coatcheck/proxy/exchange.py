"""One request's way through the gate: masked, sent upstream, checked and restored."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from urllib.parse import quote, urlencode

import aiohttp
from starlette.requests import Request

from coatcheck import statuses
from coatcheck.errors import InputError, UpstreamError
from coatcheck.gate import Gate
from coatcheck.protocols import (
    OUTCOMES,
    Adapter,
    Call,
    EventReader,
    ServerEvent,
    encode_json,
    error_response,
    parse_object,
    parse_reply,
    speaks_anthropic,
)
from coatcheck.proxy.observer import Observer
from coatcheck.serving import (
    SCOPE_HEADER,
    SUBJECT_HEADER,
    Sender,
    Upstream,
    headers_to_return,
    headers_to_send,
    read_all,
)
from coatcheck.store import Event

_KNOWN_PARAMETERS = frozenset(
    "api-version beta limit order after after_id before_id include include[] stream include_obfuscation".split()
)
_MALFORMED = (KeyError, TypeError, AttributeError)


@dataclass(frozen=True)
class Services:
    gate: Gate
    upstream: Upstream
    observer: Observer


def header_text(request: Request, name: str) -> str | None:
    """Starlette reads header bytes as Latin-1; clients write UTF-8."""
    value = request.headers.get(name)
    return None if value is None else value.encode("latin-1").decode("utf-8", "replace")


class Exchange:
    def __init__(
        self,
        services: Services,
        request: Request,
        body: bytes,
        route: str,
        adapter: type[Adapter],
    ) -> None:
        self._services, self._request, self._body, self._adapter_type = (
            services,
            request,
            body,
            adapter,
        )
        self._event = Event(request.state.caller, route, outcome="cancelled")
        self._adapter: Adapter | None = None

    async def run(self, sender: Sender) -> None:
        try:
            await self._relay(sender)
        except Exception as error:
            status, message = statuses.explained(error)
            self._event.outcome = OUTCOMES.get(status, "refused")
            if sender.started and self._adapter:
                await sender.write(
                    self._adapter.error_event(status, message).encoded(), last=True
                )
            else:
                response = error_response(
                    self._request.url.path, self._request.headers, status, message
                )
                await sender.whole(status, response.raw_headers, bytes(response.body))
        finally:
            self._event.counts = (
                self._event.counts.copy()
            )  # a cancelled scan may still be counting
            self._services.observer.record(self._event)

    async def _relay(self, sender: Sender) -> None:
        url = self._url()
        adapter, body = await asyncio.to_thread(self._masked)
        self._adapter, headers = (
            adapter,
            headers_to_send(self._request.headers),
        )
        async with self._services.upstream.request(
            self._request.method, url, headers, body
        ) as response:
            returned = headers_to_return(response.raw_headers)
            if response.ok and response.content_type == "text/event-stream":
                await sender.start(response.status, returned)
                return await self._stream(adapter, response, sender)
            reply = await read_all(response)
        if response.ok and adapter.checks_reply:
            reply = await asyncio.to_thread(_opened, adapter, reply)
        self._event.outcome = "ok" if response.ok else "provider error"
        return await sender.whole(response.status, returned, reply)

    def _url(self) -> str:
        request, settings = self._request, self._services.gate.settings
        path = request.scope["path"]
        if not _KNOWN_PARAMETERS.issuperset(request.query_params) or ".." in path:
            raise InputError(
                f"The URL holds a parameter that is not checked. Use only {', '.join(sorted(_KNOWN_PARAMETERS))}."
            )
        is_anthropic = speaks_anthropic(path, request.headers) and path.startswith(
            ("/v1/messages", "/v1/models")
        )
        base, path = (
            (settings.anthropic_url, path)
            if is_anthropic
            else (settings.openai_url, path.removeprefix("/v1"))
        )
        query = urlencode(request.query_params.multi_items())
        return f"{base.rstrip('/')}{quote(path, safe='/:')}{'?' * bool(query)}{query}"

    def _masked(self) -> tuple[Adapter, bytes | None]:
        request, counts = self._request, self._event.counts
        has_body = bool(self._body) or (
            request.method == "POST" and not request.path_params
        )
        scope_name, subject = (
            header_text(request, SCOPE_HEADER),
            header_text(request, SUBJECT_HEADER),
        )
        call = Call(
            self._services.gate,
            self._event.caller,
            scope_name,
            subject,
            request.path_params,
            lambda event: counts.update(event.counts),
        )
        with self._services.observer.masking_seconds.time():
            adapter = self._adapter_type(
                call, parse_object(self._body) if has_body else {}
            )
            adapter.mask()
        return adapter, encode_json(
            adapter.body
        ) if has_body and request.method == "POST" else None

    async def _stream(
        self, adapter: Adapter, response: aiohttp.ClientResponse, sender: Sender
    ) -> None:
        reader = EventReader()
        async for chunk in response.content.iter_any():
            if events := list(reader.feed(chunk)):
                await _send(sender, chain.from_iterable(map(adapter.translate, events)))
        adapter.end()
        self._event.outcome = "ok"
        await sender.write(b"", last=True)


def _broken() -> UpstreamError:
    return UpstreamError(
        "The upstream's reply does not follow its protocol, so it could not be checked."
    )


def _opened(adapter: Adapter, body: bytes) -> bytes:
    reply = parse_reply(body)
    try:
        adapter.whole(reply)
    except _MALFORMED:
        raise _broken() from None
    return encode_json(reply)


async def _send(sender: Sender, translated: Iterator[ServerEvent]) -> None:
    """What was checked before a failure still goes out, ahead of the error."""
    ready: list[bytes] = []
    try:
        await asyncio.to_thread(ready.extend, (event.encoded() for event in translated))
    except _MALFORMED:
        raise _broken() from None
    finally:
        if ready:
            await sender.write(b"".join(ready))
