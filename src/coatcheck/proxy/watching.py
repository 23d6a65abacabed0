"""Watch mode: a request and its reply pass unchanged, and a copy is examined later."""

import time
from collections import Counter
from contextlib import suppress
from functools import partial
from urllib.parse import quote

import aiohttp
from starlette.requests import Request

from coatcheck.errors import CoatcheckError, NotFoundError
from coatcheck.protocols import (
    MAX_BODY,
    OUTCOMES,
    Adapter,
    DatabaseUse,
    Route,
    error_response,
    parse_object,
    spoken_api,
)
from coatcheck.proxy.destination import Destination
from coatcheck.proxy.exchange import header_text
from coatcheck.proxy.rehearsing import (
    NothingStored,
    Recording,
    Rehearsals,
    WatchedCaller,
)
from coatcheck.proxy.services import Services
from coatcheck.serving import SUBJECT_HEADER, Sender, headers_to_return, read_all
from coatcheck.settings import Api
from coatcheck.statuses import explained
from coatcheck.store import WATCHED, Count, Event

_MODE = (b"x-coatcheck-mode", b"watch; nothing is protected")
_PROVIDERS_PATHS = ("/v1", "/v2/", "/model/", "/upload/")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def is_watched(services: Services) -> bool:
    gate = services.gate
    return gate.settings.of_caller(gate.caller).mode == "watch"


class WatchedExchange:
    def __init__(
        self, services: Services, request: Request, path: str, protocol: type[Adapter]
    ) -> None:
        """`path` is the route's, with its parameters unfilled."""
        self._services = services
        self._request = request
        self._route = Route(request.method, path, request.path_params)
        self._protocol = protocol
        action = f"{request.method} {path}"
        self._event = Event(request.state.caller, action, f"{WATCHED}, cancelled")
        self._counts = Counter[Count]()

    async def run(self, body: bytes, sender: Sender) -> None:
        masked = partial(self._masked, body)
        recording = Recording(self._event, self._counts, masked, len(body))
        try:
            await self._relay(body, sender, recording)
        except Exception as error:
            await self._fail(error, sender)
        finally:
            rehearsals: Rehearsals = self._request.app.state.rehearsals
            rehearsals.add(recording)

    async def _relay(self, body: bytes, sender: Sender, recording: Recording) -> None:
        began = time.perf_counter()
        choose = partial(self._destination, body)
        destination = await self._services.threads.run(DatabaseUse.NONE, choose)
        recording.seconds = time.perf_counter() - began
        async with destination.request(body or None) as response:
            headers = [*headers_to_return(response.raw_headers), _MODE]
            if not response.ok:
                self._event.outcome = f"{WATCHED}, provider error"
                await sender.whole(response.status, headers, await read_all(response))
                return
            await sender.start(response.status, headers + _length_of(response))
            copy = recording.reply = bytearray()
            recording.media_type = response.content_type
            try:
                async for chunk in response.content.iter_any():
                    await sender.write(chunk)
                    if len(copy) <= MAX_BODY:
                        copy += chunk
                self._event.outcome = WATCHED
            finally:
                recording.is_cut = (
                    self._event.outcome != WATCHED or len(copy) > MAX_BODY
                )
        await sender.write(b"", last=True)

    async def _fail(self, error: Exception, sender: Sender) -> None:
        """A reply that has begun is left unfinished, as the upstream left it."""
        status, message = explained(error)
        self._event.outcome = f"{WATCHED}, {OUTCOMES.get(status, 'refused')}"
        if sender.started:
            return
        request = self._request
        response = error_response(request.url.path, request.headers, status, message)
        await sender.whole(status, [*response.raw_headers, _MODE], bytes(response.body))

    def _destination(self, body: bytes) -> Destination:
        """Of the body, it needs only the model's name."""
        named = {}
        with suppress(CoatcheckError):
            named["model"] = parse_object(body).get("model")
        return _UncheckedDestination(
            self._services, self._request, self._adapter(named)
        )

    def _masked(self, body: bytes) -> Adapter:
        """What an exchange does before it sends, with the same refusals."""
        has_body = bool(body) or (self._route.method == "POST" and not self._route.ids)
        adapter = self._adapter(parse_object(body) if has_body else {})
        Destination(self._services, self._request, adapter)
        adapter.mask()
        return adapter

    def _adapter(self, body: dict[str, object]) -> Adapter:
        caller = WatchedCaller(
            self._services.gate,
            self._event.caller,
            None,
            header_text(self._request, SUBJECT_HEADER),
            lambda event: self._counts.update(event.counts),
        )
        adapter = self._protocol(caller, self._route, body)
        adapter.stored = NothingStored(caller)
        return adapter


class UnlistedExchange(WatchedExchange):
    """On a provider's route that the gate cannot check, and would refuse."""

    def __init__(self, services: Services, request: Request) -> None:
        path = quote(request.scope["raw_path"], safe="/:%")
        super().__init__(services, request, path, Adapter)
        self._event.action = f"{request.method} another route"  # a path can hold values

    @staticmethod
    def takes(request: Request) -> bool:
        """A slip in the path of the gate's own API must not reach a provider."""
        path: str = request.scope["path"]
        own = request.app.openapi()["paths"]
        if path.startswith(tuple(own)) or request.method not in _METHODS:
            return False
        return path.startswith(_PROVIDERS_PATHS)

    def _destination(self, body: bytes) -> Destination:
        destination = super()._destination(body)
        if destination.lends_key:
            raise NotFoundError(
                "This route is not one that the gate can check. Watch mode passes it "
                "on only with your own key for the provider, never with the gate's. "
                "Ask for an upstream that has no `key` in the gate's settings."
            )
        return destination

    def _masked(self, body: bytes) -> Adapter:
        raise NotFoundError("This route is not one that the gate can check.")


class _UncheckedDestination(Destination):
    def _checked_query(self) -> str:
        parameters = self._request.scope["query_string"].split(b"&")
        kept = [each for each in parameters if not each.startswith(b"key=")]
        return quote(b"&".join(kept), safe="%&=+/:,;@!$'()*[]?")

    def _api(self) -> Api:
        if type(self._adapter) is Adapter:
            return spoken_api(self._request.scope["path"], self._request.headers)
        return super()._api()

    def _clients_headers(self) -> dict[str, str]:
        headers = super()._clients_headers()
        if content_type := self._request.headers.get("content-type"):
            headers["content-type"] = content_type
        return headers

    def _masked(self, value: str) -> str:
        return value


def _length_of(response: aiohttp.ClientResponse) -> list[tuple[bytes, bytes]]:
    """The header that gives it, unless the body is being unpacked on its way."""
    if response.content_length is None or "content-encoding" in response.headers:
        return []
    return [(b"content-length", b"%d" % response.content_length)]
