"""Is this an ordinary word? The tagger's lexicon knows.

In Latin letters it answers for English and Dutch.
"""

import re
import unicodedata
from collections.abc import Iterator

from coatcheck.detect.phrases import is_han_or_kana, is_hangul
from coatcheck.detect.tagger.lexicon import built_in_lexicon
from coatcheck.detect.tagger.units import key_of

# The word classes of an alphabetic word.
ORDINARY = 1
PLACE_OR_MONTH = 2
# Those of a Korean word, which Japanese and Chinese words have too.
KOREAN_PERSON = 1
KOREAN_PLACE = 2
KOREAN_NOUN = 8
KOREAN_PREDICATE = 16
KOREAN_GRAMMAR = 32
KOREAN_GIVEN_NAME = 64
KOREAN_FREQUENT = 128

WORD = re.compile(r"[가-힣]|[^\W\d_가-힣]+")  # each Hangul syllable is one

# These stand before a surname, and are nobody's name by themselves.
SURNAME_PARTICLES = frozenset("van de der den het ter ten von del".split())

_LONGEST = 40
_ACCENT = re.compile("[\u0300-\u036f]")
_IDENTIFIER_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MOST_KEPT = 10_000

_ordinary_words: set[str] = set()  # any other word may be a value, and is not kept


def classes_of(word: str) -> int:
    if len(word) > _LONGEST:
        return 0
    return built_in_lexicon().classes_of(key_of(word))


def is_ordinary_word(word: str) -> bool:
    if word in _ordinary_words:
        return True
    is_ordinary = _is_listed_as_ordinary(word)
    if is_ordinary and len(_ordinary_words) < _MOST_KEPT:
        _ordinary_words.add(word)
    return is_ordinary


def _is_listed_as_ordinary(word: str) -> bool:
    classes = classes_of(word)
    if not is_hangul(word[:1]) and not is_han_or_kana(word[:1]):
        return bool(classes & ORDINARY)
    is_frequent = classes & KOREAN_FREQUENT
    return bool(is_frequent and classes & (KOREAN_NOUN | KOREAN_PREDICATE))


def is_only_a_korean_noun(word: str) -> bool:
    """`메일` is; `하늘`, which people are called too, is not."""
    if not is_hangul(word[:1]):
        return False
    wanted = KOREAN_NOUN | KOREAN_FREQUENT
    return classes_of(word) & (wanted | KOREAN_PERSON | KOREAN_GIVEN_NAME) == wanted


def is_ambiguous_as_name(word: str) -> bool:
    """Whether the word, seen alone, may be nobody: `Will`, `Austin`, `Jan`."""
    if is_ordinary_word(word):
        return True
    return word.isascii() and bool(classes_of(word) & PLACE_OR_MONTH)


def is_made_of_words(identifier: str) -> bool:
    """`BeforeEach` and `retry_count` are; `wren88` is not."""
    return all(map(is_ordinary_word, _IDENTIFIER_PART.findall(identifier)))


def words_of(text: str) -> list[str]:
    """As our lists spell them: in lower case, without accents or punctuation."""
    words = WORD.findall(text.lower())
    return words if text.isascii() else list(map(plain, words))


def plain(word: str) -> str:
    """Without accents."""
    if word.isascii() or is_hangul(word[0]) or is_han_or_kana(word[0]):
        return word
    return _ACCENT.sub("", unicodedata.normalize("NFD", word))


def sections_of(text: str) -> Iterator[tuple[str, str]]:
    """Each `[heading]` of a word list, with the lines under it."""
    for section in text.split("\n[")[1:]:
        heading, _, lines = section.partition("]\n")
        yield heading, lines
