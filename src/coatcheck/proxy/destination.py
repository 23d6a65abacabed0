"""Where one request goes: its upstream, URL, query and headers."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import quote, urlencode

import aiohttp
from starlette.requests import Request

from coatcheck.errors import AccessError, ForbiddenError, InputError
from coatcheck.gate import Segment
from coatcheck.protocols import Adapter
from coatcheck.proxy.choice import Choice
from coatcheck.proxy.routing import Address
from coatcheck.proxy.services import Services
from coatcheck.serving import headers_for_provider, is_a_key
from coatcheck.settings import Api

_PATH_PARAMETER = re.compile(r"\{(\w++)(?::\w++)?\}")
_QUERY_VALUE = re.compile(r"[\w.:;/+=|~,\-]*+", re.ASCII)
_LONGEST_MODEL = 2048  # as of an ARN in Bedrock
# Several APIs list their models at /v1/models, and each SDK has a header of its own.
_API_BY_HEADER: dict[str, Api] = {
    "anthropic-version": "anthropic",
    "x-goog-api-client": "gemini",
    "x-goog-api-key": "gemini",
}


class Destination:
    def __init__(self, services: Services, request: Request, adapter: Adapter) -> None:
        """Raises if the request may go nowhere. It may wait for the database."""
        self._client = services.client
        self._request = request
        self._adapter = adapter
        self._address: Address = request.state.address
        if ".." in request.scope["path"]:
            raise InputError("The URL's path must not have `..` in it.")
        self._query = self._checked_query()
        caller = adapter.caller.name
        allowed = adapter.settings.of_caller(caller).upstreams
        api = self._api()
        choice = Choice(services.upstreams, api, self._address, caller, allowed)
        model = self._model()
        if holder := adapter.stored_at():
            self._upstream = choice.for_stored(holder, model)
        else:
            self._upstream = choice.for_model(model)
        adapter.goes_to(self._upstream.name)
        self._headers = self._clients_headers()
        self._withheld_key = False
        if not choice.passes_keys_to(self._upstream):
            self._withhold_keys()
        if adapter.needs_own_key and self.lends_key:
            raise ForbiddenError(
                "This route reaches what other callers have stored at the provider. "
                "Watch mode passes it on only with your own key, never with the "
                "gate's. Ask for an upstream that has no `key` in the gate's settings."
            )

    @property
    def lends_key(self) -> bool:
        """Does the request sign in as the proxy, and not as its client?"""
        has_token = self._headers.get("authorization", "").startswith("Bearer ")
        signs_for_it = self._upstream.settings.kind == "bedrock" and not has_token
        return self._upstream.holds_key or signs_for_it

    @asynccontextmanager
    async def request(
        self,
        body: bytes | None,
        ids: Mapping[str, str] | None = None,
        *,
        is_retry: bool = False,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Sends `body` along the client's route. `ids` replace the path's own."""
        upstream = self._upstream
        method = self._adapter.route.method
        url = self._url(ids or self._adapter.route.ids)
        headers, secrets = await upstream.signed_in(method, url, self._headers, body)
        self._request.state.secrets.update(secret.encode() for secret in secrets)
        if is_retry:
            headers.pop("idempotency-key", None)  # it would get the same reply again
        ca_file = upstream.settings.ca_file
        async with self._client.request(
            method, url, headers, body, name=upstream.name, ca_file=ca_file
        ) as response:
            if refusal := await upstream.refusal_in(response):
                self._explain(refusal)
            yield response

    def _api(self) -> Api:
        adapter = self._adapter
        if adapter.api == "openai" and adapter.route.path.startswith("/v1/models"):
            for header, api in _API_BY_HEADER.items():
                if header in self._request.headers:
                    return api
            if "key" in self._request.query_params:
                return "gemini"
        return adapter.api

    def _checked_query(self) -> str:
        """Nothing in a URL is masked, so it may hold only what the protocol needs."""
        known = self._adapter.parameters
        pairs = self._request.query_params.multi_items()
        for name, value in pairs:
            if name not in known:
                raise InputError(
                    "The URL holds a parameter that is not checked. "
                    f"This route takes {', '.join(sorted(known)) or 'none'}."
                )
            if not _QUERY_VALUE.fullmatch(value):
                raise InputError(f"The URL's parameter {name} must be one ASCII word.")
        return urlencode([(name, value) for name, value in pairs if name != "key"])

    def _model(self) -> str:
        model = self._address.deployment or self._adapter.model
        if len(model) > _LONGEST_MODEL:
            raise InputError(f"The model's name is over {_LONGEST_MODEL} characters.")
        return model

    def _clients_headers(self) -> dict[str, str]:
        added = self._adapter.settings.forward_headers
        headers = headers_for_provider(self._request.headers, added, self._masked)
        # Out of the URL, where the logs of network proxies would keep it.
        if key := self._request.query_params.get("key"):
            headers.setdefault("x-goog-api-key", key)
        return headers

    def _masked(self, value: str) -> str:
        """With lasting tokens, so that an id stays the same in every request."""
        scope = self._adapter.caller.scope(None)
        (masked,) = scope.mask_segments([Segment(value, stable=True)])
        return masked.text

    def _withhold_keys(self) -> None:
        for name in list(filter(is_a_key, self._headers)):
            del self._headers[name]
            self._withheld_key = True

    def _url(self, ids: Mapping[str, str]) -> str:
        # An ARN is one segment to Bedrock; other servers' models have / in their names.
        safe = "" if self._adapter.api == "bedrock" else "/:"
        path = _PATH_PARAMETER.sub(
            lambda match: quote(ids[match[1]], safe), self._adapter.route.path
        )
        url = self._upstream.url_for(path, self._address.azure_base)
        return f"{url}?{self._query}" if self._query else url

    def _explain(self, refusal: str) -> None:
        """Raises if the upstream's own words would blame the wrong key."""
        name = self._upstream.name
        if self.lends_key:
            raise self._upstream.refused_key(refusal)
        if self._withheld_key:
            raise AccessError(
                f"The upstream {name} wants a key. The proxy holds none for it, and "
                "did not pass on yours, which may be another provider's. "
                f"Under [upstreams.{name}], set key or pass_keys = true."
            )
        if not any(map(is_a_key, self._headers)) and self._adapter.settings.client_keys:
            raise AccessError(
                f"The upstream {name} wants a key, and the proxy holds none for it. "
                f"Set upstreams.{name}.key; or send the provider's key as the API key, "
                "and your client key in X-Coatcheck-Key."
            )
