"""Lets a client of `--port` sign in to the MCP server behind the gate.

A client asks for a token whose `resource` is the URL that it calls, which is the
gate's. The server accepts only a token for its own URL. So the gate presents itself
as the authorization server, and passes each step on to the real one with `resource`
changed. It issues nothing and keeps nothing: the client is registered with the real
authorization server, the person consents there, and PKCE runs from end to end.

The gate's issuer URL holds a fingerprint of the real issuer and resource. If either
changes, clients see a new issuer, and keep their secrets and refresh tokens from it.

The browser goes straight back to the client, unless the real server adds its name to
the redirect as `iss`. A client would reject that name, so the browser then returns
through the gate, which checks the name and puts in its own.
"""

import base64
import json
import re
from urllib.parse import parse_qsl, urlencode

import aiohttp
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from yarl import URL

from coatcheck.errors import InputError, NotFoundError, UpstreamError
from coatcheck.mcp.discovery import (
    RESOURCE_METADATA,
    SERVER_METADATA,
    Authority,
    challenge_parameters,
    discover,
    fetch,
)
from coatcheck.mcp.remote import Remote
from coatcheck.protocols import Json, encode_json, parse_object
from coatcheck.serving import is_loopback

MCP_PATH = "/mcp"
PATH_PREFIXES = ("/.well-known/", "/oauth/")

_ISSUER_PATH = "/oauth/{fingerprint}"
_ENDPOINTS = ("authorization", "token", "registration", "revocation")
_COPIED_METADATA = ("scopes_supported", "code_challenge_methods_supported")
# Signed assertions are left out: their audience would be the gate's issuer URL.
_CLIENT_AUTHENTICATION = ["none", "client_secret_basic", "client_secret_post"]
_RELAYED_FEATURES = {
    "grant_types_supported": [
        "authorization_code",
        "refresh_token",
        "client_credentials",
    ],
    "token_endpoint_auth_methods_supported": _CLIENT_AUTHENTICATION,
    "revocation_endpoint_auth_methods_supported": _CLIENT_AUTHENTICATION,
}
_CHALLENGE_VALUE = re.compile(r"[ !#-\[\]-~]+")  # RFC 6750, section 3
_NO_STORE = {"cache-control": "no-store"}


def challenge_for_client(
    response: aiohttp.ClientResponse, remote: Remote, request: Request
) -> str | None:
    """The server's WWW-Authenticate, pointing to the gate and without free text."""
    is_challenge = response.status == 401 or "www-authenticate" in response.headers
    if not is_challenge or remote.has_credentials:
        return None
    given = challenge_parameters(response)
    parameters = [
        f'{name}="{given[name]}"'
        for name in ("error", "scope")
        if _CHALLENGE_VALUE.fullmatch(given.get(name, ""))
    ]
    metadata_url = _origin(request) + RESOURCE_METADATA + MCP_PATH
    parameters.append(f'resource_metadata="{metadata_url}"')
    return "Bearer " + ", ".join(parameters)


class SignIn:
    """Translates one step of a sign-in between the client's names and the real ones."""

    def __init__(self, request: Request, authority: Authority) -> None:
        self.authority = authority
        self.resource = _origin(request) + MCP_PATH
        self.issuer = _origin(request) + _ISSUER_PATH.format(
            fingerprint=authority.fingerprint
        )
        self.callback = f"{self.issuer}/callback"

    @classmethod
    async def of(cls, request: Request) -> "SignIn":
        """Refuses a request for an issuer that the gate no longer stands for."""
        authority = await discover(request.app.state.remote)
        if request.path_params.get("fingerprint") not in (None, authority.fingerprint):
            raise NotFoundError("The authorization server has changed. Sign in again.")
        return cls(request, authority)

    def translated(self, encoded: str) -> dict[str, str]:
        """The parameters of an authorization or token request, for the real server."""
        parameters = dict(parse_qsl(encoded))
        resource = parameters.get("resource", self.resource).removesuffix("/")
        if resource not in (self.resource, self.resource.removesuffix(MCP_PATH)):
            raise InputError(f"The resource must be {self.resource}.")
        parameters["resource"] = self.authority.resource
        if self.authority.names_itself and "redirect_uri" in parameters:
            parameters["redirect_uri"] = self.callback
        return parameters


