"""The gate in front of logs."""

import logging
import sys
import traceback
from collections.abc import MutableMapping
from typing import Any

from pydantic_core import to_jsonable_python

from coatcheck.gate import Gate

_UNCHECKED = "[a log record was dropped: it could not be checked for personal data]"
_STANDARD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


def _redacted_fields(gate: Gate, fields: dict[str, Any]) -> dict[str, Any]:
    """Checked together, so that a field's name is context and one field's value is known in the others."""
    return dict(
        zip(
            fields,
            gate.redact(
                to_jsonable_python(fields, fallback=repr, bytes_mode="utf8")
            ).values(),
            strict=True,
        )
    )


class RedactingFilter(logging.Filter):
    """Add it to each handler: a logger's own filters never see the records of its children."""

    def __init__(self, gate: Gate | None = None) -> None:
        super().__init__()
        self._gate = gate or Gate()

    def filter(self, record: logging.LogRecord) -> bool:
        fields = {
            key: value
            for key, value in vars(record).items()
            if key not in _STANDARD_FIELDS
        }
        try:
            trace = (
                "".join(traceback.format_exception(*record.exc_info)).rstrip()
                if record.exc_info
                else record.exc_text
            )
            redacted = _redacted_fields(
                self._gate,
                {
                    "msg": record.getMessage(),
                    "exc_text": trace,
                    "stack_info": record.stack_info,
                    **fields,
                },
            )
        except Exception:
            redacted = {
                **dict.fromkeys([*fields, "exc_text", "stack_info"]),
                "msg": _UNCHECKED,
            }
        vars(record).update(redacted, args=None, exc_info=None, message=redacted["msg"])
        return True


class RedactingProcessor:
    """A structlog processor. Put it just before the renderer."""

    def __init__(self, gate: Gate | None = None) -> None:
        self._gate = gate or Gate()

    def __call__(
        self, _logger: Any, _method: str, event: MutableMapping[str, Any]
    ) -> MutableMapping[str, Any]:
        own = {
            key: event.pop(key)
            for key in ("_record", "_from_structlog")
            if key in event
        }
        try:
            if failure := event.pop("exc_info", None):
                error = (
                    failure[1]
                    if isinstance(failure, tuple)
                    else failure
                    if isinstance(failure, BaseException)
                    else sys.exception()
                )
                event["exception"] = "".join(traceback.format_exception(error)).rstrip()
            return _redacted_fields(self._gate, dict(event)) | own
        except Exception:
            return {"event": _UNCHECKED, **own}
