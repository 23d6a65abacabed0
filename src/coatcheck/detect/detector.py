"""The one detector behind every door."""

import copy
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from coatcheck.cancellation import cancellable
from coatcheck.detect.encodings import decoded_values
from coatcheck.detect.finder import Candidates, Finder
from coatcheck.detect.findings import (
    DENIED,
    HIDDEN_LABELS,
    PUBLIC_FIGURE,
    Finding,
    merged,
    touches,
)
from coatcheck.detect.labelled import by_question
from coatcheck.detect.lists import AllowList, DenyList
from coatcheck.detect.reading import Reading, read
from coatcheck.detect.recurrence import KnownValues, Recurrence, believable
from coatcheck.detect.rules.recognizer import Recognizer
from coatcheck.detect.structure.questions import Asked

_START = attrgetter("start")


@dataclass(frozen=True, slots=True)
class Analysis:
    """What one text shows by itself. It holds offsets only, so it can be cached."""

    findings: list[Finding]
    maybe_names: list[tuple[int, int]]  # in the reading
    # Names that the text treats as public. Each is a `PERSON`, for where it must be
    # hidden after all.
    figures: Sequence[Finding] = ()
    unread: int = 0  # characters in a script that the tagger cannot read


class Detector:
    """Works in two steps: `find` knows no policy, and `select` applies this one.

    Only `labels` are reported. Where findings overlap, a label in `first` names their
    union.
    """

    def __init__(
        self,
        labels: Collection[str] = HIDDEN_LABELS,
        recognizers: Sequence[Recognizer] = (),
        allow: Sequence[str] = (),
        deny: Sequence[str] = (),
        first: Collection[str] = (),
        tagger: Path | None = None,
        tagger_threads: int = 1,
    ) -> None:
        self._finder = Finder(recognizers, tagger, tagger_threads)
        self._choose(labels, allow, deny, first)

    def choosing(
        self,
        labels: Collection[str],
        allow: Sequence[str],
        deny: Sequence[str],
        first: Collection[str],
    ) -> "Detector":
        """A detector with the same `find`, and another policy for `select`."""
        detector = copy.copy(self)
        detector._choose(labels, allow, deny, first)
        return detector

    def scan(
        self, text: str, delimiter: str | None = None, *, all_private: bool = False
    ) -> list[Finding]:
        """All that is found in one text, recurrences included."""
        reading = read(text, delimiter)
        analysis = self.analyse(reading)
        if all_private:
            analysis = self.all_private(analysis)
        known = KnownValues()
        self.learn(known, analysis.findings, text)
        return self.with_recurrences(reading, analysis, known.recurrences(reading))

    def analyse(self, reading: Reading, *, with_tagger: bool = True) -> Analysis:
        """Both steps together."""
        return self.select(reading, self.find(reading, with_tagger=with_tagger))

    def find(self, reading: Reading, *, with_tagger: bool = True) -> Candidates:
        """The costly step. It depends only on the recognizers and the tagger."""
        return self._finder.find(reading, with_tagger)

    def select(self, reading: Reading, candidates: Candidates) -> Analysis:
        """Applies the labels and both lists, and merges what is left, in the source."""
        certain = [*candidates.certain, *self._deny_list.find(reading)]
        placed = list(reading.place(self._wanted(certain, reading)))
        guessed = candidates.guessed
        figures: list[Finding] = []
        if candidates.figures:
            public = [each for each in guessed if each in candidates.figures]
            guessed = [each for each in guessed if each not in candidates.figures]
            guessed += (replace(each, label=PUBLIC_FIGURE) for each in public)
            figures += reading.place(
                self._wanted(public, reading), in_identifiers=False
            )
        placed += reading.place(self._wanted(guessed, reading), in_identifiers=False)
        return Analysis(
            self.merged(placed),
            candidates.maybe_names,
            merged(figures),
            self.unread(reading),
        )

    def unread(self, reading: Reading) -> int:
        """How many characters are in a script that the tagger cannot read."""
        return self._finder.unread(reading)

    def all_private(self, analysis: Analysis) -> Analysis:
        """The analysis with each public figure as a `PERSON`."""
        if not analysis.figures:
            return analysis
        findings = self.merged([*analysis.findings, *analysis.figures])
        return replace(analysis, findings=findings, figures=())

    def answers(self, reading: Reading, asked: Asked) -> list[Finding]:
        """The values that the text gives in answer to what was `asked` before it."""
        found = self._wanted(by_question(reading, asked), reading)
        return list(reading.place(found, in_identifiers=False))

    def still_wanted(self, findings: list[Finding], reading: Reading) -> list[Finding]:
        """Of findings that were made elsewhere, perhaps under another policy, those
        that this one hides. They have the reading's offsets."""
        kept = []
        for finding in self._wanted(findings, reading):
            value = reading.text[finding.start : finding.end]
            if finding.label != DENIED or self._deny_list.is_in(value):
                kept.append(finding)
        return kept

    def learn(self, known: KnownValues, findings: Sequence[Finding], text: str) -> None:
        """Adds a text's values to the `known`, and those that it has encoded."""
        known.add_found(findings, text)
        for decoded, label in decoded_values(findings, text):
            inside = self.analyse(read(decoded)).findings
            if inside:
                known.add_found(inside, decoded)
            elif "\n" not in decoded.strip():  # one value, with its label outside
                known.add(decoded.strip(), label)

    def with_recurrences(
        self, reading: Reading, analysis: Analysis, recurrences: list[Recurrence]
    ) -> list[Finding]:
        """The text's own findings, and the recurrences that deserve belief."""
        own = {(finding.start, finding.end) for finding in analysis.findings}
        if reading.is_source and not analysis.figures:  # most are the findings again
            recurrences = [
                each
                for each in recurrences
                if each[:2] not in own and not _is_part_of(analysis.findings, each)
            ]
        if not recurrences:
            return analysis.findings
        believed = believable(cancellable(recurrences), reading, analysis.maybe_names)
        placed = list(reading.place(self._wanted(believed, reading)))
        others = [each for each in placed if (each.start, each.end) not in own]
        namesakes = _namesakes(analysis.figures, placed)
        return self.merged(analysis.findings + others + namesakes)

    def merged(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings in order, with each overlap made one."""
        return merged(findings, self._first)

    def _choose(
        self,
        labels: Collection[str],
        allow: Sequence[str],
        deny: Sequence[str],
        first: Collection[str],
    ) -> None:
        self._labels = frozenset(labels)
        self._first = frozenset(first)
        self._allow_list = AllowList(allow, every_address="EMAIL" not in labels)
        self._deny_list = DenyList(deny)

    def _wanted(self, findings: Iterable[Finding], reading: Reading) -> list[Finding]:
        chosen = [finding for finding in findings if finding.label in self._labels]
        return self._allow_list.unlisted(chosen, reading)


def _is_part_of(findings: list[Finding], recurrence: Recurrence) -> bool:
    """Whether one of the merged findings holds it, under the same label."""
    start, end, label, _ = recurrence
    index = bisect_right(findings, start, key=_START) - 1
    return index >= 0 and findings[index].end >= end and findings[index].label == label


def _namesakes(figures: Sequence[Finding], recurring: list[Finding]) -> list[Finding]:
    """The figures who share a name with somebody private. Each is hidden whole, since
    the readable half of a famous name would give the hidden half away."""
    if not figures:
        return []
    private = merged(each for each in recurring if each.label != PUBLIC_FIGURE)
    spans = [(each.start, each.end) for each in private]
    return [each for each in figures if touches(spans, each.start, each.end)]