async def _resource_metadata(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    document = {
        "resource": sign_in.resource,
        "authorization_servers": [sign_in.issuer],
        "bearer_methods_supported": ["header"],
    }
    if sign_in.authority.scopes is not None:
        document["scopes_supported"] = sign_in.authority.scopes
    return JSONResponse(document)


async def _server_metadata(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    real = sign_in.authority.metadata
    document: Json = {name: real[name] for name in _COPIED_METADATA if name in real}
    document["issuer"] = sign_in.issuer
    document["response_types_supported"] = ["code"]
    for name in _ENDPOINTS:
        if real.get(f"{name}_endpoint"):
            document[f"{name}_endpoint"] = f"{sign_in.issuer}/{name}"
    for name, relayed in _RELAYED_FEATURES.items():
        if isinstance(real.get(name), list):
            document[name] = [each for each in real[name] if each in relayed]
    if sign_in.authority.names_itself:
        document["authorization_response_iss_parameter_supported"] = True
    elif real.get("client_id_metadata_document_supported"):
        # Only here, since a client's own document cannot list the gate's callback.
        document["client_id_metadata_document_supported"] = True
    return JSONResponse(document)


async def _register(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    client = parse_object(await request.body())
    redirect_uris = client.get("redirect_uris")
    is_rerouted = sign_in.authority.names_itself and redirect_uris
    if is_rerouted:
        client["redirect_uris"] = [sign_in.callback]
    url = sign_in.authority.endpoint("registration")
    status, answer = await _post(request, url, "application/json", encode_json(client))
    if is_rerouted and "client_id" in answer:
        answer["redirect_uris"] = redirect_uris
    return JSONResponse(answer, status, _NO_STORE)


async def _authorize(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    parameters = sign_in.translated(request.url.query)
    if sign_in.authority.names_itself:
        redirect_uri = _loopback_url(request.query_params.get("redirect_uri", ""))
        parameters["state"] = _packed(redirect_uri, parameters.get("state", ""))
    url = sign_in.authority.endpoint("authorization").update_query(parameters)
    return RedirectResponse(str(url), 302, _NO_STORE)


async def _callback(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    parameters = dict(request.query_params)
    if parameters.get("iss") != sign_in.authority.issuer:
        raise InputError("This sign-in came back from another authorization server.")
    parameters["iss"] = sign_in.issuer
    redirect_uri, state = _unpacked(parameters.pop("state", ""))
    if state:
        parameters["state"] = state
    return RedirectResponse(str(redirect_uri.update_query(parameters)), 302, _NO_STORE)


async def _token(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    form = (await request.body()).decode(errors="replace")
    body = urlencode(sign_in.translated(form)).encode()
    return await _relay_form(request, sign_in.authority.endpoint("token"), body)


async def _revoke(request: Request) -> Response:
    sign_in = await SignIn.of(request)
    url = sign_in.authority.endpoint("revocation")
    return await _relay_form(request, url, await request.body())


async def _relay_form(request: Request, url: URL, body: bytes) -> Response:
    content_type = "application/x-www-form-urlencoded"
    status, answer = await _post(request, url, content_type, body)
    return JSONResponse(answer, status, _NO_STORE)


async def _post(
    request: Request, url: URL, content_type: str, body: bytes
) -> tuple[int, Json]:
    headers = {"content-type": content_type}
    if "authorization" in request.headers:
        headers["authorization"] = request.headers["authorization"]
    status, answer = await fetch("POST", url, headers, body)
    if 300 <= status < 400:
        raise UpstreamError("The authorization server answered with a redirect.")
    return (200 if status == 204 else status), answer


def _origin(request: Request) -> str:
    return str(request.base_url).removesuffix("/")


def _packed(redirect_uri: URL, state: str) -> str:
    """A `state` that carries the way back to the client."""
    return base64.urlsafe_b64encode(encode_json([str(redirect_uri), state])).decode()


def _unpacked(packed: str) -> tuple[URL, str]:
    try:
        redirect_uri, state = json.loads(base64.urlsafe_b64decode(packed))
    except (TypeError, ValueError):
        raise InputError("This sign-in did not start here. Sign in again.") from None
    return _loopback_url(str(redirect_uri)), str(state)


def _loopback_url(redirect_uri: str) -> URL:
    """The real server sees only the gate's callback, so it cannot check this URL.

    The gate therefore hands a code to no machine but the browser's own.
    """
    try:
        url = URL(redirect_uri)
        is_web = url.scheme in ("http", "https") and "@" not in url.raw_authority
        if is_web and is_loopback(url.host or ""):
            return url
    except ValueError:
        pass
    raise InputError(
        "With this authorization server, the client's redirect_uri must be on "
        "localhost. Give the gate a token with --header instead."
    )


ROUTES = [
    Route(RESOURCE_METADATA + MCP_PATH, _resource_metadata),
    Route(RESOURCE_METADATA, _resource_metadata),
    Route(SERVER_METADATA + _ISSUER_PATH, _server_metadata),
    Route(f"{_ISSUER_PATH}/registration", _register, methods=["POST"]),
    Route(f"{_ISSUER_PATH}/authorization", _authorize),
    Route(f"{_ISSUER_PATH}/callback", _callback),
    Route(f"{_ISSUER_PATH}/token", _token, methods=["POST"]),
    Route(f"{_ISSUER_PATH}/revocation", _revoke, methods=["POST"]),
]
