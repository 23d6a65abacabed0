"""The one module that touches ciphers."""

import base64
import hashlib
import hmac
import os
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from coatcheck.errors import SetupError

_VERSION = b"\x01"
_ID_BYTES, _NONCE_BYTES, _KEY_BYTES = 4, 12, 32


class Key:
    """A ciphertext is version, key id, nonce and AES-GCM output, bound to the context that it was sealed in."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self.header = _VERSION + self.digest("key id")[:_ID_BYTES]

    def __repr__(self) -> str:
        return f"Key(id={self.header[1:].hex()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Key) and hmac.compare_digest(
            self._secret, other._secret
        )

    def __hash__(self) -> int:
        return hash(self.header)

    @classmethod
    def generate(cls) -> "Key":
        return cls(os.urandom(_KEY_BYTES))

    @classmethod
    def from_text(cls, text: str, source: str) -> "Key":
        try:
            secret = base64.b64decode(
                text.strip().replace("-", "+").replace("_", "/"), validate=True
            )
        except ValueError:
            secret = b""
        if len(secret) != _KEY_BYTES:
            raise SetupError(
                f"The master key in {source} is not 32 bytes in base64, as `openssl rand -base64 32` gives."
            )
        return cls(secret)

    def to_text(self) -> str:
        return base64.b64encode(self._secret).decode()

    def digest(self, *parts: str | bytes) -> bytes:
        """A keyed hash. Parts carry their lengths, so no two lists of parts hash alike."""
        hashed = hashlib.blake2b(key=self._secret, digest_size=32)
        for part in parts:
            data = (
                part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
            )
            hashed.update(len(data).to_bytes(8) + data)
        return hashed.digest()

    def seal(self, plaintext: bytes, context: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return (
            self.header
            + nonce
            + self._cipher.encrypt(nonce, plaintext, self.header + context.encode())
        )

    def unseal(self, sealed: bytes, context: str) -> bytes:
        body = sealed[len(self.header) :]
        try:
            return self._cipher.decrypt(
                body[:_NONCE_BYTES],
                body[_NONCE_BYTES:],
                sealed[: len(self.header)] + context.encode(),
            )
        except (InvalidTag, ValueError):
            raise SetupError(
                "A stored value failed its integrity check. Restore the database from a backup."
            ) from None

    def made(self, sealed: bytes) -> bool:
        return sealed.startswith(self.header)

    def wrap(self, key: "Key", context: str) -> bytes:
        return self.seal(key._secret, context)

    def unwrap(self, wrapped: bytes, context: str) -> "Key":
        return Key(self.unseal(wrapped, context))

    @cached_property
    def _cipher(self) -> AESGCM:
        return AESGCM(self.digest("cipher"))
