"""Tells whether a stretch of an answer is worth the tagger's search for an address.

The tagger costs more than all else at the output door. The patterns find an address of
a regular form anywhere, so it reads only where somebody's home may be given.
"""

import re
from collections.abc import Iterator

from coatcheck.detect import is_ordinary_word
from coatcheck.gate.answer.owners.surroundings import SOMEBODY
from coatcheck.gate.answer.vocabulary import (
    BEFORE_AN_ADDRESS,
    MONTHS_AND_DAYS,
    OPENERS,
    is_street_word,
)

_INTRODUCTION = 72  # how far before its house number an address may be announced
_REACH = 32
_NUMBER = re.compile(r"\d(?<![\d$€£₩#.:]\d)(?<![$€£] \d)\d{0,11}+(?![\d%]|[.:]\d)")
_KOREAN_BEFORE = re.compile(r"[가-힣][동로길리가면읍] ?(?:산 ?)?\Z")
_KOREAN_AFTER = re.compile(r" ?(?:동|호|층|번지|번?길)")
_KOREAN_COUNTER = re.compile(r",\d{3}| ?[개명원건일월년시분회만천주장]")
_WORD = re.compile(r"[^\W\d_가-힣][^\W\d_가-힣]+")
_SENTENCE_END = re.compile(
    r"[!?;:.\n](?:(?<=[!?;:])|(?<=\w{4}\.)|(?<=\d\.)|(?<=\A\.)|(?<=\n)(?=\n))\s"
)


def house_numbers(
    marked: str, lower: str, start: int, *, anywhere: bool
) -> Iterator[int]:
    """Where a number after `start` stands beside a street word or a proper noun.

    Unless it may stand `anywhere`, it must follow a person or a word such as "lives".
    """
    places = [(start, len(marked))] if anywhere else _announced(marked, lower)
    for place_start, place_end in sorted(places):
        if place_end < start:
            continue
        for number in _NUMBER.finditer(marked, max(place_start, start)):
            first, last = number.span()
            if first > place_end:
                break
            start = last  # places overlap
            before = marked[max(first - _REACH, 0) : first]
            after = marked[last : last + _REACH]
            if _is_in_korean_address(before, after) or _is_beside_name(before, after):
                yield first


def _announced(marked: str, lower: str) -> Iterator[tuple[int, int]]:
    """The stretches in which a house number is to be expected."""
    for word in BEFORE_AN_ADDRESS.finditer(lower):
        yield word.end(), word.end() + _INTRODUCTION
    for person in SOMEBODY.finditer(marked):
        following = marked[person.end() : person.end() + _INTRODUCTION]
        sentence = _SENTENCE_END.split(following.lstrip(":"), 1)[0]
        yield person.end(), person.end() + len(sentence)


def _is_beside_name(before: str, after: str) -> bool:
    words = _words_before(before)[-2:] + _words_after(after)[:3]
    return any(map(_may_name_a_place, words))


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
