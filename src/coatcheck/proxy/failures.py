"""Errors as HTTP, in each provider's own shape."""

import logging
import traceback
from collections.abc import Mapping

from starlette.responses import JSONResponse

from coatcheck import errors
from coatcheck.proxy.wire import Json

_log = logging.getLogger("coatcheck")
_STATUSES = (
    (errors.TooLargeError, 413),
    (errors.NotFoundError, 404),
    (errors.InputError, 400),
    (errors.AccessError, 401),
    (errors.BlockedError, 422),
    (errors.UpstreamError, 502),
    (errors.SetupError, 503),
)
_TYPES = {401: "authentication_error", 403: "permission_error", 404: "not_found_error", 413: "request_too_large"}
OUTCOMES = {401: "denied", 403: "denied", 422: "blocked", 500: "failed", 502: "upstream failed", 503: "failed"}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, errors.CoatcheckError):
        return status_of(error), f"Coatcheck: {error}"
    # Any other exception's message may quote the text that was being scanned.
    _log.error("Unexpected %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return (
        500,
        "Coatcheck: an internal error stopped the request, and nothing unchecked was passed on. See the server's log.",
    )


def _type(status: int) -> str:
    return _TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")


def openai_error(status: int, message: str) -> Json:
    code = f"coatcheck_{OUTCOMES.get(status, 'refused').replace(' ', '_')}"
    return {"error": {"message": message, "type": _type(status), "param": None, "code": code}}


def anthropic_error(status: int, message: str) -> Json:
    return {"type": "error", "error": {"type": _type(status), "message": message}}


def speaks_anthropic(path: str, headers: Mapping[str, str]) -> bool:
    return path.startswith("/v1/messages") or (path != "/v1/chat/completions" and "anthropic-version" in headers)


def error_response(path: str, headers: Mapping[str, str], status: int, message: str) -> JSONResponse:
    shaped = anthropic_error if speaks_anthropic(path, headers) else openai_error
    return JSONResponse(shaped(status, message), status)
