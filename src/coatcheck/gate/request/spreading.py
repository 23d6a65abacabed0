"""Adds to a text's own findings the places where the scope's other values recur."""

from collections.abc import Sequence
from typing import NamedTuple

from coatcheck.detect import Analysis, Detector, Finding, KnownValues, Phrases, Version
from coatcheck.gate.request.cache import ScanCache, Source
from coatcheck.text import encoded_in, folded, lowered

_FEW_PHRASES = 2000  # with more new ones, searching afresh is as quick


class _Searched(NamedTuple):
    versions: tuple[Version, ...]
    findings: list[Finding]


class Spreader:
    """Each turn adds values, and nearly all of them change nothing in the old turns.

    So an old text is searched for the new values only, and done afresh if it holds one.
    """

    def __init__(
        self, detector: Detector, cache: ScanCache, known: Sequence[KnownValues]
    ) -> None:
        self._detector = detector
        self._cache = cache
        self._known = known
        self._versions = tuple(values.version for values in known)
        self._new_since: dict[tuple[Version, ...], Phrases | None] = {}

    def findings(self, source: Source, analysis: Analysis) -> list[Finding]:
        if not any(self._known):
            return analysis.findings
        key = "spread", source.key, source.from_model
        earlier: _Searched | None = self._cache.get(key)
        if earlier and earlier.versions == self._versions:
            return earlier.findings
        if earlier and self._still_holds(earlier, source):
            findings = earlier.findings
        else:
            findings = self._search(source, analysis)
        self._cache.put(key, _Searched(self._versions, findings), len(findings))
        return findings

    def _search(self, source: Source, analysis: Analysis) -> list[Finding]:
        by_span: dict[tuple[int, int], tuple[int, int, str, bool]] = {}
        for values in self._known:
            for found in values.recurrences(source.reading, restored=source.from_model):
                start, end, label, is_certain = by_span.get(found[:2], found)
                by_span[start, end] = start, end, label, is_certain or found[3]
        recurrences = sorted(by_span.values())
        return self._detector.with_recurrences(source.reading, analysis, recurrences)

    def _still_holds(self, earlier: _Searched, source: Source) -> bool:
        if earlier.versions not in self._new_since:
            self._new_since[earlier.versions] = self._phrases_since(earlier.versions)
        new = self._new_since[earlier.versions]
        if new is None:
            return False
        # Without escapes, a text has the same words as its reading, which costs more.
        text = source.reading.text if "\\" in source.text else folded(source.text)
        texts = [text, *(folded(encoded.text) for encoded in encoded_in(text))]
        return not any(any(new.find(lowered(each))) for each in texts)

    def _phrases_since(self, versions: Sequence[Version]) -> Phrases | None:
        phrases: list[str] = []
        for values, version in zip(self._known, versions, strict=True):
            if values.version.additions - version.additions > _FEW_PHRASES:
                return None
            added = values.added_since(version)
            if added is None:
                return None
            phrases += added
        return Phrases(phrases)
