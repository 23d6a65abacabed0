"""Finds the values inside Base64 and quoted-printable text."""

from collections.abc import Callable, Iterable, Iterator

from coatcheck.detect.findings import Finding, value_of
from coatcheck.detect.reading import Reading
from coatcheck.text import ENCODINGS, Encoded, encoded_in

Scan = Callable[[str], Iterable[Finding]]

_LONE_VALUE = 64  # a text this short may be one value, with its label outside
_LABEL_REACH = 32
_REASON_ENDINGS = tuple(f", in {encoding}" for encoding in ENCODINGS)


def find_encoded(reading: Reading, scan: Scan) -> list[Finding]:
    """What `scan` finds in each encoded stretch, with the reading's offsets.

    Base64 has no cut between a value and its neighbours, so it is hidden whole.
    """
    findings: dict[tuple[int, int, str], Finding] = {}
    previous_end = 0
    for encoded in reading.encoded:
        lead = _lead(reading.text, encoded, previous_end)
        for finding in _found_in(encoded, lead, scan):
            findings.setdefault((finding.start, finding.end, finding.label), finding)
        previous_end = encoded.end
    return list(findings.values())


def decoded_values(findings: Iterable[Finding], text: str) -> Iterator[tuple[str, str]]:
    """What each finding in an encoding says, with its label."""
    for finding in findings:
        if finding.reason.endswith(_REASON_ENDINGS):
            for encoded in encoded_in(value_of(finding, text)):
                yield encoded.text, finding.label


def _lead(text: str, encoded: Encoded, previous_end: int) -> str:
    """The words before a lone value on its line, such as `ssn: `."""
    is_lone_value = len(encoded.text) <= _LONE_VALUE and encoded.text[0] not in "{["
    if encoded.rewritten or not is_lone_value:
        return ""
    first = max(encoded.start - _LABEL_REACH, previous_end)
    lead = text[first : encoded.start].rpartition("\n")[2]
    return lead.partition("=?")[0]


def _found_in(encoded: Encoded, lead: str, scan: Scan) -> Iterator[Finding]:
    for finding in scan(lead + encoded.text):
        if finding.end > len(lead):
            start, end = encoded.source_span(finding.start, finding.end)
            reason = f"{finding.reason}, in {encoded.encoding}"
            yield Finding(start, end, finding.label, finding.score, reason)
