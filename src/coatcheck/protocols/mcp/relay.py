"""Masks MCP messages toward the client, and restores them toward the server."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from coatcheck.gate import Fields, Scope, Tool, tokens
from coatcheck.protocols.inbound import Inbound, Part
from coatcheck.protocols.loosening import loosened
from coatcheck.protocols.mcp.schema import MESSAGE, PROTOCOL_META
from coatcheck.protocols.schema import Kind
from coatcheck.protocols.walker import Slot, slots_at
from coatcheck.protocols.wire import Json, objects_in
from coatcheck.settings import Settings
from coatcheck.statuses import explained

INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603


class Outcome(NamedTuple):
    onward: Json | None
    back: Json | None = None  # an error for the sender, if its request was stopped


def error_for(message_id: Any, text: str, code: int = INTERNAL_ERROR) -> Json:
    return {
        "jsonrpc": "2.0",
        "id": message_id,
        "error": {"code": code, "message": text},
    }


class Relay:
    def __init__(self, scope: Scope, settings: Settings) -> None:
        self.input_schemas: dict[str, Json] = {}  # by tool, as the server gave them
        self._scope = scope
        self._settings = settings
        self._tools: dict[str, Tool] = {}

    def to_client(self, message: Json) -> Outcome:
        try:
            parts = [Part("tool", _slots(message))]
            Inbound(parts, self._settings, _text_block).mask(self._scope)
            if isinstance(message.get("result"), dict):
                self._advertise(message["result"])
        except Exception as error:
            return _stopped(message, explained(error)[1])
        return Outcome(message)

    def to_server(self, message: Json) -> Outcome:
        try:
            tool = _tool_of(message)
            for slot in list(_slots(message)):
                if slot.kind is not Kind.MEDIA:
                    is_uri = slot.kind is Kind.TEXT and slot.key == "uri"
                    slot.set(self.restored(tool, slot.value, is_uri=is_uri))
        except Exception as error:
            return _stopped(message, explained(error)[1])
        return Outcome(message)

    def restored(self, tool: str, value: Any, *, is_uri: bool = False) -> Any:
        """The value with its tokens opened. Raises BlockedError if that is unsafe."""
        if not (is_uri and isinstance(value, str)):
            declared = self._tools.get(tool) or Tool(tool, Fields())
            return self._scope.restore_call(declared, value)
        # A resource's own scheme leads back to the server that gave the value.
        is_on_the_web = value.lower().startswith("http")
        uri = tokens.percent_decoded(value)
        return self._scope.restore_arguments(tool, uri, open_links=not is_on_the_web)

    def _advertise(self, result: Json) -> None:
        if "cacheScope" in result:
            result["cacheScope"] = "private"  # tokens belong to one scope
        for tool in objects_in(result.get("tools")):
            self.input_schemas[tool["name"]] = tool.get("inputSchema") or {}
            fields = Fields(tool.get("inputSchema"))
            description = str(tool.get("description") or "")
            self._tools[tool["name"]] = Tool(tool["name"], fields, description)
            for key in tool.keys() & {"inputSchema", "outputSchema"}:
                tool[key] = loosened(tool[key], is_output=key == "outputSchema")


def modern_version(message: Json) -> str | None:
    """The revision that a request names for itself, as those without a handshake do."""
    match message:
        case {"params": {"_meta": dict(meta)}}:
            return meta.get(f"{PROTOCOL_META}protocolVersion")
    return None


def _slots(message: Json) -> Iterator[Slot]:
    return slots_at([message], 0, MESSAGE)


def _text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def _tool_of(message: Json) -> str:
    """The name that `policy.trusted_tools` would list."""
    match message:
        case {"method": "tools/call", "params": dict(params)}:
            return str(params.get("name"))
    return str(message.get("method", "reply"))


def _stopped(message: Json, text: str) -> Outcome:
    if "id" not in message:
        return Outcome(None)
    if "method" not in message:
        return Outcome(error_for(message["id"], text))
    if message["method"] != "tools/call":
        return Outcome(None, error_for(message["id"], text))
    # As a result, so that the model reads the remedy and can try again.
    result: Json = {"content": [_text_block(text)], "isError": True}
    if modern_version(message):
        result["resultType"] = "complete"
    return Outcome(None, {"jsonrpc": "2.0", "id": message["id"], "result": result})
