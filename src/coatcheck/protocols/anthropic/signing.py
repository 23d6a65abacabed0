"""Holds a streamed block of thinking, or a summary, until it is known to be signed.

Signed text must reach the client byte for byte, and all other text must pass the output
door. The signature comes last.
"""

from collections.abc import Iterator

from coatcheck.protocols.anthropic import schema
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.wire import Json, type_of

_TEXT_FIELDS = {"thinking_delta": "thinking", "compaction_delta": "content"}


def is_signable(delta: Json) -> bool:
    return type_of(delta) in (*_TEXT_FIELDS, "signature_delta")


class SignableText:
    """Of one block."""

    def __init__(self, outbound: Outbound, block: Json, model: str) -> None:
        self._outbound = outbound
        # Claude signs all its thinking, so that need not wait.
        is_claudes = type_of(block) == "thinking" and "claude" in model
        self._is_signed = is_claudes or _has_signature(block)
        self._held: Json | None = None  # the last delta, without its text

    def advance(self, delta: Json) -> Iterator[Json]:
        """The deltas that may go out now."""
        self._is_signed |= _has_signature(delta)
        field = _TEXT_FIELDS.get(type_of(delta))
        if field and delta.get(field) and not self._is_signed:
            self._outbound.gather(self, delta.pop(field))
            self._held = delta
            return
        if self._is_signed:
            yield from self.rest()
        self._outbound.open(delta, schema.DELTA)
        yield delta

    def rest(self) -> Iterator[Json]:
        """The text that was held."""
        delta, self._held = self._held, None
        if delta is None:
            return
        self._outbound.open(delta, schema.DELTA)
        text = self._outbound.gathered(self)
        if not self._is_signed:
            text = self._outbound.shown(text)
        yield delta | {_TEXT_FIELDS[type_of(delta)]: text}


def _has_signature(part: Json) -> bool:
    return bool(part.get("signature") or part.get("encrypted_content"))
