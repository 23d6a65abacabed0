"""The first step of detection: everything that a text holds, whatever the policy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from coatcheck.detect.encodings import find_encoded
from coatcheck.detect.figures.evidence import with_figures
from coatcheck.detect.figures.suspects import suspected_figures
from coatcheck.detect.findings import Finding, outside
from coatcheck.detect.labelled import Fields, by_columns
from coatcheck.detect.languages import languages_in
from coatcheck.detect.multilingual import names_in, terms_in, values_in
from coatcheck.detect.names.chat import values_in_chat
from coatcheck.detect.names.colleagues import colleagues_in
from coatcheck.detect.names.families import families_in
from coatcheck.detect.names.syllables import romanised_names
from coatcheck.detect.ordinary.guesses import without_ordinary_words
from coatcheck.detect.phrases import is_hangul
from coatcheck.detect.plausibility import known_names_among, plausible
from coatcheck.detect.reading import Reading, read
from coatcheck.detect.rules.patterns import Patterns
from coatcheck.detect.rules.recognizer import Recognizer
from coatcheck.detect.rules.recognizers import BUILT_IN
from coatcheck.detect.rules.recognizers.finance import without_false_cards
from coatcheck.detect.rules.wraps import WrappedValues
from coatcheck.detect.scripts import unread_characters, without_unread_words
from coatcheck.detect.tagger import models
from coatcheck.detect.tagger.spans import tag
from coatcheck.detect.terms import find_terms
from coatcheck.text import blanked, wraps_in

_QUERY_VALUE = re.compile(r"[?&][\w.\-\[\]]{1,64}=[^&?\s+]{1,200}+\+[^&?\s]*+")
_NAME_LIKE = re.compile(r"[^\x00-@\[-~]|[a-z] [a-z]")  # unlike `cursor:1042`
_MOST_ENCODINGS = 3  # inside one another


@dataclass(frozen=True, slots=True)
class Candidates:
    """Findings of every label, not yet merged, with the reading's offsets.

    They hold no text and depend on no policy, so they can be cached for any caller.
    """

    certain: list[Finding]  # by a pattern or a field's name
    guessed: list[Finding]  # by the tagger or a list of terms
    maybe_names: list[tuple[int, int]]  # too unsure to count without other evidence
    figures: frozenset[Finding] = frozenset()  # the guessed people who are public


class Finder:
    """Runs the recognizers, the field names, the tagger and the lists of terms."""

    def __init__(
        self, recognizers: Sequence[Recognizer], tagger: Path | None, threads: int
    ) -> None:
        for recognizer in recognizers:
            recognizer.compiled  # noqa: B018  a bad pattern fails now, by its name
        if recognizers:
            self._patterns = Patterns([*BUILT_IN, *recognizers])
        else:
            self._patterns = _built_in_patterns()
        self._model = models.load(tagger, threads)
        self._knows_its_scripts = tagger is None

    def unread(self, reading: Reading) -> int:
        """A user's own tagger may read any script."""
        return unread_characters(reading.text) if self._knows_its_scripts else 0

    def find(self, reading: Reading, with_tagger: bool, depth: int = 0) -> Candidates:
        """`depth` counts the encodings that the reading's source was wrapped in."""
        certain = self._patterns.find(reading.text)
        if "\n" in reading.text:
            wrapped = WrappedValues(self._patterns, reading.text, certain)
            found = wrapped.find(reading.pieces.is_between)
            certain += filter(reading.pieces.is_in_one, found)
        languages = languages_in(reading.lower)
        certain += values_in(reading.text, languages)
        certain = without_false_cards(certain, reading.text)
        if depth < _MOST_ENCODINGS:
            certain += self._in_encodings(reading, with_tagger, depth + 1)
        fields = Fields(reading)
        certain += fields.findings()
        spaced = _with_form_spaces(reading.text)
        if spaced != reading.text:  # a key or a mailbox may hold a true plus sign
            certain += self._patterns.find(spaced)
        guessed: list[Finding] = []
        maybe_names: list[tuple[int, int]] = []
        suspects: list[tuple[int, int]] = []
        wraps = wraps_in(reading.text)
        if with_tagger:
            tagged, maybe_names = tag(self._model, blanked(spaced, wraps))
            if self._knows_its_scripts and not reading.text.isascii():
                tagged = without_unread_words(tagged, reading.text)
            tagged += known_names_among(maybe_names, tagged, reading.text)
            tagged = plausible(tagged, certain, reading, fields)
            tagged = without_ordinary_words(tagged, reading)
            guessed = outside(tagged, wraps, reading.text)
            guessed += list(romanised_names(reading, guessed, maybe_names))
            guessed += names_in(reading, languages)
            guessed += families_in(reading.text, reading.lower)
            guessed += values_in_chat(reading, certain + guessed)
            guessed += colleagues_in(reading, certain + guessed)
            suspects = suspected_figures(maybe_names, reading)
        guessed += by_columns(reading, certain + guessed)
        people = [each.start for each in certain + guessed if each.label == "PERSON"]
        terms = list(find_terms(reading.lower, sorted(people), wraps))
        terms += terms_in(reading.lower, people, languages)
        guessed = _without_terms(guessed, terms, reading.text)
        guessed, figures = with_figures(guessed, certain, suspects, reading)
        return Candidates(certain, guessed + terms, maybe_names, figures)

    def _in_encodings(
        self, outer: Reading, with_tagger: bool, depth: int
    ) -> list[Finding]:
        def scan(decoded: str) -> Iterator[Finding]:
            reading = read(decoded)
            may_hold_a_name = _NAME_LIKE.search(decoded) is not None
            found = self.find(reading, with_tagger and may_hold_a_name, depth)
            yield from reading.place(found.certain)
            yield from reading.place(found.guessed, in_identifiers=False)

        return find_encoded(outer, scan)


@cache
def _built_in_patterns() -> Patterns:
    """Gates share them, since their automata are built as they meet text."""
    return Patterns(BUILT_IN)


def _with_form_spaces(text: str) -> str:
    """A form writes a space as `+` in a URL's query. Offsets stay the same."""
    if "+" not in text:
        return text
    return _QUERY_VALUE.sub(lambda value: value[0].replace("+", " "), text)


def _without_terms(
    guesses: list[Finding], terms: list[Finding], text: str
) -> list[Finding]:
    """The tagger sees a name in "ik ben Marokkaans" and in "저는 무슬림입니다".

    It may be right about a short word ("I'm Sami"), and about "I am Christian".
    """
    if not terms:
        return guesses
    ends = {}  # of the terms, by their starts
    for term in terms:
        is_long = len(text[term.start : term.end].encode()) > 5
        if is_long and (term.label == "ETHNIC_ORIGIN" or is_hangul(text[term.start])):
            ends[term.start] = term.end
    return [guess for guess in guesses if guess.end > ends.get(guess.start, 0)]
