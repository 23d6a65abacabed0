"""The one module that touches ciphers."""

import base64
import hashlib
import hmac
import os
from collections.abc import Callable

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from propcache import cached_property

from coatcheck.errors import SetupError

_VERSION = b"\x01"
_ID_BYTES = 4
_NONCE_BYTES = 12
_KEY_BYTES = 32
_NONCE_AT = len(_VERSION) + _ID_BYTES
_BODY_AT = _NONCE_AT + _NONCE_BYTES
_DAMAGED = (
    "A stored value failed its integrity check. Restore the database from a backup."
)


class Key:
    """A secret that seals, wraps and hashes, and never prints.

    A ciphertext is a version, the key's id, a nonce and the output of AES-GCM. It opens
    only with the context that it was sealed in.
    """

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def __repr__(self) -> str:
        return f"Key(id={self.header[1:].hex()})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Key):
            return False
        return hmac.compare_digest(self._secret, other._secret)

    def __hash__(self) -> int:
        return hash(self.header)

    @classmethod
    def generate(cls) -> "Key":
        return cls(os.urandom(_KEY_BYTES))

    @classmethod
    def from_text(cls, text: str, source: str) -> "Key":
        """Reads base64 in either alphabet. An error names `source`, never the text."""
        standard = text.strip().replace("-", "+").replace("_", "/")
        try:
            secret = base64.b64decode(standard, validate=True)
        except ValueError:
            secret = b""
        if len(secret) != _KEY_BYTES:
            raise SetupError(
                f"The master key in {source} is not 32 bytes in base64, "
                "as `openssl rand -base64 32` gives."
            )
        return cls(secret)

    @cached_property
    def header(self) -> bytes:
        """The start of every ciphertext: the version, and this key's id."""
        return _VERSION + self.digest("key id")[:_ID_BYTES]

    def to_text(self) -> str:
        return base64.b64encode(self._secret).decode()

    def digest(self, *parts: str | bytes) -> bytes:
        """A keyed hash. Parts carry their lengths, so no two lists hash alike."""
        hashed = hashlib.blake2b(key=self._secret, digest_size=32)
        for part in parts:
            if isinstance(part, str):
                part = part.encode("utf-8", "surrogatepass")
            hashed.update(len(part).to_bytes(8) + part)
        return hashed.digest()

    def short_digester(self, *parts: str) -> Callable[[str], int]:
        """A keyed hash of 64 bits under these parts, for hashing many short texts."""
        keyed = hashlib.blake2b(key=self.digest(*parts), digest_size=8)

        def digest(text: str) -> int:
            hashed = keyed.copy()
            hashed.update(text.encode("utf-8", "surrogatepass"))
            return int.from_bytes(hashed.digest(), signed=True)

        return digest

    def seal(self, plaintext: bytes, context: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        bound = self.header + context.encode()
        return self.header + nonce + self._cipher.encrypt(nonce, plaintext, bound)

    def unseal(self, sealed: bytes, context: str) -> bytes:
        nonce = sealed[_NONCE_AT:_BODY_AT]
        try:
            bound = sealed[:_NONCE_AT] + context.encode()
            return self._cipher.decrypt(nonce, sealed[_BODY_AT:], bound)
        except (InvalidTag, ValueError):
            raise SetupError(_DAMAGED) from None

    def unsealer(self, prefix: str) -> Callable[[bytes, str], bytes]:
        """A quicker `unseal`, for many contexts that start alike. It takes the rest."""
        decrypt = self._new_cipher().decrypt
        start = prefix.encode()

        def unseal(sealed: bytes, rest: str) -> bytes:
            try:
                bound = sealed[:_NONCE_AT] + start + rest.encode()
                return decrypt(sealed[_NONCE_AT:_BODY_AT], sealed[_BODY_AT:], bound)
            except (InvalidTag, ValueError):
                raise SetupError(_DAMAGED) from None

        return unseal

    def made(self, sealed: bytes) -> bool:
        """Whether the ciphertext bears this key's id."""
        return sealed.startswith(self.header)

    def wrap(self, key: "Key", context: str) -> bytes:
        return self.seal(key._secret, context)

    def unwrap(self, wrapped: bytes, context: str) -> "Key":
        return Key(self.unseal(wrapped, context))

    @cached_property
    def _cipher(self) -> AESGCM:
        return self._new_cipher()

    def _new_cipher(self) -> AESGCM:
        return AESGCM(self.digest("cipher"))
