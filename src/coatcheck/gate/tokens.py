"""What tokens look like."""

import hashlib
import re
import string
import uuid

from coatcheck.settings import TokenStyle

HIDDEN, ERASED = "[hidden]", "[erased]"
LONGEST = 38
TOKEN = re.compile(
    r"\{[a-z0-9]{12}\}|\{[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\}|<[A-Z][A-Z_]{0,23}_[0-9a-f]{8}>"
)

_ALPHABET = ((string.ascii_lowercase + string.digits) * 8)[:256].encode()
_MIXED = re.compile(
    r"[a-z]+\d+[a-z]+\d"
)  # so that no token reads as a word or a number
_SHAPES = {
    "opaque": "short codes in curly braces",
    "uuid": "UUIDs in curly braces",
    "typed": "codes in angle brackets",
}


def token_from(digest: bytes, style: TokenStyle, label: str) -> str:
    if style == "uuid":
        return f"{{{uuid.UUID(bytes=digest[:16], version=4)}}}"
    if style == "typed":
        return f"<{label}_{digest[:4].hex()}>"
    while not _MIXED.match(core := digest[:12].translate(_ALPHABET).decode()):
        digest = hashlib.sha256(digest).digest()
    return f"{{{core}}}"


def hint(style: TokenStyle) -> str:
    return (
        f"Some values in this conversation have been replaced by placeholders: {_SHAPES[style]}. "
        "Use each one as you would the value, and copy it exactly, brackets included. Never invent or change one."
    )
