"""The error of a release."""

from coatcheck.errors import CoatcheckError


class ReleaseError(CoatcheckError):
    """A step or a proof failed; whoever releases must mend the build or its commands."""
