"""Finds the private values in a stretch of an answer that bypassed the gate."""

from collections.abc import Iterable, Sequence

from coatcheck.cancellation import checkpoint
from coatcheck.detect import (
    SENSITIVE_LABELS,
    STRICT_LABELS,
    Analysis,
    Finding,
    KnownValues,
    find_terms,
    outside,
    read,
)
from coatcheck.gate.answer.addresses import house_numbers
from coatcheck.gate.answer.owners.birth_dates import BirthDates
from coatcheck.gate.answer.owners.judge import Judge
from coatcheck.gate.answer.owners.shapes import is_reserved
from coatcheck.gate.answer.owners.surroundings import BLANK, PERSON, SOMEBODY
from coatcheck.gate.answer.records import Record
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.policy import Policy
from coatcheck.text import lowered

# These stop nothing before a look-up, so that "Who wrote Hamlet?" gets an answer.
_NAMES = frozenset({"PERSON", *STRICT_LABELS})
_QUOTED = 16  # characters on each side of a number that show it to be a quotation


class StrangersValues:
    """For one answer. Offsets count from its start."""

    def __init__(
        self, policy: Policy, mapping: Mapping, visible: VisibleText, judge: Judge
    ) -> None:
        self._so_far = KnownValues()  # each stays hidden where it recurs
        self._detector = policy.detector
        self._seeks_any_address = "ADDRESS" in policy.chosen_labels
        self._mapping = mapping
        self._visible = visible
        self._judge = judge
        self._birth_dates = BirthDates(visible, judge)
        self._by_record: dict[Record, list[Finding]] = {}

    def find(
        self, window: str, origin: int, held: range, records: Sequence[Record]
    ) -> list[Finding]:
        """Those that end after `held` starts. The window starts at `origin`."""
        checkpoint()
        found = self._in_window(window, origin, held)
        ahead = window[held.start - origin :]
        self._by_record = {
            record: self._in_record(record, ahead, held.start) for record in records
        }
        for findings in self._by_record.values():
            found += (finding for finding in findings if finding.end > held.start)
        return self._detector.merged(found)

    def forget(self) -> None:
        """Drops what it has learnt, for when the judge's standard has changed."""
        self._so_far = KnownValues()
        self._by_record = {}

    def _in_window(self, window: str, origin: int, held: range) -> list[Finding]:
        held_from = held.start - origin
        marked = self._judge.marked(window)
        lower = lowered(marked)
        with_tagger = self._judge.has_looked_up or self._may_hold_an_address(
            window, marked, lower, held_from
        )
        # A token's random code would sway the tagger.
        reading = read(marked.replace(PERSON, BLANK))
        analysis = self._detector.analyse(reading, with_tagger=with_tagger)
        others = [*_terms_said_of_people(lower), *self._birth_dates.bare_in(marked)]
        findings = [*analysis.findings, *self._unlisted(others, marked)]
        values = self._unknown(findings, window, origin, held.start)
        found = self._private(values, window[held_from:], held.start)
        for finding in found:
            if finding.end <= held.stop:  # a later one may be cut short
                self._remember(finding, values[finding])
        if recurrences := self._so_far.recurrences(reading):
            alone = Analysis([], analysis.maybe_names)
            recurring = self._detector.with_recurrences(reading, alone, recurrences)
            found += self._unknown(recurring, window, origin, held.start)
        return found

    def _unlisted(self, findings: list[Finding], text: str) -> list[Finding]:
        """Those that the policy does not allow, each judged by its own text."""
        kept = []
        for finding in findings:
            alone = read(text[finding.start : finding.end])
            if self._detector.still_wanted([finding.at(0, len(alone.text))], alone):
                kept.append(finding)
        return kept

    def _may_hold_an_address(
        self, window: str, marked: str, lower: str, start: int
    ) -> bool:
        """In words that the model did not copy from the request."""
        for place in house_numbers(
            marked, lower, start, anywhere=self._seeks_any_address
        ):
            around = window[max(place - _QUOTED, 0) : place + _QUOTED]
            if not self._visible.has_words(around):
                return True
        return False

    def _in_record(self, record: Record, ahead: str, start: int) -> list[Finding]:
        """`ahead` is the text from `start` on, which may end inside the record."""
        if record in self._by_record:
            return self._by_record[record]
        checkpoint()
        text, origin = record.labelled, record.origin
        findings = self._detector.analyse(read(text), with_tagger=False).findings
        values = self._unknown(findings, text, origin, max(record.start, start))
        ahead += text[start + len(ahead) - origin : record.end - origin]
        found = self._private(values, ahead, start)
        for finding in found:
            self._remember(finding, values[finding])
        return found

    def _private(
        self, values: dict[Finding, str], ahead: str, start: int
    ) -> list[Finding]:
        return self._judge.private(values, ahead, start) if values else []

    def _remember(self, finding: Finding, value: str) -> None:
        if finding.label not in SENSITIVE_LABELS:  # elsewhere it is a mere word
            self._so_far.add(value, finding.label)

    def _unknown(
        self, findings: Iterable[Finding], text: str, origin: int, after: int
    ) -> dict[Finding, str]:
        """The values that end `after` this offset and were not the model's to read."""
        wanted = [each for each in findings if each.end + origin > after]
        if not self._judge.has_looked_up:
            wanted = [each for each in wanted if each.label not in _NAMES]
        if not wanted:
            return {}
        values = {}
        for finding in outside(wanted, self._mapping.token_spans(text), text):
            value = text[finding.start : finding.end]
            start, end = finding.start + origin, finding.end + origin
            if end <= after or is_reserved(finding.label, value):
                continue
            if not self._visible.has_value(value):
                values[finding.at(start, end)] = value
        return values


def _terms_said_of_people(lower: str) -> Iterable[Finding]:
    """The detector does not know that a token is a person."""
    people = [match.start() for match in SOMEBODY.finditer(lower)]
    if not people:
        return ()
    encodable = lower.encode(errors="replace").decode()  # keeps the offsets
    return find_terms(encodable, people)
