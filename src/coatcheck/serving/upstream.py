"""The HTTP client toward a provider or an MCP server."""

import re
import urllib.request
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from functools import cache

import aiohttp
from yarl import URL

from coatcheck.errors import SetupError, UpstreamError

MAX_REPLY = 256 << 20  # a batch of embeddings is far larger than any request

# Clients put user names and addresses in headers of their own, so only known ones go on.
_SENT = re.compile(
    r"authorization|(x-)?api-key|accept|user-agent|idempotency-key|x-client-request-id|last-event-id|(openai|anthropic|x-stainless|mcp)-.+"
)
_NOT_RETURNED = frozenset(
    "connection keep-alive transfer-encoding upgrade trailer content-length content-encoding date server "
    "set-cookie alt-svc "
    "strict-transport-security etag".split()
)


def checked_url(url: str, setting: str) -> str:
    if not re.match(r"https?://[^/?#\s]+[^?#\s]*$", url):
        raise SetupError(
            f"{setting} must be an http:// or https:// URL without a query."
        )
    return url


def headers_to_send(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if _SENT.fullmatch(name)}


def headers_to_return(
    headers: Iterable[tuple[bytes, bytes]],
) -> list[tuple[bytes, bytes]]:
    lowered = ((name.lower(), value) for name, value in headers)
    return [
        (name, value)
        for name, value in lowered
        if name.decode() not in _NOT_RETURNED
        and not name.startswith(b"access-control-")
    ]


@cache
def _network_proxy(scheme: str, host: str) -> str | None:
    is_local = host in ("localhost", "127.0.0.1", "::1")
    return (
        None
        if is_local or urllib.request.proxy_bypass(host)
        else urllib.request.getproxies().get(scheme)
    )


class Upstream:
    """Make it inside the running event loop."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # callers share this session
            timeout=aiohttp.ClientTimeout(
                sock_connect=min(timeout, 15), sock_read=timeout
            ),
        )

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Leaving the block early closes the connection, which cancels the call."""
        target = URL(url, encoded=True)
        headers = {**headers, "content-type": "application/json"} if body else headers
        proxy = _network_proxy(target.scheme, target.host or "")
        try:
            async with self._session.request(
                method,
                target,
                headers=headers,
                data=body,
                allow_redirects=False,
                proxy=proxy,
            ) as response:
                if (
                    300 <= response.status < 400
                ):  # the client would follow it with its unmasked request
                    raise UpstreamError(
                        f"The upstream at {target.host} answered with a redirect. Set its URL to the final address."
                    )
                yield response
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise UpstreamError(
                f"Cannot connect to the upstream at {target.host}:{target.port}. Check its URL, and that it is running."
            ) from None
        except TimeoutError:
            raise UpstreamError(
                f"The upstream was silent for {self._timeout:g} seconds (upstream_timeout). Try again."
            ) from None
        except aiohttp.ClientError:
            raise UpstreamError(
                "The upstream dropped the connection before its answer was complete. Try again."
            ) from None


async def read_all(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY:
            raise UpstreamError(
                f"The upstream's reply is over the limit of {MAX_REPLY >> 20} MB."
            )
    return bytes(body)
