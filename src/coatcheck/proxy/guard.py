"""Who may reach a server: the Host check, client keys and the limit on bodies."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coatcheck.errors import AccessError, SetupError
from coatcheck.gate.gate import LOCAL_CALLER
from coatcheck.proxy import wire
from coatcheck.proxy.failures import error_response, explained
from coatcheck.settings import Settings

KEY_HEADER = "X-Coatcheck-Key"
SHORTEST_KEY = 16
_OPEN_PATHS = ("/", "/healthz", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/page/", "/static-offline-docs/")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refuse_unsafe_address(host: str, settings: Settings) -> None:
    keys = [key.get_secret_value() for key in settings.client_keys.values()]
    if not is_loopback(host) and not keys:
        raise SetupError(f"Serving on {host} would let anyone on the network open tokens. Set client_keys first.")
    if "" in keys or len(set(keys)) < len(keys):
        raise SetupError("Each client key must be set, and differ from the others.")
    if not is_loopback(host) and min(map(len, keys)) < SHORTEST_KEY:
        raise SetupError(
            f"Client keys need {SHORTEST_KEY} characters or more on {host}. Make one with `openssl rand -hex 24`."
        )


class Guard:
    """Sets `caller` in the request's state."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        headers, path = Headers(scope=scope), scope["path"]
        if not self._is_own_site(headers):
            message = "Coatcheck: this Host or Origin is not one of this server's. Add its name to allowed_hosts."
            return await error_response(path, headers, 403, message)(scope, receive, send)
        try:
            if path not in _OPEN_PATHS and not path.startswith(_OPEN_FOLDERS):
                scope.setdefault("state", {})["caller"] = self._caller(headers)
            body = await _body(headers, receive)
            return await self._app(scope, _replaying(body, receive), send) if body is not None else None
        except Exception as error:  # the server would log its message, which may quote the request
            return await error_response(path, headers, *explained(error))(scope, receive, send)

    def _is_own_site(self, headers: Headers) -> bool:
        """A page of another site can reach loopback through a form, or by pointing its own name there."""
        allowed, host, origin = self._settings.allowed_hosts, headers.get("host", ""), headers.get("origin")
        try:
            name, sender = urlsplit(f"//{host}").hostname or "", urlsplit(origin or "")
        except ValueError:
            return False
        if origin is not None and sender.netloc != host and sender.hostname not in allowed:
            return False
        return is_loopback(name) or name in allowed or bool(self._settings.client_keys and not allowed)

    def _caller(self, headers: Headers) -> str:
        if not self._settings.client_keys:
            return LOCAL_CALLER
        shown = headers.get(KEY_HEADER, "").encode()
        for name, key in self._settings.client_keys.items():
            if hmac.compare_digest(shown, key.get_secret_value().encode()):
                return name
        raise AccessError(f"This server needs a client key. Send yours in the {KEY_HEADER} header.")


async def _body(headers: Headers, receive: Receive) -> bytes | None:
    """None if the client has hung up."""
    if int(headers.get("content-length", 0)) > wire.MAX_BODY:
        raise wire.too_large()
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > wire.MAX_BODY:
            raise wire.too_large()
        if not message.get("more_body"):
            return bytes(body)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return pending.pop() if pending else await receive()

    return replay
