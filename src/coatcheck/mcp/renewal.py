"""Opens a session in place of one that the server has lost."""

from collections.abc import Mapping
from contextlib import suppress

from coatcheck.errors import UpstreamError
from coatcheck.mcp.messages import (
    INITIALIZED,
    id_key,
    is_initialize,
    is_response,
    parameter,
)
from coatcheck.mcp.remote import (
    SESSION_HEADER,
    VERSION_HEADER,
    Remote,
    frames_of,
    no_answer,
)
from coatcheck.protocols import Json, parse_reply


class Setup:
    """The requests by which a client set its session up, kept to be repeated."""

    def __init__(self) -> None:
        self._initialize: Json = {}
        self._options: dict[str, Json] = {}
        self.version: str | None = None  # known once the handshake has succeeded

    def record(self, request: Json, result: Json) -> None:
        """Takes note of a request that has succeeded."""
        method = request["method"]
        subscription = id_key(parameter(request, "uri"))
        if is_initialize(request):
            self._initialize = request
            self.version = result.get("protocolVersion")
        elif method == "logging/setLevel":
            self._options[method] = request
        elif method == "resources/subscribe":
            self._options[subscription] = request
        elif method == "resources/unsubscribe":
            self._options.pop(subscription, None)

    async def repeat(
        self, remote: Remote, credentials: Mapping[str, str]
    ) -> str | None:
        """Sets up a new session like the first, and returns its id."""
        answer, session_id = await _call(remote, credentials, self._initialize)
        result = answer.get("result")
        version = result.get("protocolVersion") if isinstance(result, dict) else None
        if not version or version != self.version:
            raise UpstreamError(
                "The MCP server lost the session, and refused a new one of the same "
                "protocol revision. Connect again."
            )
        headers = {**credentials, VERSION_HEADER: version}
        if session_id:
            headers[SESSION_HEADER] = session_id
        initialized = {"jsonrpc": "2.0", "method": INITIALIZED}
        async with remote.request("POST", headers, initialized) as response:
            if not response.ok:
                raise no_answer(response)
        for request in list(self._options.values()):
            with suppress(UpstreamError):  # a resource may be gone by now
                await _call(remote, headers, request)
        return session_id


async def _call(
    remote: Remote, headers: Mapping[str, str], request: Json
) -> tuple[Json, str | None]:
    """The response, which is for the gate alone, and the reply's session id."""
    async with remote.request("POST", headers, request) as response:
        async for frame in frames_of(response):
            message = parse_reply(frame.data) if frame.data else None
            if response.ok and message and is_response(message):
                return message, response.headers.get(SESSION_HEADER)
        raise no_answer(response)
