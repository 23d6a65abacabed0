"""The proxy's routes. A route that is not listed here is refused."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.responses import Response

from coatcheck.deploy import faults as extras_faults
from coatcheck.gate import Gate
from coatcheck.protocols import PROTOCOLS, Adapter, error_response, spoken_api
from coatcheck.proxy import api, console_api, privacy_api
from coatcheck.proxy.exchange import Exchange
from coatcheck.proxy.observer import Observer
from coatcheck.proxy.rehearsing import Rehearsals
from coatcheck.proxy.reloading import Reloader
from coatcheck.proxy.routing import Routing, prefixes_of
from coatcheck.proxy.runtime import keep_up
from coatcheck.proxy.services import Services, ServicesOf, services_of
from coatcheck.proxy.threads import Threads
from coatcheck.proxy.watching import UnlistedExchange, WatchedExchange, is_watched
from coatcheck.proxy.withholding import Withholding
from coatcheck.revision import revision
from coatcheck.serving import (
    Guard,
    Relayed,
    Upstream,
    UpstreamClient,
    client_key_rules,
    upstreams_in,
)

_UNKNOWN_ROUTE = (
    "this route is not one that the gate can check, so nothing was passed on."
)
_BASE_URL = (
    "An OpenAI client's base_url ends in /v1; an Anthropic client's does not. "
    "A prefix in it must be an upstream's."
)
_SERVED = {
    "gemini": "Of Gemini, it serves generating, counting and embedding content, "
    "and not on Vertex AI's paths.",
    "bedrock": "Of Bedrock, it serves Converse, ConverseStream and CountTokens.",
}

_router = APIRouter()


def create_app(gate: Gate | None = None) -> FastAPI:
    gate = gate or Gate(lasting_tokens=True)
    upstreams = upstreams_in(gate.settings)
    observer = Observer(gate)
    app: FastAPI = FastAPIOffline(
        title="Coatcheck",
        version=revision(),
        lifespan=partial(_lifespan, gate, upstreams, observer),
        redoc_url=None,
        redirect_slashes=False,
    )
    rules = client_key_rules(
        gate.settings,
        keys_in_force=lambda: app.state.services.reloader.keys,
        on_refusal=observer.refused_keys.inc,
    )
    app.add_middleware(Guard, rules=rules)
    app.add_exception_handler(HTTPException, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    for protocol in PROTOCOLS:
        for methods, path in protocol.routes:
            endpoint = _endpoint(path, protocol)
            app.add_route(path, endpoint, methods.split(), include_in_schema=False)
    for router in (api.router, privacy_api.router, console_api.router, _router):
        app.include_router(router)
    app.mount("/page", console_api.PageFiles())
    paths = [getattr(route, "path", "") for route in app.routes]
    app.add_middleware(Routing, prefixes=prefixes_of(upstreams.values(), paths))
    app.add_middleware(Withholding)
    return app


@asynccontextmanager
async def _lifespan(
    gate: Gate, upstreams: Mapping[str, Upstream], observer: Observer, app: FastAPI
) -> AsyncIterator[None]:
    client = UpstreamClient(gate.settings.upstream_timeout)
    threads = Threads()
    reloader = Reloader(gate, observer)
    app.state.services = Services(gate, upstreams, client, observer, threads, reloader)
    app.state.rehearsals = Rehearsals(observer)
    upkeep = asyncio.create_task(keep_up(observer, reloader))
    yield
    upkeep.cancel()
    threads.close()
    await app.state.rehearsals.close()
    await observer.close()
    await client.close()
    gate.database.close()


def _endpoint(
    path: str, protocol: type[Adapter]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        services = await services_of(request)
        kind = WatchedExchange if is_watched(services) else Exchange
        exchange = kind(services, request, path, protocol)
        return Relayed(partial(exchange.run, await request.body()))

    return endpoint


@_router.get("/healthz", summary="The revision that is running")
async def health(request: Request) -> dict[str, str]:
    return {"revision": request.app.version}


@_router.post("/v1/extras", include_in_schema=False)
def check_extras(
    extras: Annotated[list[str], Body(embed=True, max_length=20)],
) -> dict[str, list[str]]:
    """For `coatcheck verify`. Unlike /healthz it does real work, so it needs a key."""
    return {"faults": extras_faults(extras)}


@_router.get(
    "/metrics", summary="Counters for Prometheus", dependencies=api.router.dependencies
)
def metrics(services: ServicesOf) -> Response:
    return Response(services.observer.metrics(), media_type=CONTENT_TYPE_LATEST)


async def _refuse(request: Request, error: Exception) -> Response:
    """FastAPI's own replies would quote the input."""
    status = 400
    if isinstance(error, RequestValidationError):
        faults = "; ".join(map(_described, error.errors()))
        cause = f"the JSON body is not as /docs describes it ({faults})."
    elif isinstance(error, HTTPException) and error.status_code == 400:
        cause = "the body is not valid JSON in UTF-8, or is nested too deeply."
    else:
        services = await services_of(request)
        if is_watched(services) and UnlistedExchange.takes(request):
            exchange = UnlistedExchange(services, request)
            return Relayed(partial(exchange.run, await request.body()))
        status = 404
        spoken = spoken_api(request.url.path, request.headers)
        cause = f"{_UNKNOWN_ROUTE} {_SERVED.get(spoken, _BASE_URL)}"
    return error_response(
        request.url.path, request.headers, status, f"Coatcheck: {cause}"
    )


def _described(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "extra_forbidden":
        return "an unknown field"
    return f"{fault['loc'][-1]}: {fault['msg']}"
