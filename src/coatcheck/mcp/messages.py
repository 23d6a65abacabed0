"""The kinds of JSON-RPC message."""

from typing import Any

from coatcheck.protocols import Json

CANCELLED = "notifications/cancelled"
INITIALIZED = "notifications/initialized"


def is_request(message: Json | None) -> bool:
    """Whether the sender waits for a response."""
    return message is not None and "method" in message and "id" in message


def is_response(message: Json | None) -> bool:
    """Whether this is a result or an error."""
    return message is not None and "method" not in message


def is_initialize(message: Json | None) -> bool:
    """Whether this request starts a session."""
    return message is not None and message.get("method") == "initialize"


def parameter(message: Json, name: str) -> Any:
    """One of the message's `params`, or None."""
    params = message.get("params")
    return params.get(name) if isinstance(params, dict) else None


def id_key(message_id: Any) -> str:
    """A dictionary key for any id. It keeps `1`, `"1"` and `true` apart."""
    return repr(message_id)
