"""A scope: the tokens of one conversation or one case, and the doors that they pass."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar, overload

from coatcheck.detect import Finding
from coatcheck.errors import BlockedError, InputError, NoConsentError
from coatcheck.gate import links, tools
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.masked import Masked
from coatcheck.gate.masking import Masker, Message, Passage, redacted
from coatcheck.gate.memory import Memory
from coatcheck.gate.output import OutputDoor
from coatcheck.gate.policy import Policy
from coatcheck.gate.restoring import Restorer
from coatcheck.gate.sent import Sent
from coatcheck.gate.stream import AnswerStream
from coatcheck.gate.tokens import ERASED, HIDDEN
from coatcheck.store import Count, Door, Event
from coatcheck.text import json_leaves, through_text

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Scope:
    """Made by `Gate.scope`. Threads may share one."""

    def __init__(
        self,
        policy: Policy,
        memory: Memory,
        ledger: Ledger,
        caller: str,
        on_event: Callable[[Event], None],
        consent: Callable[[Collection[str]], tuple[bool, bool]],
    ) -> None:
        self.ledger = ledger
        self._policy, self._memory, self.caller, self._on_event = (
            policy,
            memory,
            caller,
            on_event,
        )
        self._consent = consent
        self._masker = Masker(policy, memory, ledger, caller)
        self._sent = Sent(ledger.entries)
        self._restorer = Restorer(ledger, self._was_sent)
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
        """Text or any JSON value, with tokens for its personal values. Other people's text is not `restorable`.

        A text that `stays_here` is bound for no model, so neither a missing consent nor `block` stops it.
        """

        def masked(text: str) -> Masked:
            passage = Passage(
                text, door if restorable else "retrieved", stays_here=stays_here
            )
            self.mask_turn([Message("user", [passage])])
            return Masked(passage.masked)

        return through_text(value, masked)

    def mask_turn(self, messages: Sequence[Message]) -> None:
        self.mask_turns([messages])

    def mask_turns(self, turns: Sequence[Sequence[Message]]) -> None:
        """A whole history, for the price of one look at the vault and one audit event."""
        passages = [
            passage
            for turn in turns
            for message in turn
            for passage in message.passages
        ]
        with self._audited("mask") as counts:
            self.ledger.refresh()
            subjects = self.ledger.subjects
            may_send, sensitive = self._consent(subjects) if subjects else (True, False)
            if not may_send and not all(passage.stays_here for passage in passages):
                counts[Count("input", "CONSENT", "block")] += 1
                raise NoConsentError(
                    "This person has not consented to their text going to a model. Record it with `coatcheck consent`."
                )
            readable = self._policy.readable(
                has_subject=bool(subjects), consented=sensitive
            )
            for turn in turns:
                self._masker.mask_turn(turn, counts, readable)
            for passage in passages:
                self._sent.add(passage.masked)

    def learn(self, text: str) -> str:
        """Takes in a text that stays here, so that erasure can find its values. Gives it back redacted."""
        passage = Passage(text, stays_here=True)
        with self._lock:
            self.ledger.refresh()
            self._masker.mask_turn([Message("user", [passage])], Counter(), frozenset())
        return redacted(text, passage.findings)

    def hide(self, value: str) -> None:
        """Hides something that the detector missed, from now on."""
        if len(value := value.strip()) < 2 or self.unopened(value):
            raise InputError("Select two characters or more, without a token in them.")
        with self._lock, self.ledger.writing():
            self.ledger.hide(value)

    def values(self, label: str | None = None) -> list[str]:
        """The real values behind this scope's own tokens."""
        with self._lock:
            self.ledger.refresh()
            own = (
                entry for entry in self.ledger.entries.values() if entry.kind == "open"
            )
            return list(
                dict.fromkeys(
                    entry.value for entry in own if label in (None, entry.label)
                )
            )

    def absorb(self, other: "Scope") -> None:
        """The other scope's tokens open here too."""
        with self._lock:
            self.ledger.adopt(other.ledger)

    def attribute(self, *, name: str = "", text: str = "") -> None:
        """Notes the subject's own name, or that the known values in a text, readable or masked, are theirs.

        Erasure and export tell the subject from the other people in the scope by this.
        """
        with self._lock, self.ledger.writing():
            if name:
                self.ledger.attribute("PERSON", name)
            self.ledger.attribute_values_in(text)

    def unopened(self, text: str) -> list[str]:
        """What is left of tokens in a restored text: closed, mangled or unknown ones, and marks of redaction."""
        with self._lock:
            self.ledger.refresh()
            own = [text[start:end] for start, end in self.ledger.own_tokens_in(text)]
            return [
                *own,
                *self._restorer.mangled(text),
                *(mark for mark in (HIDDEN, ERASED) if mark in text),
            ]

    def check(self, value: Any, *, hide_names: bool = False) -> Any:
        """The model's text, less identifiers that did not come through the gate. Call it before `restore`."""
        with self._audited("check") as counts:
            self.ledger.refresh()
            return through_text(
                value,
                lambda text: "".join(
                    each.text
                    for each in self._door(counts, hide_names).feed(text, final=True)
                ),
            )

    def restore(self, value: Any) -> Any:
        """Text or any JSON value, with this scope's tokens opened."""
        with self._audited("restore") as counts:
            self.ledger.refresh()
            return through_text(
                value,
                lambda text: (
                    self._restorer.restore(
                        text, links.places(text, self.ledger.entries), "answer", counts
                    ).text
                ),
            )

    def restore_arguments(
        self,
        tool: str,
        arguments: Any,
        *,
        trusted: bool = False,
        open_links: bool = False,
        strings: Container[str] = (),
    ) -> Any:
        """A tool call's arguments, as JSON text or a value. Raises BlockedError where opening a token is unsafe."""
        trusted = trusted or tool in self._policy.trusted_tools

        def restored(text: str) -> str:
            places = [
                place._replace(link=None) if trusted or open_links else place
                for place in links.places(text, self.ledger.entries)
            ]
            self._restorer.refuse_unsafe_arguments(
                tool, text, places, counts, trusted=trusted
            )
            self._note_strings(text)
            result = self._restorer.restore(
                text, places, "arguments", counts, strings=strings
            )
            self._memory.note_restored(self.caller, result.text, result.values)
            return result.text

        with self._audited("restore arguments") as counts:
            self.ledger.refresh()
            return through_text(arguments, restored)

    def stream(self, *, hide_names: bool = False) -> AnswerStream:
        """`check` and `restore` for an answer that arrives in pieces."""
        counts: Counter[Count] = Counter()

        def closed(text: str, values: list[Finding]) -> None:
            self._memory.note_restored(self.caller, text, values)
            self._report("answer", "ok", counts)

        def blocked() -> None:
            self._report("answer", "blocked", counts)

        with self._lock:
            self.ledger.refresh()
        return AnswerStream(
            self._door(counts, hide_names),
            self._restorer,
            self.ledger,
            counts,
            closed,
            blocked,
        )

    def tool(self, function: _Function, *, trusted: bool = False) -> _Function:
        """The function, plain or async, for a model to call: real arguments in, masked results and errors out."""
        return tools.guarded(self, function, trusted)

    def _door(self, counts: Counter[Count], hide_names: bool) -> OutputDoor:
        return OutputDoor(
            self._policy, self.ledger, self._was_sent, counts, hide_names=hide_names
        )

    def _was_sent(self, value: str) -> bool:
        with self._lock:
            return self._sent.holds(value)

    def _note_strings(self, arguments: str) -> None:
        for leaf in json_leaves(arguments) or ():
            places = (
                place._replace(link=None)
                for place in links.places_in_prose(leaf.text, self.ledger.entries)
            )
            restored = self._restorer.restore(leaf.text, places, "arguments", Counter())
            self._memory.note_restored(self.caller, restored.text, restored.values)

    @contextmanager
    def _audited(self, action: str) -> Iterator[Counter[Count]]:
        counts: Counter[Count] = Counter()
        try:
            with self._lock:
                yield counts
        except BlockedError:
            self._report(action, "blocked", counts)
            raise
        self._report(action, "ok", counts)

    def _report(self, action: str, outcome: str, counts: Counter[Count]) -> None:
        if counts:
            self._on_event(Event(self.caller, action, outcome, counts))
