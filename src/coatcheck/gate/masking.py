"""The way in: findings become tokens."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from coatcheck.detect import (
    DENIED,
    Analysis,
    Finding,
    KnownValues,
    Reading,
    outside,
    read,
    touches,
    value_of,
    values_of,
)
from coatcheck.errors import BlockedError
from coatcheck.gate import links
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.memory import Memory
from coatcheck.gate.policy import Policy
from coatcheck.gate.tokens import HIDDEN
from coatcheck.store import Count, Door
from coatcheck.text import escape, may_be_json
from coatcheck.vault import Entry

_LABEL = attrgetter("label")


@dataclass
class Passage:
    """One text to mask, and whose it is."""

    text: str
    door: Door = "input"
    others: Sequence[tuple[int, int]] = ()  # sorted stretches of retrieved text
    stable: bool = False  # every token is the caller's lasting one, as embeddings need
    from_model: bool = False  # an earlier answer, with values restored into it
    exact: bool = True  # restoring must give back the very bytes, JSON escapes included
    delimiter: str | None = None
    analysis: Analysis | None = None  # if another process has scanned it already
    stays_here: bool = False  # bound for our own index, not for a model
    findings: list[Finding] = field(default_factory=list)
    masked: str = ""

    @cached_property
    def reading(self) -> Reading:
        return read(self.text, self.delimiter)

    def doors(self) -> list[Door]:
        """The door that each finding came through."""
        if not self.others:
            return [self.door] * len(self.findings)
        return [
            "retrieved" if touches(self.others, each.start, each.end) else self.door
            for each in self.findings
        ]


@dataclass
class Message:
    role: (
        str | None
    )  # None for what stands beside a conversation, such as tool definitions
    passages: list[Passage]


class Masker:
    def __init__(
        self, policy: Policy, memory: Memory, ledger: Ledger, caller: str
    ) -> None:
        self._policy, self._memory, self._ledger, self._caller = (
            policy,
            memory,
            ledger,
            caller,
        )
        self._known = KnownValues()
        self._transcript = b""
        ledger.on_entry = lambda entry: self._known.add(
            entry.value, entry.label, by_hand=entry.label == DENIED
        )

    def mask_turn(
        self,
        messages: Sequence[Message],
        counts: Counter[Count],
        readable: frozenset[str],
    ) -> None:
        """Fills in each passage. What one message reveals is hidden in the whole turn, and in all that follow."""
        passages = [passage for message in messages for passage in message.passages]
        keys = [
            self._memory.key.digest(passage.text, passage.delimiter or "")
            for passage in passages
        ]
        for passage, key in zip(passages, keys, strict=True):
            self._learn(passage, key)
        for passage, key in zip(passages, keys, strict=True):
            self._spread(passage, key)
            passage.findings = (
                [each for each in passage.findings if each.label not in readable]
                if readable
                else passage.findings
            )
            self._enforce(passage, counts)
        transcripts = [
            digest
            for message in messages
            for digest in [self._transcribe(message)] * len(message.passages)
        ]
        if any(passage.findings for passage in passages):
            self._ledger.apply(lambda: self._place_tokens(passages, transcripts))

    def _learn(self, passage: Passage, key: bytes) -> None:
        detector, text = self._policy.detector, passage.text
        passage.analysis = passage.analysis or self._memory.recall(
            key, lambda: detector.analyse(passage.reading)
        )
        restored = (
            self._memory.restored_in(self._caller, text) if passage.from_model else []
        )
        passage.findings, passage.masked = restored, text
        found = outside(
            [*restored, *passage.analysis.findings],
            self._ledger.own_tokens_in(text),
            text,
        )
        self._known.add_found(found, text)

    def _spread(self, passage: Passage, key: bytes) -> None:
        assert passage.analysis is not None
        found = passage.analysis.findings
        if self._known:
            found = self._memory.recall(
                key + self._known.digest + bytes([passage.from_model]),
                lambda: self._with_known(passage, key),
            )
        found = (
            self._policy.detector.merged([*passage.findings, *found])
            if passage.findings
            else found
        )
        passage.findings = outside(
            found, self._ledger.own_tokens_in(passage.text), passage.text
        )
        vars(passage).pop("reading", None)

    def _with_known(self, passage: Passage, key: bytes) -> list[Finding]:
        """A vault learns values with every request, and most of them change nothing in an old text."""
        reading, analysis = passage.reading, passage.analysis
        assert analysis is not None
        recurrences = self._known.recurrences(reading, restored=passage.from_model)
        return self._memory.recall(
            self._memory.key.digest(key, "recurrences", repr(recurrences)),
            lambda: self._policy.detector.with_recurrences(
                reading, analysis, recurrences
            ),
        )

    def _enforce(self, passage: Passage, counts: Counter[Count]) -> None:
        met = Counter(zip(passage.doors(), map(_LABEL, passage.findings), strict=True))
        for (door, label), number in met.items():
            action = self._policy.actions.get(label, "token").replace("allow", "token")
            counts[Count(door, label, action)] += number
            if action == "block" and not passage.stays_here:
                raise BlockedError(
                    f"The text holds a {label} value, which policy.labels blocks. Remove it and try again."
                )

    def _transcribe(self, message: Message) -> bytes:
        """Only role and text count, however the text was cut into parts."""
        hashed = hashlib.sha256(
            self._transcript + f"{message.role}\0".encode("utf-8", "surrogatepass")
        )
        for passage in message.passages:
            hashed.update(passage.text.encode("utf-8", "surrogatepass"))
        if message.role is not None:
            self._transcript = hashed.digest()
        return hashed.digest()

    def _place_tokens(
        self, passages: Sequence[Passage], transcripts: Sequence[bytes]
    ) -> None:
        # The scope's own values first: one that also stands in retrieved text still opens.
        tokens = list(map(self._own_tokens, passages, transcripts))
        for passage, transcript, own in zip(passages, transcripts, tokens, strict=True):
            self._substitute(passage, transcript, own)

    def _own_tokens(self, passage: Passage, transcript: bytes) -> list[str | None]:
        ledger, actions, exact = self._ledger, self._policy.actions, passage.exact
        tokens: list[str | None] = []
        for finding, door, value in zip(
            passage.findings,
            passage.doors(),
            values_of(passage.findings, passage.text),
            strict=True,
        ):
            if actions.get(finding.label) == "redact":
                tokens.append(HIDDEN)
            elif passage.stable or door == "retrieved":
                tokens.append(None)
            else:
                known = None if exact else ledger.token_of(value)
                tokens.append(
                    known
                    or ledger.token_for(
                        _entry(passage, finding, value), transcript, exact=exact
                    )
                )
        return tokens

    def _substitute(
        self, passage: Passage, transcript: bytes, own: list[str | None]
    ) -> None:
        tokens = [
            token or self._retrieved_token(passage, finding, transcript)
            for finding, token in zip(passage.findings, own, strict=True)
        ]
        passage.masked = substituted(passage.text, passage.findings, tokens)
        if tokens and not passage.from_model:
            self._allow_given_links(passage, set(tokens))

    def _retrieved_token(
        self, passage: Passage, finding: Finding, transcript: bytes
    ) -> str:
        entry = _entry(passage, finding, value_of(finding, passage.text))
        if not passage.stable and self._ledger.owns(entry.value):
            return self._ledger.token_for(entry, transcript, exact=passage.exact)
        return self._ledger.closed_token_for(entry.label, entry.value)

    def _allow_given_links(self, passage: Passage, issued: set[str]) -> None:
        """A URL that arrived with the values in it may have them back. One that arrived with a token may not."""
        masked = passage.masked
        if links.may_hold_link(masked) and self._memory.recall(
            self._memory.key.digest(masked, "", "links"),
            lambda: links.linked_tokens(masked),
        ):
            typed = {
                passage.text[start:end]
                for start, end in self._ledger.own_tokens_in(passage.text)
            }
            for place in links.places(masked, issued):
                if place.link and not any(token in place.link for token in typed):
                    self._ledger.allow_link(place.link)


def _entry(passage: Passage, finding: Finding, value: str) -> Entry:
    if passage.exact:
        raw = passage.text[finding.start : finding.end]
        # Broken JSON can turn valid once a stray quote is hidden, and must still come back as it was.
        depth = finding.json_depth or int(may_be_json(passage.text[:64]))
        if raw != escape(value, depth):
            return Entry("open", finding.label, value, raw, depth)
    return Entry("open", finding.label, value, is_number=finding.json_number)


def substituted(
    text: str, findings: Sequence[Finding], replacements: Sequence[str]
) -> str:
    """A JSON number becomes a string, so that the text stays valid."""
    parts, at = [], 0
    for finding, new in zip(findings, replacements, strict=True):
        parts += [
            text[at : finding.start],
            escape(f'"{new}"', finding.json_depth - 1) if finding.json_number else new,
        ]
        at = finding.end
    return "".join([*parts, text[at:]])


def redacted(text: str, findings: Sequence[Finding]) -> str:
    return substituted(text, findings, [HIDDEN] * len(findings))
