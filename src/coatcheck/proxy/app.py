"""The proxy's routes. A route that is not listed here is refused."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles

from coatcheck.deploy import faults as extras_faults
from coatcheck.gate import Gate
from coatcheck.protocols import (
    Adapter,
    Chat,
    Embeddings,
    Listing,
    Messages,
    Responses,
    error_response,
)
from coatcheck.proxy import api, privacy_api
from coatcheck.proxy.exchange import Exchange, Services
from coatcheck.proxy.observer import Observer
from coatcheck.revision import revision
from coatcheck.serving import Guard, Relayed, Upstream, checked_url, client_key_rules

ROUTES: tuple[tuple[str, str, type[Adapter]], ...] = (
    ("POST", "/v1/chat/completions", Chat),
    ("POST", "/v1/messages", Messages),
    ("POST", "/v1/messages/count_tokens", Messages),
    ("POST", "/v1/embeddings", Embeddings),
    ("POST", "/v1/responses", Responses),
    ("POST", "/v1/responses/input_tokens", Responses),
    ("POST", "/v1/responses/compact", Responses),
    ("GET DELETE", "/v1/responses/{stored_id}", Responses),
    ("POST", "/v1/responses/{stored_id}/cancel", Responses),
    ("GET", "/v1/responses/{stored_id}/input_items", Responses),
    ("POST", "/v1/conversations", Responses),
    ("GET POST DELETE", "/v1/conversations/{stored_id}", Responses),
    ("GET POST", "/v1/conversations/{stored_id}/items", Responses),
    ("GET DELETE", "/v1/conversations/{stored_id}/items/{item_id}", Responses),
    ("GET", "/v1/models", Listing),
    ("GET", "/v1/models/{model:path}", Listing),
)
_PAGE = Path(__file__).with_name("page")
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"
}
_SCANNING_THREADS = 32  # enough that a few huge requests leave room for small ones
_UNKNOWN_ROUTE = (
    "Coatcheck: this route is not one that the gate can check, so nothing was passed on. "
    "An OpenAI client's base_url ends in /v1; an Anthropic client's does not."
)


def create_app(gate: Gate | None = None) -> FastAPI:
    gate = gate or Gate(lasting_tokens=True)
    checked_url(gate.settings.openai_url, "openai_url")
    checked_url(gate.settings.anthropic_url, "anthropic_url")
    observer, running = Observer(gate), revision()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(
            ThreadPoolExecutor(_SCANNING_THREADS)
        )
        upstream = Upstream(gate.settings.upstream_timeout)
        app.state.services = Services(gate, upstream, observer)
        housekeeping = asyncio.create_task(observer.keep_house())
        yield
        housekeeping.cancel()
        await observer.flush()
        await upstream.close()

    app: FastAPI = FastAPIOffline(
        title="Coatcheck",
        version=running,
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(Guard, rules=client_key_rules(gate.settings))
    app.add_exception_handler(HTTPException, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    for methods, path, adapter in ROUTES:
        app.add_route(
            path, _endpoint(path, adapter), methods.split(), include_in_schema=False
        )
    app.include_router(api.router)
    app.include_router(privacy_api.router)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    @app.get("/healthz", summary="The revision that is running")
    async def health() -> dict[str, str]:
        return {"revision": running}

    @app.post("/v1/extras", include_in_schema=False)
    def check_extras(
        extras: Annotated[list[str], Body(embed=True, max_length=20)],
    ) -> dict[str, list[str]]:
        """For `coatcheck verify`. Unlike /healthz it does real work, so it asks for a client key."""
        return {"faults": extras_faults(extras)}

    @app.get("/metrics", summary="Counters for Prometheus")
    def metrics() -> Response:
        return Response(observer.metrics(), media_type=CONTENT_TYPE_LATEST)

    return app


def _endpoint(
    path: str, adapter: type[Adapter]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return Relayed(
            Exchange(
                request.app.state.services,
                request,
                await request.body(),
                f"{request.method} {path}",
                adapter,
            ).run
        )

    return endpoint


async def _refuse(request: Request, error: Exception) -> Response:
    """FastAPI's own replies would quote the input."""
    if isinstance(error, RequestValidationError):
        faults = (
            f"{fault['loc'][-1]}: {fault['msg']}"
            if fault["type"] != "extra_forbidden"
            else "an unknown field"
            for fault in error.errors()
        )
        status, message = (
            400,
            f"Coatcheck: the JSON body is not as /docs describes it ({'; '.join(faults)}).",
        )
    elif isinstance(error, HTTPException) and error.status_code == 400:
        status, message = (
            400,
            "Coatcheck: the body is not valid JSON in UTF-8, or is nested too deeply.",
        )
    else:
        status, message = 404, _UNKNOWN_ROUTE
    return error_response(request.url.path, request.headers, status, message)
