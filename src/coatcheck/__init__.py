"""Coatcheck keeps personal data away from language models, and still gets a whole answer to the person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coatcheck.detect.findings import Finding
    from coatcheck.detect.recognizer import Recognizer
    from coatcheck.gate.gate import Gate
    from coatcheck.gate.logs import RedactingFilter, RedactingProcessor
    from coatcheck.gate.scope import Scope
    from coatcheck.gate.values import Masked
    from coatcheck.settings import Settings

__all__ = ["Finding", "Gate", "Masked", "Recognizer", "RedactingFilter", "RedactingProcessor", "Scope", "Settings"]

_HOMES = {
    "Finding": "detect.findings",
    "Gate": "gate.gate",
    "Masked": "gate.values",
    "Recognizer": "detect.recognizer",
    "RedactingFilter": "gate.logs",
    "RedactingProcessor": "gate.logs",
    "Scope": "gate.scope",
    "Settings": "settings",
}


def __getattr__(name: str) -> Any:
    """Parts load when first named, so that a command pays only for what it uses."""
    if name not in _HOMES:
        raise AttributeError(f"module 'coatcheck' has no attribute {name!r}")
    return getattr(import_module(f"coatcheck.{_HOMES[name]}"), name)
