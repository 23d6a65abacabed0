"""The one detector behind every door."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from coatcheck.detect import field_names
from coatcheck.detect.code import is_code
from coatcheck.detect.dictionary import is_only_a_korean_noun, is_ordinary_word
from coatcheck.detect.findings import DENIED, HIDDEN_LABELS, Finding, merged, outside
from coatcheck.detect.phrases import Phrases
from coatcheck.detect.reading import Reading
from coatcheck.detect.recurrence import KnownValues, Recurrence, believable
from coatcheck.detect.rules.patterns import Patterns
from coatcheck.detect.rules.recognizer import Recognizer
from coatcheck.detect.rules.recognizers import BUILT_IN
from coatcheck.detect.tagger import models
from coatcheck.detect.tagger.spans import tag
from coatcheck.detect.terms import find_terms
from coatcheck.errors import TooLargeError
from coatcheck.text import MAX_CHARACTERS, fold, lowered, normalised

_DETERMINER = re.compile("^(?:제|내|저희|우리|이|그|저) ")
_HONORIFIC = re.compile(" ?[님씨]")  # before it, any noun is a nickname
_SURE = 0.8
_SHORTEST = {"ADDRESS": 7}


@dataclass(frozen=True, slots=True)
class Analysis:
    """What one text shows by itself. It holds offsets only, so it can be cached."""

    findings: list[Finding]
    maybe_names: list[tuple[int, int]]  # in the reading


def read(text: str, delimiter: str | None = None) -> Reading:
    if len(text) > MAX_CHARACTERS:
        raise TooLargeError(
            f"The text is over the limit of {MAX_CHARACTERS:,} characters. Send it in parts."
        )
    return Reading(text, delimiter)


def _is_plausible(guess: Finding, reading: Reading) -> bool:
    if guess.end - guess.start < _SHORTEST.get(guess.label, 2) or is_code(
        reading.text, guess.start, guess.end
    ):
        return False
    word = reading.text[guess.start : guess.end]
    if guess.score < _SURE and word.islower() and is_ordinary_word(word):
        return False
    if guess.label != "PERSON":
        return True
    if is_only_a_korean_noun(_DETERMINER.sub("", word)) and not _HONORIFIC.match(
        reading.text, guess.end
    ):
        return False
    return reading.label_at(guess.start) != field_names.NAME_OF_A_THING


class Detector:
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
        """Reports only `labels`. Where findings overlap, a label in `first` names their union."""
        self._labels, self._first = frozenset(labels), frozenset(first)
        for recognizer in recognizers:
            recognizer.compiled  # noqa: B018  a bad pattern fails now, by its name
        self._patterns = Patterns([*BUILT_IN, *recognizers])
        self._model = models.load(tagger, tagger_threads)
        self._allowed = frozenset(map(normalised, allow))
        self._allowed_phrases, self._denied = (
            Phrases(
                filter(None, (lowered(fold(phrase).text).strip() for phrase in listed))
            )
            for listed in (allow, deny)
        )

    def scan(self, text: str, delimiter: str | None = None) -> list[Finding]:
        """All that is found in one text, recurrences included."""
        reading, known = read(text, delimiter), KnownValues()
        analysis = self.analyse(reading)
        known.add_found(analysis.findings, text)
        return self.with_recurrences(reading, analysis, known.recurrences(reading))

    def analyse(self, reading: Reading, *, with_tagger: bool = True) -> Analysis:
        text = reading.text
        certain = [
            *self._patterns.find(text),
            *reading.keyed(),
            *field_names.inline_fields(text),
        ]
        guessed, maybe_names = tag(
            self._model, text if with_tagger else "", self._labels
        )
        # The name inside an e-mail address belongs to that address, whether or not the policy hides it.
        taken = [
            (each.start, each.end)
            for each in merged(
                e for e in certain if e.label not in ("ADDRESS", "PERSON")
            )
        ]
        guessed = [
            each
            for each in outside(guessed, taken, text)
            if _is_plausible(each, reading)
        ]
        guessed += find_terms(
            reading,
            sorted(each.start for each in certain + guessed if each.label == "PERSON"),
        )
        certain += (
            Finding(start, end, DENIED, 1.0, "the deny list")
            for start, end, _ in self._denied.find(reading.lower)
        )
        placed = [
            *reading.place(self._wanted(certain, reading)),
            *reading.place(self._wanted(guessed, reading), in_identifiers=False),
        ]
        return Analysis(self.merged(placed), maybe_names)

    def with_recurrences(
        self, reading: Reading, analysis: Analysis, recurrences: list[Recurrence]
    ) -> list[Finding]:
        if not recurrences:
            return analysis.findings
        recurring = self._wanted(
            believable(recurrences, reading, analysis.maybe_names), reading
        )
        own = {(finding.start, finding.end) for finding in analysis.findings}
        return self.merged(
            [
                *analysis.findings,
                *(
                    each
                    for each in reading.place(recurring)
                    if (each.start, each.end) not in own
                ),
            ]
        )

    def merged(self, findings: Iterable[Finding]) -> list[Finding]:
        return merged(findings, self._first)

    def _wanted(self, findings: Iterable[Finding], reading: Reading) -> list[Finding]:
        chosen = [finding for finding in findings if finding.label in self._labels]
        if not (self._allowed and chosen):
            return chosen
        spans = sorted(self._allowed_phrases.find(reading.lower))
        reach = [0, *accumulate((end for _, end, _ in spans), max)]

        def is_allowed(finding: Finding) -> bool:
            value = normalised(reading.text[finding.start : finding.end])
            inside = (
                reach[bisect_right(spans, finding.start, key=lambda span: span[0])]
                >= finding.end
            )
            return (
                inside
                or value in self._allowed
                or f"*@{value.partition('@')[2]}" in self._allowed
            )

        return [finding for finding in chosen if not is_allowed(finding)]
