"""Tells whether a stretch of an answer is worth the tagger's search for an address.

The tagger costs more than all else at the output door, and most numbers in an answer
are amounts, dates and order numbers among ordinary words.
"""

import re

from coatcheck.detect import is_ordinary_word
from coatcheck.gate.answer.vocabulary import MONTHS_AND_DAYS, OPENERS, is_street_word

_REACH = 32
_NUMBER = re.compile(r"(?<![\d$€£₩#.:])(?<![$€£] )\d{1,12}+(?![\d%]|[.:]\d)")
_KOREAN = re.compile(
    r"[가-힣][동로길리가면읍] ?(?:산 ?)?\d|\d ?(?:동|호|층|번지|번?길)"
)
_WORD = re.compile(r"[^\W\d_가-힣]{2,}")
_SENTENCE_BEFORE = re.compile(r".*(?:(?:\w{4}|\d)\.\s|[:;!?]\s|\n\n)", re.DOTALL)
_SENTENCE_END = re.compile(r"[!?;]|(?<=\w{4})\.|(?<=\d)\.\s|\n\n")


def may_hold_address(window: str, start: int) -> bool:
    """Does a number after `start` stand beside a street word or a proper noun?"""
    if _KOREAN.search(window, max(start - 2, 0)):
        return True
    for number in _NUMBER.finditer(window, start):
        if _has_name_before(window, number.start()):
            return True
        after = _SENTENCE_END.split(window[number.end() : number.end() + _REACH], 1)[0]
        if any(map(_may_name_a_place, _whole_words(after)[:3])):
            return True
    return False


def _has_name_before(window: str, end: int) -> bool:
    start = max(end - _REACH, 0)
    sentence = _SENTENCE_BEFORE.match(window, start, end)
    words = _WORD.findall(window, sentence.end() if sentence else start, end)
    if words and sentence:
        words[0] = words[0].lower()  # its capital says nothing
    elif start:
        del words[:1]  # it may be cut
    return any(map(_may_name_a_place, words[-2:]))


def _whole_words(text: str) -> list[str]:
    words = _WORD.findall(text)
    return words[:-1] if len(text) == _REACH else words


def _may_name_a_place(word: str) -> bool:
    lower = word.lower()
    if is_street_word(lower):
        return True
    if lower in MONTHS_AND_DAYS or lower in OPENERS:
        return False
    return word.istitle() or (len(word) > 3 and not is_ordinary_word(lower))
