"""Finds the values in a stretch of an answer that did not come through the gate."""

import ipaddress
import re
from collections.abc import Iterable, Iterator, Sequence

from coatcheck.cancellation import checkpoint
from coatcheck.detect import (
    SENSITIVE_LABELS,
    STRICT_LABELS,
    Finding,
    KnownValues,
    outside,
    read,
)
from coatcheck.gate.answer.addresses import AddressSigns
from coatcheck.gate.answer.records import Record
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.policy import Policy

# These stop nothing, so that "Who wrote Hamlet?" gets an answer.
_COUNTED_ONLY = frozenset({"PERSON", *SENSITIVE_LABELS, *STRICT_LABELS})

_DOCUMENTATION_MAIL = re.compile(
    r"[@.](?:example\.(?:com|org|net)|example|test|invalid)$", re.IGNORECASE
)
_DOCUMENTATION_NETWORKS = [
    ipaddress.ip_network(network)
    for network in (
        "192.0.2.0/24",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "2001:db8::/32",
    )
]
_HOME_ROUTER = re.compile(r"192\.168\.\d+\.(?:1|254)|10\.0\.0\.1")


class StrangersValues:
    """For one answer. Offsets count from its start."""

    def __init__(
        self, policy: Policy, mapping: Mapping, visible: VisibleText, hide_names: bool
    ) -> None:
        self._so_far = KnownValues()  # each stays hidden where it recurs
        self._detector = policy.detector
        self._mapping = mapping
        self._visible = visible
        self._hide_names = hide_names
        self._address_signs = AddressSigns(mapping, visible)
        self._by_record: dict[Record, list[Finding]] = {}

    def find(
        self, window: str, origin: int, held: range, records: Sequence[Record]
    ) -> list[Finding]:
        """Those that end after `held` starts. The window starts at `origin`."""
        checkpoint()
        held_from = held.start - origin
        with_tagger = self._hide_names or self._address_signs.are_in(window, held_from)
        reading = read(window)
        analysis = self._detector.analyse(reading, with_tagger=with_tagger)
        found = list(self._of_strangers(analysis.findings, window, origin, held.start))
        for finding in found:
            if finding.end <= held.stop:  # a later one may be cut short
                value = window[finding.start - origin : finding.end - origin]
                self._so_far.add(value, finding.label)
        if recurrences := self._so_far.recurrences(reading):
            findings = self._detector.with_recurrences(reading, analysis, recurrences)
            found += self._of_strangers(findings, window, origin, held.start)
        self._by_record = {record: self._in_record(record) for record in records}
        for findings in self._by_record.values():
            found += (finding for finding in findings if finding.end > held.start)
        return self._detector.merged(found)

    def _in_record(self, record: Record) -> list[Finding]:
        if record in self._by_record:
            return self._by_record[record]
        checkpoint()
        text, origin = record.labelled, record.origin
        findings = self._detector.analyse(read(text), with_tagger=False).findings
        found = list(self._of_strangers(findings, text, origin, record.start))
        for finding in found:
            value = text[finding.start - origin : finding.end - origin]
            self._so_far.add(value, finding.label)
        return found

    def _of_strangers(
        self, findings: Iterable[Finding], text: str, origin: int, after: int
    ) -> Iterator[Finding]:
        stopping = [
            finding
            for finding in findings
            if finding.end + origin > after
            and (self._hide_names or finding.label not in _COUNTED_ONLY)
        ]
        if not stopping:
            return
        for finding in outside(stopping, self._mapping.token_spans(text), text):
            value = text[finding.start : finding.end]
            start, end = finding.start + origin, finding.end + origin
            if end <= after or _is_nobodys(finding.label, value):
                continue
            if not self._visible.has_value(value):
                yield finding.at(start, end)


def _is_nobodys(label: str, value: str) -> bool:
    """Reserved for documentation, or the address of every home router."""
    if label == "EMAIL":
        return _DOCUMENTATION_MAIL.search(value) is not None
    if label != "IP":
        return False
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    is_reserved = any(address in network for network in _DOCUMENTATION_NETWORKS)
    return is_reserved or _HOME_ROUTER.fullmatch(value) is not None
