"""Tells whether a stretch of an answer is worth the tagger's search for an address.

The tagger costs more than all else at the output door, and most numbers in an answer
are amounts, dates and order numbers among ordinary words.
"""

import re
from functools import lru_cache

from coatcheck.detect import is_ordinary_word
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.answer.vocabulary import MONTHS_AND_DAYS, OPENERS, is_street_word
from coatcheck.gate.mapping import Mapping

_REACH = 32
_QUOTED = 16  # characters on each side of a number that show it to be a quotation
_NUMBER = re.compile(r"\d(?<![\d$€£₩#.:]\d)(?<![$€£] \d)\d{0,11}+(?![\d%]|[.:]\d)")
_KOREAN_BEFORE = re.compile(r"[가-힣][동로길리가면읍] ?(?:산 ?)?\Z")
_KOREAN_AFTER = re.compile(r" ?(?:동|호|층|번지|번?길)")
_KOREAN_COUNTER = re.compile(r",\d{3}| ?[개명원건일월년시분회만천주장]")
_WORD = re.compile(r"[^\W\d_가-힣]{2,}")
_SENTENCE_END = re.compile(r"[!?;:]\s|\.(?:(?<=\w{4}\.)|(?<=\d\.))\s|\A\.\s|\n\n")


class AddressSigns:
    """For one answer."""

    def __init__(self, mapping: Mapping, visible: VisibleText) -> None:
        self._mapping = mapping
        self._visible = visible
        self._may_name_a_place = lru_cache(1000)(_may_name_a_place)

    def are_in(self, window: str, start: int) -> bool:
        """Does a number after `start` stand beside a street word or a proper noun, in
        words that the model did not copy from the request?"""
        text = self._mapping.without_tokens(window, "|")
        for number in _NUMBER.finditer(text, start):
            first, last = number.span()
            before = text[max(first - _REACH, 0) : first]
            after = text[last : last + _REACH]
            if _is_in_korean_address(before, after) or self._is_beside_name(
                before, after
            ):
                around = window[max(first - _QUOTED, 0) : last + _QUOTED]
                if not self._visible.has_words(around):
                    return True
        return False

    def _is_beside_name(self, before: str, after: str) -> bool:
        words = _words_before(before)[-2:] + _words_after(after)[:3]
        return any(map(self._may_name_a_place, words))


def _is_in_korean_address(before: str, after: str) -> bool:
    if _KOREAN_AFTER.match(after):
        return True
    return bool(_KOREAN_BEFORE.search(before[-5:])) and not _KOREAN_COUNTER.match(after)


def _words_before(text: str) -> list[str]:
    """The whole words of its last sentence."""
    *earlier, sentence = _SENTENCE_END.split(text)
    words = _WORD.findall(sentence)
    if words and earlier:
        words[0] = words[0].lower()  # its capital says nothing
    elif len(text) == _REACH:
        del words[:1]
    return words


def _words_after(text: str) -> list[str]:
    """The whole words of its first sentence."""
    sentence, *later = _SENTENCE_END.split(text, 1)
    words = _WORD.findall(sentence)
    return words[:-1] if len(text) == _REACH and not later else words


def _may_name_a_place(word: str) -> bool:
    lower = word.lower()
    if is_street_word(lower):
        return True
    if lower in MONTHS_AND_DAYS or lower in OPENERS:
        return False
    return word.istitle() or (len(word) > 3 and not is_ordinary_word(lower))
