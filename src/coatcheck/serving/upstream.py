"""The HTTP client toward a provider or an MCP server."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from functools import cache

import aiohttp
from yarl import URL

from coatcheck.errors import SetupError, UpstreamError
from coatcheck.http_client import proxy_for

MAX_REPLY = 256 << 20  # a batch of embeddings is far larger than any request

# Clients put names and addresses in headers of their own, so only known ones go on.
_FORWARDED = re.compile(
    r"authorization|(x-)?api-key|accept|user-agent|idempotency-key|x-client-request-id"
    r"|last-event-id|(openai|anthropic|x-stainless|mcp)-.+"
)
_NOT_RETURNED = frozenset(
    b"""connection keep-alive transfer-encoding upgrade trailer content-length
    content-encoding date server set-cookie alt-svc strict-transport-security
    etag""".split()
)
_PLAIN_URL = re.compile(r"https?://[^/?#\s]++[^?#\s]*+")
_CONNECT_SECONDS = 15


def checked_url(url: str, setting: str) -> str:
    if not _PLAIN_URL.fullmatch(url):
        raise SetupError(
            f"{setting} must be an http:// or https:// URL without a query."
        )
    return url


def headers_to_send(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value for name, value in headers.items() if _FORWARDED.fullmatch(name)
    }


def headers_to_return(
    headers: Iterable[tuple[bytes, bytes]],
) -> list[tuple[bytes, bytes]]:
    lowered = ((name.lower(), value) for name, value in headers)
    return [
        (name, value)
        for name, value in lowered
        if name not in _NOT_RETURNED and not name.startswith(b"access-control-")
    ]


class Upstream:
    """Make it inside the running event loop."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._proxy_for = cache(proxy_for)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # callers share this session
            timeout=aiohttp.ClientTimeout(
                sock_connect=min(timeout, _CONNECT_SECONDS), sock_read=timeout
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
        if body:
            headers = {**headers, "content-type": "application/json"}
        try:
            async with self._session.request(
                method,
                target,
                headers=headers,
                data=body,
                allow_redirects=False,
                proxy=self._proxy_for(str(target.origin())),
            ) as response:
                # The client would follow a redirect with its unmasked request.
                if 300 <= response.status < 400:
                    raise UpstreamError(
                        f"The upstream at {target.host} answered with a redirect. "
                        "Set its URL to the final address."
                    )
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise UpstreamError(self._cause(error, target)) from None

    def _cause(self, error: Exception, target: URL) -> str:
        if isinstance(
            error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
        ):
            return (
                f"Cannot connect to the upstream at {target.host}:{target.port}. "
                "Check its URL, and that it is running."
            )
        if isinstance(error, TimeoutError):
            return (
                f"The upstream was silent for {self._timeout:g} seconds "
                "(upstream_timeout). Try again."
            )
        return (
            "The upstream dropped the connection before its answer was complete. "
            "Try again."
        )


async def read_all(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY:
            raise UpstreamError(
                f"The upstream's reply is over the limit of {MAX_REPLY >> 20} MB."
            )
    return bytes(body)
