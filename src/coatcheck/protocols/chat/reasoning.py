"""Holds streamed reasoning until it is known whether it is signed.

Signed reasoning must reach the client byte for byte, and all other text must pass the
output door. The signature comes last.
"""

from coatcheck.protocols.wire import Json, objects_in, type_of

_SIGNABLE = {"reasoning_details": "reasoning.text", "thinking_blocks": "thinking"}
_SIGNING_FORMATS = ("anthropic", "google")


class HeldReasoning:
    def __init__(self) -> None:
        self._held: dict[str, list[Json]] = {}
        self._is_unsigned = False

    def sort(self, delta: Json, *, is_last: bool) -> tuple[dict[str, list[Json]], Json]:
        """Takes reasoning out of the delta. Gives what has proved signed, and a delta
        of what has proved not to be."""
        signed: dict[str, list[Json]] = {}
        for key, kind in _SIGNABLE.items():
            parts = [
                part for part in objects_in(delta.get(key)) if type_of(part) == kind
            ]
            for part in parts:
                if self._is_unsigned:
                    # Values went into this text, so it must come back as unsigned.
                    part.pop("signature", None)
                    continue
                delta[key].remove(part)
                self._held.setdefault(key, []).append(part)
                if part.get("signature"):
                    signed.setdefault(key, []).extend(self._held.pop(key))
        has_answered = bool(delta.get("content")) and not self._may_be_signed_later()
        if not (self._held and (is_last or has_answered)):
            return signed, {}
        unsigned, self._held = self._held, {}
        self._is_unsigned = True
        return signed, unsigned

    def _may_be_signed_later(self) -> bool:
        formats = (str(parts[0].get("format")) for parts in self._held.values())
        return any(each.startswith(_SIGNING_FORMATS) for each in formats)
