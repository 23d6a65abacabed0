"""A scope's own key, for what must live and die with the scope: values, mail, files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from coatcheck.store import Key


@dataclass(frozen=True)
class ScopeKey:
    """What it seals opens only in the same scope and for the same `purpose`.

    A record's purpose is the name of its table, and an entry's is its token.
    """

    id: str  # of the scope
    key: Key

    def seal(self, purpose: str, value: Any) -> bytes:
        """Seals any JSON value."""
        written = json.dumps(value, ensure_ascii=False)
        return self.seal_bytes(purpose, written.encode("utf-8", "backslashreplace"))

    def unseal(self, purpose: str, sealed: bytes) -> Any:
        return json.loads(self.unseal_bytes(purpose, sealed))

    def seal_bytes(self, purpose: str, content: bytes) -> bytes:
        return self.key.seal(content, f"{self.id} {purpose}")

    def unseal_bytes(self, purpose: str, sealed: bytes) -> bytes:
        return self.key.unseal(sealed, f"{self.id} {purpose}")

    def unsealer(self) -> Callable[[bytes, str], bytes]:
        """A quicker `unseal_bytes`, for many rows. It takes the purpose last."""
        return self.key.unsealer(f"{self.id} ")
