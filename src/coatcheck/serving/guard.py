"""Who may reach a server: the Host check, client keys and the limit on bodies."""

import asyncio
import difflib
import ipaddress
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coatcheck.errors import (
    ForbiddenError,
    InputError,
    SetupError,
    TooLargeError,
)
from coatcheck.serving.unpacking import unpacked
from coatcheck.settings import Settings
from coatcheck.statuses import explained

KEY_HEADER = "X-Coatcheck-Key"
SCOPE_HEADER = "X-Coatcheck-Scope"
SUBJECT_HEADER = "X-Coatcheck-Subject"
OWN_HEADERS = [KEY_HEADER, SCOPE_HEADER, SUBJECT_HEADER]
HIDDEN_HEADER = "x-coatcheck-hidden"  # of a reply
SHORTEST_KEY = 16
_EXAMPLE_KEY = "replace-with-"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refuse_weak_keys(host: str, settings: Settings) -> None:
    keys = _distinct_keys(settings)
    if not is_loopback(host):
        _refuse_guessable(keys, f"on {host}")


def refuse_weak_new_keys(old: Settings, new: Settings) -> None:
    """For a running server, which may be on any address."""
    _refuse_guessable(_distinct_keys(new) - _keys_in(old), "to be added while serving")


def _keys_in(settings: Settings) -> set[str]:
    return {key.get_secret_value() for key in settings.client_keys.values()}


def _distinct_keys(settings: Settings) -> set[str]:
    keys = _keys_in(settings)
    if "" in keys or len(keys) < len(settings.client_keys):
        raise SetupError("Each client key must be set, and differ from the others.")
    return keys


def _refuse_guessable(keys: set[str], when: str) -> None:
    remedy = "Make one with `openssl rand -hex 24`."
    if any(len(key) < SHORTEST_KEY for key in keys):
        raise SetupError(
            f"Client keys need {SHORTEST_KEY} characters or more {when}. {remedy}"
        )
    if any(key.startswith(_EXAMPLE_KEY) for key in keys):
        raise SetupError(f"A client key is still the manual's example. {remedy}")


def refuse_unknown_headers(headers: Mapping[str, str]) -> None:
    """A misspelt header would silently drop a scope, or a subject's consent."""
    for name in map(str.title, headers.keys()):
        is_ours = name.replace("_", "-").startswith(("X-Coat", "Coatcheck-"))
        if is_ours and name not in OWN_HEADERS:
            (nearest,) = difflib.get_close_matches(
                name[:60], OWN_HEADERS, n=1, cutoff=0
            )
            raise InputError(
                f"The header {name[:60]} is not one of Coatcheck's. "
                f"Did you mean {nearest}?"
            )


@dataclass(frozen=True)
class Rules:
    allowed_hosts: list[str]
    any_host: bool  # with no allowed_hosts, since keys or logins protect the server
    largest_body: int
    admit: Callable[[Scope, Headers], None]  # raises to refuse, before the body is read
    refusal: Callable[[str, Headers, int, str], Response]


class Guard:
    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app, self._rules = app, rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] != "http":
            await send({"type": "websocket.close"})
        else:
            # At shutdown, uvicorn would log a traceback for each request that it ends.
            with suppress(asyncio.CancelledError):
                await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            if not self._is_own_site(headers):
                raise ForbiddenError(
                    "This Host or Origin is not one of this server's. "
                    "Add its name to allowed_hosts."
                )
            refuse_unknown_headers(headers)
            self._rules.admit(scope, headers)
            body = await self._body(headers, receive)
            if body and (encoding := headers.get("content-encoding")):
                limit = self._rules.largest_body
                body = await asyncio.to_thread(unpacked, body, encoding, limit)
            if body is not None:
                await self._app(scope, _replaying(body, receive), send)
        except Exception as error:
            # The server would log its message, which may quote the request.
            refusal = self._rules.refusal(scope["path"], headers, *explained(error))
            await refusal(scope, receive, send)

    def _is_own_site(self, headers: Headers) -> bool:
        """Another site's page can reach loopback by a form, or by its own DNS name."""
        allowed = self._rules.allowed_hosts
        host = headers.get("host", "")
        origin = headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            sender = urlsplit(origin or "")
        except ValueError:
            return False
        is_own_origin = sender.netloc == host or sender.hostname in allowed
        if origin is not None and not is_own_origin:
            return False
        takes_any_name = self._rules.any_host and not allowed
        return is_loopback(name) or name in allowed or takes_any_name

    async def _body(self, headers: Headers, receive: Receive) -> bytes | None:
        """None if the client has hung up."""
        body = bytearray()
        limit = self._rules.largest_body
        while max(len(body), int(headers.get("content-length", 0))) <= limit:
            if (message := await receive())["type"] != "http.request":
                return None
            body += message.get("body", b"")
            if not message.get("more_body") and len(body) <= limit:
                return bytes(body)
        raise TooLargeError(
            f"The body is over the limit of {limit >> 20} MB. Send less at once."
        )


def _replaying(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return pending.pop() if pending else await receive()

    return replay
