"""A scope: the tokens of one conversation or one case, and the doors that they pass."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from coatcheck.detect import asked_in
from coatcheck.errors import BlockedError, InputError, NoConsentError
from coatcheck.gate import tokens
from coatcheck.gate.answer.door import OutputDoor
from coatcheck.gate.answer.names import labels_brought_up
from coatcheck.gate.answer.restorer import Restorer
from coatcheck.gate.answer.restoring import RestoringStream, restored_values
from coatcheck.gate.answer.stream import AnswerStream
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.calls.answers import AnswerWriter
from coatcheck.gate.calls.declared import Fields, Tool
from coatcheck.gate.calls.opening import Opened
from coatcheck.gate.calls.origins import Origins, decoded
from coatcheck.gate.calls.restoring import CallRestorer
from coatcheck.gate.edits import applied, redacted
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.masked import Masked
from coatcheck.gate.places import Place, places_in
from coatcheck.gate.policy import Policy
from coatcheck.gate.request.cache import ScanCache
from coatcheck.gate.request.masker import Masker
from coatcheck.gate.request.questions import OpenQuestion
from coatcheck.gate.request.restored import Marks, RestoredValues
from coatcheck.gate.request.segments import MaskedSegment, Message, Segment
from coatcheck.gate.tools import guarded
from coatcheck.store import Count, Door, Event
from coatcheck.text import through_text

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Services:
    """What a scope gets from its gate."""

    policy: Policy
    cache: ScanCache
    marks: Marks
    consent_of: Callable[[Collection[str]], tuple[bool, bool]]
    on_event: Callable[[Event], None] | None


class Scope:
    """Made by `Gate.scope`. Threads may share one; each stream is for one thread."""

    def __init__(self, services: Services, mapping: Mapping, caller: str) -> None:
        self.mapping = mapping
        self.caller = caller
        self._services = services
        self._policy = services.policy
        self._restored = RestoredValues(
            services.marks, caller, services.cache, self._policy.detector
        )
        self._masker = Masker(self._policy, services.cache, mapping, self._restored)
        self._visible = VisibleText(mapping)
        self._origins = Origins()
        self.question = OpenQuestion(mapping)
        self._lock = threading.RLock()

    @overload
    def mask(
        self,
        value: str,
        *,
        restorable: bool = True,
        door: Door = "input",
        stays_here: bool = False,
    ) -> Masked: ...
    @overload
    def mask(
        self,
        value: Any,
        *,
        restorable: bool = True,
        door: Door = "input",
        stays_here: bool = False,
    ) -> Any: ...
    def mask(
        self,
        value: Any,
        *,
        restorable: bool = True,
        door: Door = "input",
        stays_here: bool = False,
    ) -> Any:
        """Text or any JSON value, with tokens for its personal values.

        Other people's text is not `restorable`. A text that `stays_here` is bound for
        no model, so neither a missing consent nor `block` stops it.
        """
        if not restorable:
            door = "retrieved"

        def masked(text: str) -> Masked:
            segment = Segment(text, door, stays_here=stays_here)
            with self._lock:
                (result,) = self.mask_segments([segment])
                if door == "input" and not stays_here:
                    labels = {finding.label for finding in result.findings}
                    self.question.note_input(text, labels)
            return result.text

        return through_text(value, masked)

    def mask_segments(self, segments: Sequence[Segment]) -> list[MaskedSegment]:
        """The segments of one user message."""
        return self.mask_messages([Message("user", segments)])

    def mask_messages(self, messages: Sequence[Message]) -> list[MaskedSegment]:
        """A whole history, with one result for each segment and one audit event."""
        segments = [segment for message in messages for segment in message.segments]
        with self._audited("mask") as counts, self._lock:
            self.mapping.refresh()
            readable = self._readable_labels(segments, counts)
            masked = self._masker.mask(messages, counts, readable, self.question.asked)
            roles = (each.role for each in messages for _ in each.segments)
            for role, given, result in zip(roles, segments, masked, strict=True):
                self._visible.add(result.text, role, given.door)
            self._origins.add(messages, masked)
            return masked

    @property
    def transcripts(self) -> list[bytes]:
        """A hash of the conversation after each of its latest messages."""
        return [each for each in self._masker.transcripts if each]

    def learn(self, text: str, *, after: str = "") -> str:
        """Takes in a text that stays here, so that erasure can find its values.

        Gives it back redacted. It may answer the text that it comes `after`.
        """
        message = Message("user", [Segment(text, stays_here=True)])
        with self._lock:
            self.mapping.refresh()
            (masked,) = self._masker.mask(
                [message], Counter(), frozenset(), asked_in(after)
            )
        return redacted(text, masked.findings)

    def hide(self, value: str) -> None:
        """Hides something that the detector missed, from now on."""
        value = value.strip()
        if len(value) < 2 or self.unopened(value):
            raise InputError("Select two characters or more, without a token in them.")
        with self._lock:
            self.mapping.change(lambda change: change.hide(value))

    def values(self, label: str | None = None) -> list[str]:
        """The real values behind this scope's own tokens."""
        self.mapping.refresh()
        entries = self.mapping.index.entries.copy().values()
        own = [each for each in entries if each.kind == "open" and not each.is_part]
        return list(
            dict.fromkeys(each.value for each in own if label in (None, each.label))
        )

    def absorb(self, other: "Scope") -> None:
        """The other scope's tokens open here too."""
        with self._lock:
            self.mapping.refresh()
            self.mapping.absorb(other.mapping)

    def attribute(self, *, name: str) -> None:
        """Notes the subject's name, so that erasing a namesake leaves it here."""
        with self._lock:
            self.mapping.refresh()
            if name:
                self.mapping.change(lambda change: change.attribute("PERSON", name))

    def unopened(self, text: str) -> list[str]:
        """The closed, mangled or unknown tokens and redactions in a restored text."""
        self.mapping.refresh()
        closed = [found.token for found in self.mapping.tokens_in(text)]
        marks = [mark for mark in (tokens.HIDDEN, tokens.ERASED) if mark in text]
        restorer = self._restorer(Counter())
        invented = list(restorer.invented(text))
        mangled = restorer.mangled(tokens.replace(text, lambda _: " "))
        return [*closed, *invented, *mangled, *marks]

    def check(self, value: Any, *, hide_names: bool = False) -> Any:
        """The model's text, less identifiers that did not come through the gate.

        Call it before `restore`.
        """

        def checked(text: str) -> str:
            result = self._door(counts, hide_names).feed(text, final=True)
            self._count_names(result, counts, hide_names)
            return result

        with self._audited("check") as counts:
            self.mapping.refresh()
            return through_text(value, checked)

    def restore(self, value: Any) -> Any:
        """Text or any JSON value, with this scope's tokens opened."""

        def restored(text: str) -> str:
            self._note_answer(text)
            opened = self._restorer(counts).open(self._places_in(text))
            return self._applied(text, opened)

        with self._audited("restore") as counts:
            self.mapping.refresh()
            return through_text(value, restored)

    def restore_arguments(
        self,
        tool: str,
        arguments: Any,
        *,
        schema: dict[str, Any] | None = None,
        trusted: bool = False,
        open_links: bool = False,
        strings: Container[str] = (),
    ) -> Any:
        """A tool call's arguments, as JSON text or a value. `schema` is the JSON Schema
        of the tool's parameters.

        Raises BlockedError where opening a token is unsafe.
        """
        fields = Fields(schema, strings)
        declared = Tool(tool, fields, is_trusted=trusted, opens_links=open_links)
        return self.restore_call(declared, arguments)

    def restore_call(self, tool: Tool, arguments: Any) -> Any:
        """As `restore_arguments`, with all that is known of the tool."""

        def restored(text: str) -> str:
            trusted = self._policy.trusted_tools
            index = self.mapping.index
            restorer = CallRestorer(tool, trusted, index, self._origins, counts)
            if any(self._restorer(counts).mangled(decoded(text))):
                raise restorer.refuse_mangled()
            return self._applied(text, restorer.open(text, self._places_in(text)))

        with self._audited("restore arguments") as counts:
            self.mapping.refresh()
            return through_text(arguments, restored)

    def stream(
        self,
        *,
        hide_names: bool | None = False,
        strings: Container[str] = (),
        fields: Fields | None = None,
        refresh: bool = True,
    ) -> AnswerStream:
        """`check` and `restore` for an answer that arrives in pieces.

        In a JSON answer, a value under a key in `strings` stays a string; or each value
        is written as its schema in `fields` says. If `hide_names` is None, the first
        name waits for the stream's `hide_names`.
        """
        counts: Counter[Count] = Counter()
        writer = AnswerWriter(fields or Fields(strings=strings), self._origins)
        restorer = self._restorer(counts)
        door = self._door(counts, hide_names)

        def closed(answer: str) -> None:
            self._note_answer(answer)
            self._count_names(answer, counts, door.hides_names)
            if self._services.on_event and (spoilt := restorer.spoilt(answer)):
                counts[Count("answer", "TOKEN", "mangled")] += spoilt
            self._report("answer", "ok", counts)

        if refresh:
            self.mapping.refresh()
        return AnswerStream(
            door,
            RestoringStream(self.mapping, restorer, self._restored, writer),
            closed,
            lambda: self._report("answer", "blocked", counts),
        )

    def tool(self, function: _Function, *, trusted: bool = False) -> _Function:
        """The function, plain or async, for a model to call.

        It gets real arguments, and its results and errors come back masked.
        """
        return guarded(self, function, trusted)

    def _readable_labels(
        self, segments: Sequence[Segment], counts: Counter[Count]
    ) -> frozenset[str]:
        """Raises if the scope's subjects allow no model to read these segments."""
        subjects = self.mapping.subjects
        if not subjects:
            return self._policy.readable()
        may_send, may_send_sensitive = self._services.consent_of(subjects)
        if not may_send and not all(segment.stays_here for segment in segments):
            counts[Count("input", "CONSENT", "block")] += 1
            raise NoConsentError(
                "This person has not consented to their text going to a model. "
                "Record it with `coatcheck consent`."
            )
        return self._policy.readable(has_subject=True, consented=may_send_sensitive)

    def _note_answer(self, text: str) -> None:
        with self._lock:
            self.question.note_answer(text)

    def _door(self, counts: Counter[Count], hide_names: bool | None) -> OutputDoor:
        return OutputDoor(
            self._policy, self.mapping, self._visible, counts, hide_names=hide_names
        )

    def _restorer(self, counts: Counter[Count]) -> Restorer:
        return Restorer(self.mapping, self._visible, counts)

    def _places_in(self, text: str) -> list[Place]:
        return places_in(text, self.mapping.tokens_in, self.mapping)

    def _applied(self, text: str, opened: Sequence[Opened]) -> str:
        self._restored.note(restored_values(text, opened))
        return applied(text, (each.edit for each in opened))

    def _count_names(self, answer: str, counts: Counter[Count], hidden: bool) -> None:
        if self._services.on_event and not hidden:
            labels = labels_brought_up(answer, self._policy.detector, self._visible)
            counts.update(Count("output", label, "allow") for label in labels)

    @contextmanager
    def _audited(self, action: str) -> Iterator[Counter[Count]]:
        counts: Counter[Count] = Counter()
        try:
            yield counts
        except BlockedError:
            self._report(action, "blocked", counts)
            raise
        self._report(action, "ok", counts)

    def _report(self, action: str, outcome: str, counts: Counter[Count]) -> None:
        if counts and self._services.on_event:
            self._services.on_event(Event(self.caller, action, outcome, counts))
