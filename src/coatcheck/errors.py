"""Errors, by who must act. A message holds the remedy and never a personal value."""


class CoatcheckError(Exception):
    """Every error that Coatcheck raises on purpose."""


class InputError(CoatcheckError):
    """The sender must change what was sent."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class NotFoundError(InputError):
    """The route or the stored thing does not exist, for this caller."""


class AccessError(CoatcheckError):
    """The sender must show a client key."""


class ForbiddenError(AccessError):
    """The request came from another site's page, or from a user who may not do this."""


class BlockedError(CoatcheckError):
    """The policy stopped a text or a tool call."""


class NoConsentError(BlockedError):
    """The person whose text it is has not agreed to a model reading it."""


class ConflictError(InputError):
    """Somebody else got there first; look again, then decide."""


class SetupError(CoatcheckError):
    """The operator must mend a setting, a key or the database."""


class UpstreamError(CoatcheckError):
    """The provider or the MCP server failed."""


class ToolError(CoatcheckError):
    """A guarded tool raised an exception that cannot take a masked message."""


class CancelledError(CoatcheckError):
    """The caller left, so the work was stopped. Nobody needs to act."""
