"""What the detector reports."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from coatcheck.text import unescape

# Most sensitive first: where findings overlap, their union takes the first of their labels.
HIDDEN_LABELS = (
    "SECRET", "CARD", "BANK", "NATIONAL_ID", "EMAIL", "ADDRESS", "PHONE", "IP", "GPS", "BIRTH_DATE", "VEHICLE",
    "ONLINE_ID", "PERSON", "USERNAME", "HEALTH", "BELIEF",
)  # fmt: skip
STRICT_LABELS = ("LOCATION", "ORG")
LABELS = HIDDEN_LABELS + STRICT_LABELS
DENIED = "DENIED"

_RANKS = {label: float(rank) for rank, label in enumerate(LABELS)}
_SOLID = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_CUSTOM_RANK = _RANKS["NATIONAL_ID"] + 0.5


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
    raw = text[finding.start : finding.end]
    return unescape(raw, finding.json_depth) if finding.json_depth else raw


def values_of(findings: Iterable[Finding], text: str) -> list[str]:
    """Without a call for each plain value, since a long history has thousands."""
    return [
        value_of(each, text) if each.json_depth else text[each.start : each.end]
        for each in findings
    ]


def touches(spans: Sequence[tuple[int, int]], start: int, end: int) -> bool:
    """The spans are sorted and disjoint."""
    index = bisect_right(spans, start, key=itemgetter(1))
    return index < len(spans) and spans[index][0] < end


def merged(
    findings: Iterable[Finding], first: frozenset[str] = frozenset()
) -> list[Finding]:
    """Overlapping findings become their union, so no tail stays visible. Labels in `first` outrank the rest."""

    def rank(finding: Finding) -> tuple[bool, float, float]:
        return (
            finding.label not in first,
            _RANKS.get(finding.label, _CUSTOM_RANK),
            -finding.score,
        )

    result: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if result and finding.start < result[-1].end:
            last = result[-1]
            result[-1] = min(last, finding, key=rank).at(
                last.start, max(last.end, finding.end)
            )
        else:
            result.append(finding)
    return result


def outside(
    findings: Iterable[Finding], holes: Sequence[tuple[int, int]], text: str
) -> list[Finding]:
    """What remains of each finding around the sorted, disjoint `holes`, less loose punctuation."""
    return list(_around(findings, holes, text) if holes else findings)


def _around(
    findings: Iterable[Finding], holes: Sequence[tuple[int, int]], text: str
) -> Iterator[Finding]:
    for finding in findings:
        index, at = (
            bisect_right(holes, finding.start, key=lambda hole: hole[1]),
            finding.start,
        )
        if index == len(holes) or holes[index][0] >= finding.end:
            yield finding
            continue
        while at < finding.end:
            stop, resume = (
                holes[index] if index < len(holes) else (finding.end, finding.end)
            )
            if rest := _SOLID.search(text, at, max(at, min(stop, finding.end))):
                yield finding.at(*rest.span())
            at, index = resume, index + 1
