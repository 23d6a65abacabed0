"""Masks the slots of a request, turn by turn."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from coatcheck.errors import InputError
from coatcheck.gate import Message, Passage, Scope
from coatcheck.gate.tokens import HIDDEN, TOKEN
from coatcheck.protocols.walker import Kind, Slot, readable_in
from coatcheck.protocols.wire import Json
from coatcheck.settings import Settings
from coatcheck.text import from_text, to_text

MODEL_ROLE = "assistant"
_CONTEXT_TAG = re.compile(r"<(/?)context(?:\s[^<>]{0,400})?>", re.IGNORECASE)


class Part(NamedTuple):
    role: str | None  # None for what stands beside the conversation
    slots: Iterable[Slot]


class Inbound:
    def __init__(
        self, scope: Scope, settings: Settings, note: Callable[[str], Json]
    ) -> None:
        """`note` makes the protocol's text part, to stand where an unreadable one was dropped."""
        self._scope, self._settings, self._note = scope, settings, note

    def mask(self, parts: Iterable[Part]) -> None:
        # Every part is walked first, so that a refusal comes before any scanning.
        walked = [(role, list(self._readable(slots))) for role, slots in parts]
        messages = [
            Message(role, self._passages(role, slots)) for role, slots in walked
        ]
        turns = groupby(
            messages,
            key=lambda message: (message.role is None, message.role == MODEL_ROLE),
        )
        self._scope.mask_turns([list(turn) for _, turn in turns])
        for (_, slots), message in zip(walked, messages, strict=True):
            for slot, passage in zip(slots, message.passages, strict=True):
                if passage.findings:
                    slot.set(_value(slot, passage.masked))

    def _readable(self, slots: Iterable[Slot]) -> Iterator[Slot]:
        for slot in slots:
            if slot.kind is not Kind.UNREADABLE:
                yield slot
            elif self._settings.unreadable == "pass":
                yield from readable_in(slot)
            elif self._settings.unreadable == "drop" and isinstance(slot.holder, list):
                slot.set(self._note("[a part that could not be checked was removed]"))
            elif self._settings.unreadable == "drop":
                del slot.holder[slot.key]
            else:
                raise InputError(
                    f"A part of the kind {slot.name!r} cannot be checked for personal data, so nothing was passed on. "
                    'Send its text instead, or set unreadable = "drop" or "pass".'
                )

    def _passages(self, role: str | None, slots: Sequence[Slot]) -> list[Passage]:
        retrieved = self._settings.retrieved
        passages = []
        for slot in slots:
            is_others = (
                "system" in retrieved and role in ("system", "developer")
            ) or slot.door in retrieved
            door = "retrieved" if is_others else slot.door
            passages.append(
                Passage(
                    _text(slot),
                    door,
                    stable=slot.kind is Kind.END_USER,
                    from_model=role == MODEL_ROLE,
                    exact=False,
                )
            )
        if role not in (None, MODEL_ROLE):
            _mark_context(passages)
        return passages


def _is_plain(slot: Slot) -> bool:
    return slot.kind in (Kind.TEXT, Kind.ARGUMENTS, Kind.END_USER) and isinstance(
        slot.value, str
    )


def _text(slot: Slot) -> str:
    if _is_plain(slot):
        return str(slot.value)
    return to_text(
        slot.value, {Kind.SPEAKER: "full name", Kind.DATA: slot.name}.get(slot.kind)
    )


def _value(slot: Slot, masked: str) -> object:
    value = masked if _is_plain(slot) else from_text(masked)
    if slot.kind is Kind.SPEAKER and isinstance(value, str):
        return TOKEN.sub(lambda token: token[0][1:-1], value).replace(
            HIDDEN, HIDDEN[1:-1]
        )
    return value


def _mark_context(passages: Sequence[Passage]) -> None:
    """An unclosed tag runs to the end of the message, and a stray closing tag extends the stretch before it."""
    spans: list[list[int]] = []
    is_open, offset = False, 0
    for passage in passages:
        for tag in _CONTEXT_TAG.finditer(passage.text):
            if not tag[1] and not is_open:
                spans.append([offset + tag.end(), 0])
            elif tag[1] and spans:
                spans[-1][1] = offset + tag.start()
            is_open = not tag[1]
        offset += len(passage.text)
    if is_open:
        spans[-1][1] = offset
    offset = index = 0
    for passage in passages if spans else ():
        while index < len(spans) and spans[index][1] <= offset:
            index += 1
        last = index
        while last < len(spans) and spans[last][0] < offset + len(passage.text):
            last += 1
        passage.others = [
            (start - offset, end - offset) for start, end in spans[index:last]
        ]
        offset += len(passage.text)
