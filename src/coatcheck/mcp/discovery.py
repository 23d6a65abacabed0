"""Finds the authorization server of the MCP server at `--url` (RFC 9728 and 8414)."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
from yarl import URL

from coatcheck.errors import InputError, NotFoundError, UpstreamError
from coatcheck.http_client import proxy_for
from coatcheck.mcp.remote import Remote
from coatcheck.protocols import Json, parse_object
from coatcheck.serving import is_loopback, read_all

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
_OPENID_METADATA = "/.well-known/openid-configuration"
_TIMEOUT = aiohttp.ClientTimeout(total=30)
_PARAMETER = re.compile(r'(?<![\w-])([\w-]+)=(?:"([^"]*)"|([^\s,"]+))')


@dataclass(frozen=True)
class Authority:
    """An authorization server, and what it calls the MCP server."""

    issuer: str
    metadata: Json
    resource: str
    scopes: Any  # those that the MCP server lists, or None
    server_url: URL

    @property
    def fingerprint(self) -> str:
        """Differs for another issuer or another resource."""
        identity = f"{self.issuer} {self.resource}".encode()
        return hashlib.sha256(identity).hexdigest()[:32]

    @property
    def names_itself(self) -> bool:
        """Whether it adds `iss` to its redirects (RFC 9207)."""
        return bool(self.metadata.get("authorization_response_iss_parameter_supported"))

    def endpoint(self, name: str) -> URL:
        """The URL of its `authorization`, `token` or another endpoint."""
        url = self.metadata.get(f"{name}_endpoint")
        if url is None:
            raise NotFoundError(f"The authorization server has no {name} endpoint.")
        return _trusted_url(url, self.server_url)


def challenge_parameters(response: aiohttp.ClientResponse) -> dict[str, str]:
    """The parameters of a reply's WWW-Authenticate headers."""
    challenges = ", ".join(response.headers.getall("www-authenticate", ()))
    return {
        name.lower(): quoted or bare
        for name, quoted, bare in _PARAMETER.findall(challenges)
    }


async def discover(remote: Remote) -> Authority:
    """Asks the MCP server where to sign in, and makes a client's checks."""
    if remote.has_credentials:
        raise NotFoundError("There is no sign-in, since --header sets Authorization.")
    server_url = URL(remote.url)
    urls = await _resource_metadata_urls(remote, server_url)
    document = await _first_document(urls, "authorization_servers")
    if document is None:
        raise NotFoundError("The MCP server offers no OAuth sign-in.")
    resource = document.get("resource")
    if not _covers(_parsed(resource), server_url):
        # Or a server could have the gate fetch it a token for some other one.
        raise UpstreamError("The MCP server's OAuth metadata is for another server.")
    issuers = document["authorization_servers"]
    issuer = str(issuers[0] if isinstance(issuers, list) else issuers)
    metadata = await _server_metadata(issuer, server_url)
    scopes = document.get("scopes_supported")
    return Authority(metadata["issuer"], metadata, str(resource), scopes, server_url)


async def fetch(
    method: str, url: URL, headers: Mapping[str, str], body: bytes | None = None
) -> tuple[int, Json]:
    """The reply's status and JSON object, if any. It sends no `--header` value."""
    try:
        async with aiohttp.request(
            method,
            url,
            headers={"accept": "application/json", **headers},
            data=body,
            allow_redirects=False,
            proxy=proxy_for(str(url)),
            timeout=_TIMEOUT,
        ) as response:
            return response.status, _object_in(await read_all(response))
    except (aiohttp.ClientError, TimeoutError):
        raise UpstreamError(f"Cannot reach {url.host} for the sign-in.") from None


def _object_in(body: bytes) -> Json:
    try:
        return parse_object(body)
    except InputError:
        return {}


async def _resource_metadata_urls(remote: Remote, server_url: URL) -> list[URL]:
    """Where the document may be. Only the MCP server's own origin is asked."""
    origin = server_url.origin()
    path = server_url.path.rstrip("/")
    urls = [origin.with_path(RESOURCE_METADATA + end) for end in (path, "")]
    ping = {"jsonrpc": "2.0", "id": 0, "method": "ping"}
    async with remote.request("POST", {}, ping) as response:
        named = _parsed(challenge_parameters(response).get("resource_metadata"))
    if named and _origin_of(named) == _origin_of(server_url):
        urls.insert(0, named)
    return urls


async def _server_metadata(issuer: str, server_url: URL) -> Json:
    url = _trusted_url(issuer, server_url)
    path = url.path.rstrip("/")
    paths = [SERVER_METADATA + path, _OPENID_METADATA + path, path + _OPENID_METADATA]
    metadata = await _first_document(map(url.with_path, paths), "token_endpoint")
    if metadata is None:
        raise UpstreamError(f"{url.host} publishes no authorization server metadata.")
    if str(metadata.get("issuer")).removesuffix("/") != issuer.removesuffix("/"):
        raise UpstreamError(f"The metadata of {url.host} names another issuer.")
    return metadata


async def _first_document(urls: Iterable[URL], required: str) -> Json | None:
    for url in dict.fromkeys(urls):
        status, document = await fetch("GET", url, {})
        if status == 200 and document.get(required):
            return document
    return None


def _parsed(value: Any) -> URL | None:
    try:
        url = URL(value)
        is_web = url.scheme in ("http", "https") and url.host and url.port
    except (TypeError, ValueError):
        return None
    return url if is_web else None


def _origin_of(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port


def _covers(resource: URL | None, server_url: URL) -> bool:
    """Whether `resource` is the server's URL, or a parent of it."""
    if resource is None or _origin_of(resource) != _origin_of(server_url):
        return False
    return f"{server_url.path}/".startswith(resource.path.rstrip("/") + "/")


def _trusted_url(value: Any, server_url: URL) -> URL:
    """A URL from metadata, to which the gate or a browser will send credentials."""
    url = _parsed(value)
    if url and is_loopback(url.host or ""):
        if is_loopback(server_url.host or ""):
            return url
    elif url and url.scheme == "https":
        return url
    raise UpstreamError(
        "The sign-in's URLs must use https, or be on this machine like the MCP server."
    )
