"""One choice of a streamed Chat Completions answer."""

from typing import Any

from coatcheck.protocols.chat import schema
from coatcheck.protocols.chat.reasoning import HeldReasoning
from coatcheck.protocols.chat.texts import StreamedTexts, take_pieces
from coatcheck.protocols.outbound import Outbound, align
from coatcheck.protocols.wire import Json


class StreamedChoice:
    """Text flows. Calls, citations and log probabilities wait for the finish."""

    def __init__(self, index: int, outbound: Outbound) -> None:
        self._index = index
        self._outbound = outbound
        self._texts = StreamedTexts(index, outbound)
        self._calls: Json = {}
        self._reasoning = HeldReasoning()
        self._annotations: list[Json] = []
        self._logprobs: dict[str, list[Any]] = {}

    def advance(self, choice: Json, *, is_last: bool = False) -> list[Json]:
        """Rewrites a chunk's choice, and gives those that must go out before it."""
        reason = choice.get("finish_reason")
        is_last = is_last or bool(reason)
        delta = choice.pop("delta", None) or {}
        self._hold_for_finish(choice, delta)
        self._outbound.open(choice, schema.CHOICE)
        choice["delta"] = delta

        signed, unsigned = self._reasoning.sort(delta, is_last=is_last)
        earlier = []
        if unsigned:
            earlier += [*self._pass_text(unsigned), unsigned]
        earlier += self._pass_text(delta)
        for key, parts in signed.items():
            delta[key] = [*parts, *(delta.get(key) or ())]
        if is_last:
            earlier += self._finish(choice, cut_off=reason == "length")
        return [self._choice_of(each) for each in earlier]

    def end(self) -> list[Json]:
        """What is left of a choice that never got its finish reason."""
        choice = self._choice_of({})
        earlier = self.advance(choice, is_last=True)
        return [*earlier, choice] if choice["delta"] else earlier

    def _hold_for_finish(self, choice: Json, delta: Json) -> None:
        for key, pieces in (choice.pop("logprobs", None) or {}).items():
            self._logprobs.setdefault(key, []).extend(pieces or ())
        self._annotations += delta.pop("annotations", None) or ()
        self._calls |= {key: delta.pop(key) for key in schema.CALLS if delta.get(key)}

    def _pass_text(self, delta: Json) -> list[Json]:
        pieces = take_pieces(delta)
        self._outbound.open(delta, schema.ANSWER)
        return self._texts.feed(pieces)

    def _finish(self, choice: Json, *, cut_off: bool) -> list[Json]:
        delta = choice["delta"]
        earlier = self._texts.close()
        if self._annotations:
            cited = {"annotations": self._annotations}
            self._outbound.open(cited, schema.ANSWER)
            if self._texts.content:
                align(cited, self._texts.content)
            delta |= cited
        self._outbound.open(self._calls, schema.ANSWER, cut_off=cut_off)
        delta |= self._calls
        if self._logprobs and not self._outbound.has_redacted:
            choice["logprobs"] = self._logprobs
        return earlier

    def _choice_of(self, delta: Json) -> Json:
        return {"index": self._index, "delta": delta, "finish_reason": None}
