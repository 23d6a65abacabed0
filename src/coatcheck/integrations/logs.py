"""The gate in front of logs."""

import logging
import sys
import traceback
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from pydantic_core import to_jsonable_python

from coatcheck.gate import Gate, tokens

_UNCHECKED = "[a log record was dropped: it could not be checked for personal data]"
_STANDARD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}
_STRUCTLOG_FIELDS = ("_record", "_from_structlog")


class RedactingFilter(logging.Filter):
    """Add it to each handler: a logger's own filters miss its children's records."""

    def __init__(self, gate: Gate | None = None) -> None:
        super().__init__()
        self._gate = gate or Gate()

    def filter(self, record: logging.LogRecord) -> bool:
        extra = {
            key: value
            for key, value in vars(record).items()
            if key not in _STANDARD_FIELDS
        }
        try:
            changes = self._redacted(record, extra)
        except Exception:
            changes = dict.fromkeys([*extra, "exc_text", "stack_info", "args"])
            changes |= {"msg": _UNCHECKED, "message": _UNCHECKED}
        vars(record).update(changes, exc_info=None)
        return True

    def _redacted(
        self, record: logging.LogRecord, extra: dict[str, Any]
    ) -> dict[str, Any]:
        trace = record.exc_text
        if record.exc_info:
            trace = "".join(traceback.format_exception(*record.exc_info)).rstrip()
        fields: dict[str, Any] = {"msg": record.getMessage(), "exc_text": trace}
        fields |= {"stack_info": record.stack_info, **extra}
        if isinstance(record.args, tuple) and record.args:
            fields["args"] = record.args
        redacted = _redacted_fields(self._gate, fields)
        message = redacted["message"] = redacted["msg"]
        if "args" in redacted:
            # Formatters such as uvicorn's read the arguments themselves.
            redacted["args"] = tuple(_as_shown(message, redacted["args"]))
            redacted["msg"] = message.replace("%", "%%") + "%.0s" * len(
                redacted["args"]
            )
        else:
            redacted["args"] = None
        if "color_message" in extra:  # uvicorn's second template
            redacted["color_message"] = redacted["msg"]
        return redacted


class RedactingProcessor:
    """A structlog processor. Put it just before the renderer."""

    def __init__(self, gate: Gate | None = None) -> None:
        self._gate = gate or Gate()

    def __call__(
        self, _logger: Any, _method: str, event: MutableMapping[str, Any]
    ) -> MutableMapping[str, Any]:
        own = {key: event.pop(key) for key in _STRUCTLOG_FIELDS if key in event}
        try:
            if exc_info := event.pop("exc_info", None):
                lines = traceback.format_exception(_exception_of(exc_info))
                event["exception"] = "".join(lines).rstrip()
            return _redacted_fields(self._gate, event) | own
        except Exception:
            return {"event": _UNCHECKED, **own}


def _redacted_fields(gate: Gate, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Checked as one, so a field's name is context and its value known in the rest."""
    plain = to_jsonable_python(dict(fields), fallback=repr, bytes_mode="utf8")
    # A log is kept, and a famous name in it is more likely a user's than history's.
    redacted = gate.redact(plain, all_private=True)
    return dict(zip(fields, redacted.values(), strict=True))


def _as_shown(message: str, arguments: list[Any]) -> Iterator[Any]:
    """An argument may be personal only by the words around it, as a PIN is. So each is
    kept only if it still stands in the redacted message."""
    for argument in arguments:
        yield argument if str(argument) in message else tokens.HIDDEN


def _exception_of(exc_info: Any) -> BaseException | None:
    if isinstance(exc_info, tuple):
        exc_info = exc_info[1]
    return exc_info if isinstance(exc_info, BaseException) else sys.exception()
