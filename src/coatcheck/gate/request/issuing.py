"""Gives each finding of a turn its token."""

from collections.abc import Sequence
from typing import NamedTuple

from coatcheck.cancellation import checkpoint
from coatcheck.detect import Finding, value_of, values_of
from coatcheck.gate import tokens
from coatcheck.gate.edits import substituted
from coatcheck.gate.links import may_hold_link
from coatcheck.gate.mapping import Change
from coatcheck.gate.masked import Masked
from coatcheck.gate.places import places_in
from coatcheck.gate.policy import Policy
from coatcheck.gate.request.cache import ScanCache
from coatcheck.gate.request.segments import MaskedSegment, Segment
from coatcheck.text import escape
from coatcheck.vault import Entry


class Unmasked(NamedTuple):
    segment: Segment
    findings: Sequence[Finding]
    transcript: bytes
    from_model: bool


class Issuer:
    def __init__(self, policy: Policy, cache: ScanCache, change: Change) -> None:
        self._policy = policy
        self._cache = cache
        self._change = change
        self._depths: dict[int, dict[Finding, int]] = {}

    def mask(self, turn: Sequence[Unmasked]) -> list[MaskedSegment]:
        # The scope's own values first: one that is in retrieved text too still opens.
        own_tokens = list(map(self._own_tokens, turn))
        return list(map(self._masked, turn, own_tokens))

    def _own_tokens(self, unmasked: Unmasked) -> list[str | None]:
        """None for each value that is not the scope's own."""
        segment = unmasked.segment
        values = values_of(unmasked.findings, segment.text)
        doors = segment.doors_of(unmasked.findings)
        own: list[str | None] = []
        for finding, value, door in zip(unmasked.findings, values, doors, strict=True):
            if self._policy.actions.get(finding.label) == "redact":
                own.append(tokens.HIDDEN)
            elif segment.stable or door == "retrieved":
                own.append(None)
            else:
                own.append(self._issue(unmasked, finding, value))
        return own

    def _retrieved_token(self, unmasked: Unmasked, finding: Finding) -> str:
        value = value_of(finding, unmasked.segment.text)
        if not unmasked.segment.stable and self._change.owns(value):
            return self._issue(unmasked, finding, value)
        return self._change.issue_closed(finding.label, value)

    def _issue(self, unmasked: Unmasked, finding: Finding, value: str) -> str:
        """Unless the segment is exact, a value's JSON spellings share one token."""
        segment = unmasked.segment
        if not segment.exact and (token := self._change.token_of(value)):
            return token
        checkpoint()
        entry = Entry("open", finding.label, value, is_number=finding.json_number)
        written = segment.text[finding.start : finding.end]
        if segment.exact and (written != value or escape(value) != value):
            depth = self._depth_on_restoring(unmasked, finding)
            if written != escape(value, depth):
                entry = Entry("open", finding.label, value, written, depth)
        return self._change.issue(entry, unmasked.transcript)

    def _depth_on_restoring(self, unmasked: Unmasked, finding: Finding) -> int:
        """In how many JSON strings the way back will see it. For broken JSON, that can
        differ from what the detector saw."""
        if id(unmasked) not in self._depths:
            text = tokens.replace(unmasked.segment.text, lambda each: each.upper())
            findings = unmasked.findings
            masked = substituted(text, findings, [tokens.SPECIMEN] * len(findings))
            places = places_in(masked, _specimens_in)
            depths = (place.json_depth for place in places)
            self._depths[id(unmasked)] = dict(zip(findings, depths, strict=False))
        return self._depths[id(unmasked)].get(finding, finding.json_depth)

    def _masked(self, unmasked: Unmasked, own: Sequence[str | None]) -> MaskedSegment:
        findings = unmasked.findings
        issued = [
            token or self._retrieved_token(unmasked, finding)
            for finding, token in zip(findings, own, strict=True)
        ]
        masked = substituted(unmasked.segment.text, findings, issued)
        if issued and not unmasked.from_model:
            self._allow_given_links(unmasked.segment.text, masked, set(issued))
        return MaskedSegment(Masked(masked), findings, issued)

    def _allow_given_links(self, text: str, masked: str, issued: set[str]) -> None:
        """A URL that came with values in it may have them back. One that came with a
        token may not, or typing it would be a way to send a value to any host."""
        if not self._has_token_in_link(masked):
            return
        typed = {each.token for each in tokens.find_issued(text, self._change)}
        for place in places_in(masked, lambda text: tokens.find_issued(text, issued)):
            if place.link and not any(token in place.link for token in typed):
                self._change.allow_link(place.link)

    def _has_token_in_link(self, masked: str) -> bool:
        def search() -> bool:
            shaped = set(tokens.find(masked))
            places = places_in(masked, lambda text: tokens.find_issued(text, shaped))
            return any(place.link for place in places)

        if "\\" not in masked and not may_hold_link(masked):
            return False
        key = "links", self._cache.key.digest(masked)
        return self._cache.recall(key, search, lambda _: 0)


def _specimens_in(text: str) -> list[tokens.Occurrence]:
    return tokens.find_issued(text, {tokens.SPECIMEN})
