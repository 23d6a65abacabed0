"""MCP messages in both directions: toward the client masked, toward the server restored. No I/O."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from coatcheck import statuses
from coatcheck.gate import Scope
from coatcheck.protocols.inbound import Inbound, Part
from coatcheck.protocols.mcp.schemas import loosened
from coatcheck.protocols.walker import (
    Kind,
    Shape,
    Slot,
    Walker,
    fields,
    string_parameters,
)
from coatcheck.protocols.wire import Json
from coatcheck.settings import Settings

_SHAPE = Shape(
    fields(
        keep="""jsonrpc method code progressToken progress total cursor nextCursor taskId requestId requestState
            resultType cacheScope ttlMs ttl pollInterval createdAt lastUpdatedAt protocolVersion
            supportedVersions capabilities serverInfo clientInfo mimeType size level annotations icons
            execution action mode elicitationId stopReason maxTokens modelPreferences toolUseId
            tools.name prompts.name arguments.name argument.name tool_use.name ref/prompt.name
            traceparent tracestate""",
        text="""result params error contents resource resources resourceTemplates tools prompts messages message
            completion values uri uriTemplate instructions systemPrompt statusMessage task tasks
            prompts.arguments _meta argument ref roots""",
        schema="inputSchema outputSchema requestedSchema",
        unreadable="blob",
    ),
    is_unreadable=lambda part: (
        isinstance(part.get("resource"), dict) and "blob" in part["resource"]
    ),
)
_PROTOCOL_META = "io.modelcontextprotocol/"
_MODERN = f"{_PROTOCOL_META}protocolVersion"
_ESCAPED_TOKEN = re.compile(r"%(7B|3C)([\w\-]{10,40})%(?:7D|3E)", re.IGNORECASE)
INVALID_REQUEST, INTERNAL_ERROR = -32600, -32603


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
        self._scope, self._walker = scope, Walker(_SHAPE)
        self._inbound = Inbound(
            scope, settings, lambda text: {"type": "text", "text": text}
        )
        self._strings: dict[str, set[str]] = {}
        self.input_schemas: dict[str, Json] = {}

    def to_client(self, message: Json) -> Outcome:
        try:
            self._inbound.mask([Part("tool", self._slots(message))])
            if isinstance(result := message.get("result"), dict):
                self._advertise(result)
        except Exception as error:
            return _stopped(message, statuses.explained(error)[1])
        return Outcome(message)

    def to_server(self, message: Json) -> Outcome:
        try:
            params = message.get("params")
            tool = str(
                params.get("name")
                if isinstance(params, dict) and message.get("method") == "tools/call"
                else message.get("method", "reply")
            )
            for slot in self._slots(message):
                if slot.kind is not Kind.UNREADABLE:
                    slot.set(self.restored(tool, slot.value, is_uri=slot.key == "uri"))
        except Exception as error:
            return _stopped(message, statuses.explained(error)[1])
        return Outcome(message)

    def restored(self, tool: str, value: Any, *, is_uri: bool = False) -> Any:
        """A resource's own scheme leads back to the server that gave the value; a web address may lead anywhere."""
        if is_uri and isinstance(value, str):
            value = _ESCAPED_TOKEN.sub(
                lambda token: (
                    f"<{token[2]}>" if token[1].upper() == "3C" else f"{{{token[2]}}}"
                ),
                value,
            )
            return self._scope.restore_arguments(
                tool, value, open_links=not value.lower().startswith("http")
            )
        return self._scope.restore_arguments(
            tool, value, strings=self._strings.get(tool, ())
        )

    def _slots(self, message: Json) -> Iterator[Slot]:
        for slot in self._walker.fields_of(message, "tool_results"):
            if slot.key == "inputRequests" and isinstance(slot.value, dict):
                for name in slot.value:
                    yield from self._walker.value(slot.value, name, "tool_results")
            elif not (
                slot.name.startswith(_PROTOCOL_META)
                or (slot.key == "name" and slot.holder is message.get("params"))
            ):
                yield slot

    def _advertise(self, result: Json) -> None:
        if "cacheScope" in result:
            result["cacheScope"] = "private"  # tokens belong to one scope
        for tool in result["tools"] if isinstance(result.get("tools"), list) else ():
            self.input_schemas[tool["name"]] = tool.get("inputSchema") or {}
            self._strings[tool["name"]] = string_parameters(tool.get("inputSchema"))
            tool |= {
                key: loosened(tool[key], is_output=key == "outputSchema")
                for key in ("inputSchema", "outputSchema")
                if key in tool
            }


def modern_version(message: Json) -> str | None:
    """The revision that a request names for itself, as those without a handshake do."""
    params = message.get("params")
    meta = params.get("_meta") if isinstance(params, dict) else None
    return meta.get(_MODERN) if isinstance(meta, dict) else None


def _stopped(message: Json, text: str) -> Outcome:
    if "id" not in message:
        return Outcome(None)
    if "method" not in message:
        return Outcome(error_for(message["id"], text))
    if message["method"] != "tools/call":
        return Outcome(None, error_for(message["id"], text))
    # As a result, so that the model reads the remedy and can try again.
    result = {"content": [{"type": "text", "text": text}], "isError": True} | (
        {"resultType": "complete"} if modern_version(message) else {}
    )
    return Outcome(None, {"jsonrpc": "2.0", "id": message["id"], "result": result})
