"""Errors as HTTP, in each provider's own shape."""

from collections.abc import Mapping

from starlette.responses import JSONResponse

from coatcheck.protocols.wire import Json

_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
}
OUTCOMES = {
    401: "denied",
    403: "denied",
    422: "blocked",
    499: "cancelled",
    500: "failed",
    502: "upstream failed",
    503: "failed",
}


def _type(status: int) -> str:
    return _TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")


def openai_error(status: int, message: str) -> Json:
    code = f"coatcheck_{OUTCOMES.get(status, 'refused').replace(' ', '_')}"
    return {
        "error": {
            "message": message,
            "type": _type(status),
            "param": None,
            "code": code,
        }
    }


def anthropic_error(status: int, message: str) -> Json:
    return {"type": "error", "error": {"type": _type(status), "message": message}}


def speaks_anthropic(path: str, headers: Mapping[str, str]) -> bool:
    return path.startswith("/v1/messages") or (
        path != "/v1/chat/completions" and "anthropic-version" in headers
    )


def error_response(
    path: str, headers: Mapping[str, str], status: int, message: str
) -> JSONResponse:
    shaped = anthropic_error if speaks_anthropic(path, headers) else openai_error
    return JSONResponse(shaped(status, message), status)
