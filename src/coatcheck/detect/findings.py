"""What the detector reports."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter

from coatcheck.cancellation import cancellable
from coatcheck.text import unescape

# What is said of a person, and the law guards most. The words alone identify nobody.
_SENSITIVE = ("HEALTH", "BELIEF", "SEXUAL_ORIENTATION", "ETHNIC_ORIGIN", "CONVICTION")
SENSITIVE_LABELS = frozenset(_SENSITIVE)
# Most sensitive first: where findings overlap, their union takes the first label.
HIDDEN_LABELS = (
    "SECRET", "CARD", "BANK", "NATIONAL_ID", "EMAIL", "ADDRESS", "PHONE", "IP", "GPS",
    "BIRTH_DATE", "VEHICLE", "ONLINE_ID", "CUSTOMER_ID", "PERSON", "USERNAME",
    *_SENSITIVE,
)  # fmt: skip
PUBLIC_FIGURE = "PUBLIC_FIGURE"
NAME_LABELS = ("PERSON", PUBLIC_FIGURE)
STRICT_LABELS = (PUBLIC_FIGURE, "LOCATION", "ORG")
LABELS = HIDDEN_LABELS + STRICT_LABELS
ANONYMOUS_LABELS = SENSITIVE_LABELS.union(STRICT_LABELS)  # these identify nobody
DENIED = "DENIED"
IN_DOUBT = "the tagger, in doubt"  # the reason of a guess that is not sought elsewhere

_RANKS = {label: float(rank) for rank, label in enumerate(LABELS)}
_SOLID = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_CUSTOM_RANK = _RANKS["NATIONAL_ID"] + 0.5
_START = attrgetter("start")
_SPAN_END = itemgetter(1)


@dataclass(frozen=True, slots=True)
class Finding:
    """A stretch of text, in code points. It never holds the value."""

    start: int
    end: int
    label: str
    score: float
    reason: str
    json_depth: int = field(default=0, repr=False)  # how many JSON documents enclose it
    json_number: bool = field(default=False, repr=False)

    def at(self, start: int, end: int) -> "Finding":
        """The same finding at another place."""
        return Finding(
            start,
            end,
            self.label,
            self.score,
            self.reason,
            self.json_depth,
            self.json_number,
        )


def value_of(finding: Finding, text: str) -> str:
    """The text of a finding, with its JSON escapes read."""
    return unescape(text[finding.start : finding.end], finding.json_depth)


def values_of(findings: Iterable[Finding], text: str) -> list[str]:
    """`value_of` each. Plain values take no call, since a history has thousands."""
    values = []
    for finding in cancellable(findings):
        value = text[finding.start : finding.end]
        if finding.json_depth:
            value = unescape(value, finding.json_depth)
        values.append(value)
    return values


def touches(spans: Sequence[tuple[int, int]], start: int, end: int) -> bool:
    """Whether the stretch overlaps one of the sorted, disjoint `spans`."""
    index = bisect_right(spans, start, key=_SPAN_END)
    return index < len(spans) and spans[index][0] < end


def merged(
    findings: Iterable[Finding], first: frozenset[str] = frozenset()
) -> list[Finding]:
    """The findings in order, each overlap made one, so that no tail stays visible.

    A union takes its most sensitive label; those in `first` outrank the rest.
    """
    result: list[Finding] = []
    for finding in cancellable(sorted(findings, key=_START)):
        if result and finding.start < result[-1].end:
            result[-1] = _union(result[-1], finding, first)
        else:
            result.append(finding)
    return result


def _union(earlier: Finding, later: Finding, first: frozenset[str]) -> Finding:
    winner = earlier
    if _rank(later, first) < _rank(earlier, first):
        winner = later
    end = max(earlier.end, later.end)
    if winner.start == earlier.start and winner.end == end:
        return winner
    return winner.at(earlier.start, end)


def _rank(finding: Finding, first: frozenset[str]) -> tuple[bool, float, float]:
    sensitivity = _RANKS.get(finding.label, _CUSTOM_RANK)
    return finding.label not in first, sensitivity, -finding.score


def outside(
    findings: Iterable[Finding], holes: Sequence[tuple[int, int]], text: str
) -> list[Finding]:
    """What remains of each finding around the sorted, disjoint `holes`.

    Loose punctuation at the edge of a hole is dropped.
    """
    if not holes:
        return list(findings)
    remains: list[Finding] = []
    for finding in cancellable(findings):
        if touches(holes, finding.start, finding.end):
            remains += _remains(finding, holes, text)
        else:
            remains.append(finding)
    return remains


def _remains(
    finding: Finding, holes: Sequence[tuple[int, int]], text: str
) -> Iterator[Finding]:
    for start, end in _gaps(holes, finding.start, finding.end):
        if solid := _SOLID.search(text, start, end):
            yield finding.at(*solid.span())


def _gaps(
    holes: Sequence[tuple[int, int]], start: int, end: int
) -> Iterator[tuple[int, int]]:
    """The parts of a stretch that lie in no hole."""
    for index in range(bisect_right(holes, start, key=_SPAN_END), len(holes)):
        hole_start, hole_end = holes[index]
        if hole_start >= end:
            break
        if start < hole_start:
            yield start, hole_start
        start = hole_end
    if start < end:
        yield start, end
