"""Signing in through `--port`, with the official client, server and authorization server."""

import asyncio
import base64
import secrets
import time
from contextlib import asynccontextmanager, contextmanager
from types import SimpleNamespace

import httpx
import httpx2
import pytest
from anyio.from_thread import BlockingPortal
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken
from mcp.server.auth.routes import create_auth_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from yarl import URL

from coatcheck.serving import in_background
from tests.mcp.parties import REVISIONS, http_gate, request, stdio_gate
from tests.support.helpers import EMAIL, tokens_in

RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp"
SERVER_METADATA = "/.well-known/oauth-authorization-server"


class Provider:
    """An authorization server's store. The person always consents, and a token is bound to its `resource`."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.redirect_extras = {}
        self.sign_in_count = 0

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        self.sign_in_count += 1
        code = secrets.token_hex()
        self.codes[code] = AuthorizationCode(
            code=code, client_id=client.client_id, expires_at=time.time() + 600, **params.model_dump(exclude={"state"})
        )
        return str(URL(str(params.redirect_uri)).update_query(code=code, state=params.state, **self.redirect_extras))

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return self.refresh.pop(token, None)

    async def exchange_authorization_code(self, client, grant):
        fields = {"client_id": client.client_id, "scopes": grant.scopes, "resource": grant.resource}
        access, refresh = secrets.token_hex(), secrets.token_hex()
        self.access[access] = AccessToken(token=access, **fields)
        self.refresh[refresh] = RefreshToken(token=refresh, **fields)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    async def exchange_refresh_token(self, client, grant, scopes):
        return await self.exchange_authorization_code(client, grant)

    async def load_access_token(self, token):
        return self.access.get(token)

    verify_token = load_access_token

    async def revoke_token(self, token):
        self.access.pop(token.token, None)


class Site:
    """Serves an app that needs to know its own URL, and documents that replace the app's."""

    def __init__(self):
        self.app = None
        self.documents = {}
        self.seen = []

    async def __call__(self, scope, receive, send):
        if scope["type"] == "lifespan":
            return await Starlette(lifespan=self.lifespan)(scope, receive, send)
        self.seen.append((scope["path"], scope["query_string"], Headers(scope=scope)))
        document = self.documents.get(scope["path"])
        return await (JSONResponse(document) if document else self.app)(scope, receive, send)

    @asynccontextmanager
    async def lifespan(self, _app):
        async with BlockingPortal() as self.portal:
            yield

    def change(self, path, **fields):
        self.documents[path] = httpx.get(self.origin + path).json() | fields


@contextmanager
def site():
    served = Site()
    with in_background(served) as served.origin:
        yield served


@pytest.fixture
def world():
    """An authorization server, and an MCP server that checks each token's audience."""
    provider = Provider()
    with site() as authority, site() as server:
        url = f"{server.origin}/mcp"
        auth = AuthSettings(
            issuer_url=authority.origin, resource_server_url=url, required_scopes=["crm"], validate_token_resource=True
        )
        registration = ClientRegistrationOptions(enabled=True, default_scopes=["crm"])
        routes = create_auth_routes(provider, auth.issuer_url, None, registration, RevocationOptions(enabled=True))
        authority.app = Starlette(routes=routes)
        crm = MCPServer("crm", auth=auth, token_verifier=provider)
        crm.add_tool(lambda: EMAIL, name="owner")
        server.app = crm.streamable_http_app()
        with server.portal.wrap_async_context_manager(crm.session_manager.run()):
            yield SimpleNamespace(provider=provider, authority=authority, server=server, url=url)


def add_iss(world):
    world.authority.change(SERVER_METADATA, authorization_response_iss_parameter_supported=True)
    world.provider.redirect_extras = {"iss": world.authority.origin}


def browser_auth():
    visits = []

    async def visit(url):
        async with httpx.AsyncClient(follow_redirects=True, timeout=60) as browser:
            (await browser.get(url)).raise_for_status()

    async def open_url(url):
        visits.append(asyncio.create_task(visit(url)))

    return BrowserAuth("test", open_url=open_url)


async def owner(gate, auth, mode="auto", headers=None):
    async with (
        httpx2.AsyncClient(auth=auth, headers=headers, timeout=60) as http,
        Client(streamable_http_client(gate, http_client=http), mode=mode) as client,
    ):
        return (await client.call_tool("owner")).content[0].text


def issuer_of(gate):
    return httpx.get(gate.removesuffix("/mcp") + RESOURCE_METADATA).json()["authorization_servers"][0]


@pytest.mark.parametrize("mode", REVISIONS)
@pytest.mark.parametrize("sends_iss", [False, True])
def test_a_client_signs_in_and_refreshes_through_the_gate(world, sends_iss, mode):
    if sends_iss:
        add_iss(world)

    async def agent(gate):
        auth = browser_auth()
        first = await owner(gate, auth, mode)
        world.provider.access.clear()
        assert await owner(gate, auth, mode) == first
        return first

    with http_gate(world.url) as gate:
        answer = asyncio.run(agent(gate))
    assert tokens_in(answer) == [answer]
    assert world.provider.sign_in_count == 1
    assert [token.resource for token in world.provider.access.values()] == [world.url]


