"""The desk's web app, with its workers."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting.model import Model
from coatcheck.desk.web import (
    admin,
    case_actions,
    case_page,
    intake_api,
    lists,
    signing_in,
)
from coatcheck.desk.web.pages import SignInNeededError, go, public_page
from coatcheck.desk.workers import working
from coatcheck.errors import SetupError
from coatcheck.revision import revision
from coatcheck.serving import (
    Guard,
    Rules,
    caller_with_key,
    is_loopback,
    refuse_weak_keys,
)

LARGEST_BODY = 70 << 20  # the largest mail, in base64
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
MultiPartParser.spool_max_size = (
    LARGEST_BODY  # or an upload would lie in a temporary file, readable
)


def _refusal(path: str, headers: Headers, status: int, message: str) -> Response:
    message = message.removeprefix("Coatcheck: ")
    if path.startswith("/api/"):
        return JSONResponse({"error": {"message": message}}, status)
    return public_page(
        headers.get("accept-language", ""), "error", status, problem=message
    )


async def _refuse(request: Request, error: Exception) -> Response:
    """FastAPI's own replies would quote the input."""
    if isinstance(error, SignInNeededError):
        return go("/login")
    if isinstance(error, RequestValidationError):
        faults = (
            f"{fault['loc'][-1]}: {fault['msg']}"
            for fault in error.errors()
            if fault["type"] != "extra_forbidden"
        )
        return _refusal(
            request.url.path,
            request.headers,
            400,
            "; ".join(faults) or "The body has an unknown field.",
        )
    is_missing = isinstance(error, HTTPException) and error.status_code in (404, 405)
    return _refusal(
        request.url.path,
        request.headers,
        *(
            (404, "There is no such page.")
            if is_missing
            else (400, "The request could not be read.")
        ),
    )


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            for name, value in (
                _HEADERS.items() if message["type"] == "http.response.start" else ()
            ):
                MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await app(scope, receive, sending)

    return wrapped


def create_app(
    desk: Desk,
    model: Model | None,
    host: str = "127.0.0.1",
    *,
    with_workers: bool = True,
) -> FastAPI:
    settings, running = desk.gate.settings, revision()
    refuse_weak_keys(host, settings)
    if not is_loopback(host) and not desk.users.count():
        raise SetupError(
            f"On {host}, whoever came first would become the admin. Run `coatcheck desk user NAME` first."
        )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        workers = ExitStack()
        if with_workers:
            workers.enter_context(working(desk, model))
        yield
        await run_in_threadpool(workers.close)

    def admit(scope: Scope, headers: Headers) -> None:
        if scope["path"].startswith("/api/"):
            scope.setdefault("state", {})["caller"] = caller_with_key(headers, settings)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.desk, app.state.last_reveals = desk, {}
    app.add_middleware(
        Guard,
        rules=Rules(
            settings.allowed_hosts, not is_loopback(host), LARGEST_BODY, admit, _refusal
        ),
    )
    app.add_middleware(_with_headers)
    for kind in (SignInNeededError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    for part in (signing_in, lists, case_page, case_actions, admin, intake_api):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"revision": running}

    return app
