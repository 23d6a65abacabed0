"""The error of a release."""

from coatcheck.errors import CoatcheckError


class ReleaseError(CoatcheckError):
    """A step or a proof failed. The build or its commands need mending."""
