"""Finds the dates in an answer that are a date of birth though no word says so."""

import re
from collections.abc import Iterator

from propcache import cached_property

from coatcheck.detect import DATE, Finding
from coatcheck.gate.answer.owners.judge import Judge
from coatcheck.gate.answer.owners.surroundings import PERSON
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.answer.vocabulary import SENTENCE_END
from coatcheck.text import lowered

_DATE = re.compile(rf"(?<![\d.\-/])(?:{DATE})(?!\d)")
_BESIDE_A_PERSON = re.compile(rf"{PERSON}(?: ?[님씨])?\**+ ?[,(:–—\-]\**+ ?\Z")
_LONGEST_GAP = 12
_PREDICATE = re.compile(r"(?: (?:was|is|marks|marked|werd)|[은는이가]) .{0,24}")
_OLD_YEAR = re.compile(r"(?:19[1-9]|200)(?<!\d{4})\d(?!\d)")
_BIRTH = re.compile(r"born\b|birth|dob\b|gebo(?:ren|orte)|jarig|verjaar|생년|생일|태어")
_ASKS_WHEN = re.compile(
    rf"\b(?:when|what|which|give|tell|wanneer|wat|welke?)\b.{{0,80}}(?:{_BIRTH.pattern})"
    r"|언제 태어|(?:생년월일|생일)[은이을]? ?(?:언제|며칠|알려|뭐|무엇|\?)"
)


class BirthDates:
    """For one answer."""

    def __init__(self, visible: VisibleText, judge: Judge) -> None:
        self._visible = visible
        self._judge = judge

    def bare_in(self, marked: str) -> Iterator[Finding]:
        """Any date if one was asked for, and otherwise an old one after a person."""
        if not (self._is_asked_for or (PERSON in marked and _OLD_YEAR.search(marked))):
            return
        for date in _DATE.finditer(marked):
            if self._is_asked_for or _describes_a_person(date):
                yield Finding(*date.span(), "BIRTH_DATE", 0.6, "a person's date")

    @cached_property
    def _is_asked_for(self) -> bool:
        """Does the question ask when a hidden person was born?"""
        question = self._visible.question()
        lower = lowered(question)
        if not (_BIRTH.search(lower) and _ASKS_WHEN.search(lower)):
            return False
        sentences = SENTENCE_END.split(lowered(self._judge.marked(question)))
        return any(PERSON in each and _ASKS_WHEN.search(each) for each in sentences)


def _describes_a_person(date: re.Match[str]) -> bool:
    """As in "Ann (3 May 1988)", and unlike "Ann, 20 July 1969 was the landing"."""
    before = date.string[max(date.start() - _LONGEST_GAP, 0) : date.start()]
    if not (_BESIDE_A_PERSON.search(before) and _OLD_YEAR.search(date[0])):
        return False
    predicate = _PREDICATE.match(date.string, date.end())
    return predicate is None or _BIRTH.search(lowered(predicate[0])) is not None
