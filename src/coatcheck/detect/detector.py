"""The one detector behind every door."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from coatcheck.cancellation import cancellable
from coatcheck.detect.finder import Candidates, Finder
from coatcheck.detect.findings import HIDDEN_LABELS, Finding, merged
from coatcheck.detect.lists import AllowList, DenyList
from coatcheck.detect.reading import Reading, read
from coatcheck.detect.recurrence import KnownValues, Recurrence, believable
from coatcheck.detect.rules.recognizer import Recognizer


@dataclass(frozen=True, slots=True)
class Analysis:
    """What one text shows by itself. It holds offsets only, so it can be cached."""

    findings: list[Finding]
    maybe_names: list[tuple[int, int]]  # in the reading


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
        self._labels = frozenset(labels)
        self._first = frozenset(first)
        self._allow_list = AllowList(allow)
        self._deny_list = DenyList(deny)

    def scan(self, text: str, delimiter: str | None = None) -> list[Finding]:
        """All that is found in one text, recurrences included."""
        reading = read(text, delimiter)
        analysis = self.analyse(reading)
        known = KnownValues()
        known.add_found(analysis.findings, text)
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
        guessed = self._wanted(candidates.guessed, reading)
        placed += reading.place(guessed, in_identifiers=False)
        return Analysis(self.merged(placed), candidates.maybe_names)

    def with_recurrences(
        self, reading: Reading, analysis: Analysis, recurrences: list[Recurrence]
    ) -> list[Finding]:
        """The text's own findings, and the recurrences that deserve belief."""
        if not recurrences:
            return analysis.findings
        believed = believable(cancellable(recurrences), reading, analysis.maybe_names)
        placed = reading.place(self._wanted(believed, reading))
        own = {(finding.start, finding.end) for finding in analysis.findings}
        others = [each for each in placed if (each.start, each.end) not in own]
        return self.merged(analysis.findings + others)

    def merged(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings in order, with each overlap made one."""
        return merged(findings, self._first)

    def _wanted(self, findings: Iterable[Finding], reading: Reading) -> list[Finding]:
        chosen = [finding for finding in findings if finding.label in self._labels]
        return self._allow_list.unlisted(chosen, reading)
