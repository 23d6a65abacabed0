"""Is this an ordinary word of English, Korean or Dutch? The tagger's lexicon knows."""

import re

from coatcheck.detect.phrases import is_hangul
from coatcheck.detect.tagger.lexicon import built_in_lexicon
from coatcheck.detect.tagger.units import key_of

# The word classes of an alphabetic word.
ORDINARY = 1
PLACE_OR_MONTH = 2
# Those of a Korean word.
_KOREAN_NOUN = 8
_KOREAN_PREDICATE = 16
_KOREAN_FREQUENT = 128
_KOREAN_NAME = 1 | 64  # a person's, or a given one

_LONGEST = 40
_IDENTIFIER_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def _classes(word: str) -> int:
    if len(word) > _LONGEST:
        return 0
    return built_in_lexicon().classes_of(key_of(word))


def is_ordinary_word(word: str) -> bool:
    classes = _classes(word)
    if not is_hangul(word[:1]):
        return bool(classes & ORDINARY)
    is_frequent = classes & _KOREAN_FREQUENT
    return bool(is_frequent and classes & (_KOREAN_NOUN | _KOREAN_PREDICATE))


def is_only_a_korean_noun(word: str) -> bool:
    """`메일` is; `하늘`, which people are called too, is not."""
    if not is_hangul(word[:1]):
        return False
    wanted = _KOREAN_NOUN | _KOREAN_FREQUENT
    return _classes(word) & (wanted | _KOREAN_NAME) == wanted


def is_ambiguous_as_name(word: str) -> bool:
    """Whether the word, seen alone, may be nobody: `Will`, `Austin`, `Jan`."""
    if is_ordinary_word(word):
        return True
    return word.isascii() and bool(_classes(word) & PLACE_OR_MONTH)


def is_made_of_words(identifier: str) -> bool:
    """`BeforeEach` and `retry_count` are; `wren88` is not."""
    return all(map(is_ordinary_word, _IDENTIFIER_PART.findall(identifier)))
