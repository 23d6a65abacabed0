"""A policy's allow and deny lists."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from coatcheck.cancellation import cancellable
from coatcheck.detect.encodings import find_encoded
from coatcheck.detect.findings import DENIED, Finding
from coatcheck.detect.phrases import Phrases, RespacedPhrases
from coatcheck.detect.reading import Reading
from coatcheck.text import folded, lowered, normalised


def _spellings(listed: Sequence[str]) -> list[str]:
    spellings = (lowered(folded(phrase)).strip() for phrase in listed)
    return list(filter(None, spellings))


class DenyList:
    """Phrases that are always hidden."""

    def __init__(self, listed: Sequence[str]) -> None:
        self._phrases = Phrases(_spellings(listed))
        self._respaced = RespacedPhrases(_spellings(listed))
        self._is_empty = not listed

    def find(self, reading: Reading) -> Iterator[Finding]:
        if self._is_empty:
            return
        yield from self._in_lower_case(reading.lower)
        yield from find_encoded(reading, self._in_any_case)

    def _in_any_case(self, text: str) -> Iterator[Finding]:
        return self._in_lower_case(lowered(text))

    def _in_lower_case(self, lower: str) -> Iterator[Finding]:
        for start, end, _ in [*self._phrases.find(lower), *self._respaced.find(lower)]:
            yield Finding(start, end, DENIED, 1.0, "the deny list")


class AllowList:
    """Values that are never hidden. `*@domain` stands for every address there."""

    def __init__(self, listed: Sequence[str]) -> None:
        self._values = frozenset(map(normalised, listed))
        self._phrases = Phrases(_spellings(listed))

    def unlisted(self, findings: list[Finding], reading: Reading) -> list[Finding]:
        """The findings that neither are a listed value nor lie inside one."""
        if not self._values or not findings:
            return findings
        occurrences = sorted(self._phrases.find(reading.lower))
        starts = [start for start, _, _ in occurrences]
        furthest_ends = [0, *accumulate((end for _, end, _ in occurrences), max)]
        kept = []
        for finding in cancellable(findings):
            is_inside = (
                furthest_ends[bisect_right(starts, finding.start)] >= finding.end
            )
            value = reading.text[finding.start : finding.end]
            if not is_inside and not self._holds(value):
                kept.append(finding)
        return kept

    def _holds(self, value: str) -> bool:
        value = normalised(value)
        domain = value.partition("@")[2]
        return value in self._values or f"*@{domain}" in self._values
