"""Leaves health, belief and the like readable where the answer depends on them.

Words of immediate danger and general questions are readable. So is the writer's own
question, while the scope identifies nobody. All else stays hidden.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coatcheck.cancellation import cancellable, checkpoint
from coatcheck.detect import (
    ANONYMOUS_LABELS,
    SENSITIVE_LABELS,
    Finding,
    outside,
    touches,
)
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.organisations import is_of_an_organisation
from coatcheck.gate.phones import PhoneKind, phone_kind
from coatcheck.gate.policy import FILE, Policy
from coatcheck.gate.request.cache import Source
from coatcheck.gate.request.mentions import Mention, Surroundings

_IDENTIFY_NOBODY = ANONYMOUS_LABELS | {FILE}
_QUESTION_KEPT = 4000  # characters


class _Value(NamedTuple):
    label: str
    text: str


class SensitiveValues:
    """One scope's. Give it the texts in their order."""

    def __init__(self, policy: Policy, mapping: Mapping) -> None:
        self._policy = policy
        self._mapping = mapping
        self._has_met_somebody = False
        self._tokens_read = 0
        self._is_raised = False  # the caller has spoken of health or belief
        self._cited: set[_Value] = set()  # by the model, in its answers to that
        self._is_consulting = False  # the writer has asked about their own health
        self._last_question = ""
        self._readable: set[str] = set()

    def note(
        self, found: Sequence[Finding], restored: Sequence[Finding], source: Source
    ) -> None:
        """Call this for all that the request holds, before any other method."""
        if self._has_met_somebody:
            return
        values = _values(found, source)
        if not source.from_model:
            self._is_raised |= any(each.label in SENSITIVE_LABELS for each in found)
        elif self._is_raised:
            self._cited.update(filter(_may_be_cited, values))
            values = [each for each in values if each not in self._cited]
        self._meet([*values, *_values(restored, source)])

    def hidden_among(self, findings: list[Finding], source: Source) -> list[Finding]:
        """A text's own findings, less those that the model may read."""
        segment = source.segment
        if not segment.is_conversation:
            return findings
        if source.from_model and self._readable:
            findings = [each for each in findings if not self._is_eponym(each, source)]
        doubted = [each for each in findings if each.label in self._policy.askable]
        readable = self._readable_among(doubted, findings, source) if doubted else ()
        if not source.from_model:
            self._last_question = segment.text[-_QUESTION_KEPT:]
        if not readable:
            return findings
        return [finding for finding in findings if finding not in readable]

    def without_danger(self, findings: list[Finding], source: Source) -> list[Finding]:
        if source.segment.is_stored or source.segment.is_file:
            return findings
        dangers: set[tuple[int, int]] = set()
        for finding in findings:
            if finding.label == "HEALTH" and self._policy.shows_danger:
                checkpoint()
                around = Surroundings(source.text, finding.start, finding.end)
                dangers.update(around.dangers())
        if not dangers:
            return findings
        health = [each for each in findings if each.label == "HEALTH"]
        others = [each for each in findings if each.label != "HEALTH"]
        remains = outside(health, sorted(dangers), source.text)
        return sorted([*others, *remains], key=lambda finding: finding.start)

    @property
    def _is_anonymous(self) -> bool:
        index = self._mapping.index
        unread = index.issued.in_order[self._tokens_read :]
        self._tokens_read += len(unread)
        entries = (index.entries[token] for token in unread)
        values = (
            _Value(each.label, each.value) for each in entries if not each.is_part
        )
        self._meet(each for each in values if each not in self._cited)
        return not (self._has_met_somebody or self._mapping.subjects)

    def _meet(self, values: Iterable[_Value]) -> None:
        if not self._has_met_somebody:
            self._has_met_somebody = any(map(_identifies, cancellable(values)))

    def _is_eponym(self, finding: Finding, source: Source) -> bool:
        """Is it a readable term, such as "Parkinson's", that was taken for a name?"""
        value = source.text[finding.start : finding.end].lower()
        return finding.label == "PERSON" and value in self._readable

    def _readable_among(
        self, doubted: Sequence[Finding], findings: Sequence[Finding], source: Source
    ) -> set[Finding]:
        text = source.text
        people = [(each.start, each.end) for each in findings if each.label == "PERSON"]
        people = sorted([*people, *self._mapping.token_spans(text)])
        readable = set()
        for finding in doubted:
            checkpoint()
            around = Surroundings(text, finding.start, finding.end)
            value = text[finding.start : finding.end].lower()
            if touches(people, around.start, around.end):
                continue
            if touches(source.segment.retrieved, finding.start, finding.end):
                continue
            if source.from_model:
                is_readable = self._may_repeat(value, around)
            else:
                is_readable = self._may_ask(around.mention())
            if is_readable:
                readable.add(finding)
                self._readable.add(value)
        return readable

    def _may_ask(self, mention: Mention) -> bool:
        if mention is Mention.GENERAL:
            return True
        if mention is Mention.PRIVATE or not self._is_anonymous:
            return False
        if mention is Mention.OWN_QUESTION:
            self._is_consulting = True
        return self._is_consulting

    def _may_repeat(self, value: str, around: Surroundings) -> bool:
        """For the model's own words. A value that is hidden elsewhere, or that the gate
        restored, is found again afterwards."""
        if value in self._readable or value in self._last_question.lower():
            return True
        if around.is_supposed:
            return True
        return self._is_anonymous and not around.is_of_somebody_else


def _values(findings: Sequence[Finding], source: Source) -> list[_Value]:
    return [_Value(each.label, source.text[each.start : each.end]) for each in findings]


def _identifies(value: _Value) -> bool:
    return not (value.label in _IDENTIFY_NOBODY or is_of_an_organisation(*value))


def _may_be_cited(value: _Value) -> bool:
    """As an answer names a scholar, or gives a clinic's address and landline."""
    if value.label == "PHONE":
        return phone_kind(value.text) is not PhoneKind.MOBILE
    return value.label in ("PERSON", "ADDRESS")