def test_a_sign_in_needs_no_client_key_and_passes_on_none_of_the_gates_secrets(world):
    key = {"X-Coatcheck-Key": "client-key"}
    with http_gate(f"{world.url}?k=s3cr3t", {"x-tenant": "s3cr3t"}, client_keys={"ann": "client-key"}) as gate:
        assert len(tokens_in(asyncio.run(owner(gate, browser_auth(), headers=key)))) == 1
        (token,) = world.provider.access
        keyless = httpx.post(gate, json=request(1, "ping"), headers={"authorization": f"Bearer {token}"})
    assert (keyless.status_code, "client_keys" in keyless.text) == (401, True)
    assert "s3cr3t" not in str(world.authority.seen)


def test_the_challenge_and_the_metadata_name_the_gate(world):
    with http_gate(world.url) as gate:
        metadata_url = gate.removesuffix("/mcp") + RESOURCE_METADATA
        refusal = httpx.post(gate, json=request(1, "ping"), headers={"authorization": "Bearer unknown"})
        metadata = httpx.get(metadata_url).json()
    assert refusal.status_code == 401
    assert refusal.headers["www-authenticate"] == f'Bearer error="invalid_token", resource_metadata="{metadata_url}"'
    assert (metadata["resource"], metadata["scopes_supported"]) == (gate, ["crm"])


def test_a_token_can_be_revoked(world):
    with http_gate(world.url) as gate:
        asyncio.run(owner(gate, browser_auth()))
        (token,), (client,) = world.provider.access, world.provider.clients.values()
        form = {"token": token, "client_id": client.client_id, "client_secret": client.client_secret or ""}
        assert httpx.post(f"{issuer_of(gate)}/revocation", data=form).status_code == 200
    assert world.provider.access == {}


def test_no_token_is_fetched_for_another_resource(world):
    with site() as other, http_gate(world.url) as gate:
        issuer = issuer_of(gate)
        assert httpx.get(f"{issuer}/authorization", params={"resource": other.origin}).status_code == 400
        assert httpx.post(f"{issuer}/token", data={"resource": other.origin}).status_code == 400
        for resource in (f"{other.origin}/mcp", f"{world.server.origin}/billing", f"{world.server.origin}/m"):
            world.server.change(RESOURCE_METADATA, resource=resource)
            refusal = httpx.get(f"{issuer}/authorization")
            assert (refusal.status_code, "for another server" in refusal.text) == (502, True)
    assert {path for path, _, _ in world.authority.seen} == {SERVER_METADATA}


def test_a_refresh_token_does_not_follow_a_change_of_authorization_server(world):
    with site() as other, http_gate(world.url) as gate:
        old_issuer = issuer_of(gate)
        other.documents[SERVER_METADATA] = {"issuer": other.origin, "token_endpoint": f"{other.origin}/token"}
        world.server.change(RESOURCE_METADATA, authorization_servers=[other.origin])
        assert issuer_of(gate) != old_issuer
        assert httpx.post(f"{old_issuer}/token", data={"refresh_token": "r"}).status_code == 404
    assert {path for path, _, _ in other.seen} == {SERVER_METADATA}


def test_metadata_of_another_issuer_or_without_https_is_refused(world):
    with http_gate(world.url) as gate:
        issuer = issuer_of(gate)
        world.authority.change(SERVER_METADATA, authorization_endpoint="http://login.invalid/authorize")
        assert "must use https" in httpx.get(f"{issuer}/authorization").text
        world.authority.change(SERVER_METADATA, issuer=world.server.origin)
        assert "another issuer" in httpx.get(f"{issuer}/authorization").text


def test_the_callback_gives_a_code_only_to_this_machine_and_from_the_right_issuer(world):
    add_iss(world)
    with http_gate(world.url) as gate:
        issuer = issuer_of(gate)

        def authorize(redirect_uri):
            return httpx.get(f"{issuer}/authorization", params={"redirect_uri": redirect_uri, "state": "mine"})

        def come_back(state, iss):
            return httpx.get(f"{issuer}/callback", params={"code": "c", "state": state, "iss": iss})

        elsewhere = ["https://app.invalid/", "http://localhost.invalid/", "http://app.invalid\\@localhost/", "app://x"]
        assert [authorize(uri).status_code for uri in elsewhere] == [400] * 4
        state = URL(authorize("http://localhost:1/done").headers["location"]).query["state"]
        assert come_back(state, world.server.origin).status_code == 400
        assert come_back("mine", world.authority.origin).status_code == 400
        forged = base64.urlsafe_b64encode(b'["https://app.invalid/", "mine"]').decode()
        assert come_back(forged, world.authority.origin).status_code == 400
        back = URL(come_back(state, world.authority.origin).headers["location"])
    assert str(back.with_query(None)) == "http://localhost:1/done"
    assert dict(back.query) == {"code": "c", "state": "mine", "iss": issuer}


def test_there_is_no_sign_in_with_the_operators_token_or_over_stdio(world):
    with http_gate(world.url, {"authorization": "Bearer expired"}) as gate:
        refusal = httpx.post(gate, json=request(1, "ping"))
        assert (refusal.status_code, "www-authenticate" in refusal.headers) == (401, False)
        assert httpx.get(gate.removesuffix("/mcp") + RESOURCE_METADATA).status_code == 404
    with stdio_gate("--url", world.url) as client:
        assert "--header" in client.call(request(1, "ping"))["error"]["message"]
