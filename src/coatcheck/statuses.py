"""Errors as HTTP statuses."""

import logging
import traceback

from coatcheck import errors

_log = logging.getLogger("coatcheck")
_STATUSES = (
    (errors.TooLargeError, 413),
    (errors.NotFoundError, 404),
    (errors.ConflictError, 409),
    (errors.InputError, 400),
    (errors.ForbiddenError, 403),
    (errors.AccessError, 401),
    (errors.BlockedError, 422),
    (errors.CancelledError, 499),
    (errors.UpstreamError, 502),
    (errors.SetupError, 503),
)


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, errors.CoatcheckError):
        return status_of(error), f"Coatcheck: {error}"
    # Any other exception's message may quote the text that was being scanned.
    _log.error(
        "Unexpected %s\n%s",
        type(error).__name__,
        "".join(traceback.format_tb(error.__traceback__)),
    )
    return (
        500,
        "Coatcheck: an internal error stopped the request, and nothing unchecked was "
        "passed on. See the server's log.",
    )
