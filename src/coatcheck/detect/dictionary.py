"""Is this an ordinary word of English, Korean or Dutch? The tagger's lexicon knows."""

import re
from functools import cache
from pathlib import Path

from coatcheck.detect.tagger.features import Lexicon
from coatcheck.detect.tagger.units import key_of

WEIGHTS = Path(__file__).parent / "tagger" / "weights"
ORDINARY, PLACE_OR_MONTH = 1, 2  # the word classes of an alphabetic word
_KOREAN_NOUN, _KOREAN_PREDICATE, _KOREAN_FREQUENT = 8, 16, 128
_KOREAN_NAME = 1 | 64  # a person's, or a given one
_LONGEST = 40


@cache
def lexicon() -> Lexicon:
    return Lexicon(WEIGHTS / "lexicon.npz")


def _classes(word: str) -> int:
    return lexicon().classes_of(key_of(word)) if len(word) <= _LONGEST else 0


def is_ordinary_word(word: str) -> bool:
    classes = _classes(word)
    if "가" <= word[:1] <= "힣":
        return bool(
            classes & _KOREAN_FREQUENT and classes & (_KOREAN_NOUN | _KOREAN_PREDICATE)
        )
    return bool(classes & ORDINARY)


def is_only_a_korean_noun(word: str) -> bool:
    """`메일` is; `하늘`, which people are called too, is not."""
    wanted = _KOREAN_NOUN | _KOREAN_FREQUENT
    return (
        "가" <= word[:1] <= "힣" and _classes(word) & (wanted | _KOREAN_NAME) == wanted
    )


def is_ambiguous_as_name(word: str) -> bool:
    """`Will`, `Austin`, `Jan`: seen alone, it may be nobody."""
    return is_ordinary_word(word) or (
        word.isascii() and bool(_classes(word) & PLACE_OR_MONTH)
    )


def is_made_of_words(identifier: str) -> bool:
    """`BeforeEach` and `retry_count` are; `wren88` is not."""
    return all(
        is_ordinary_word(part)
        for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", identifier)
    )


def splits_into_words(letters: str, most: int = 3) -> bool:
    """`customername` does."""
    if len(letters) < 2 or is_ordinary_word(letters):
        return len(letters) != 1
    cuts = range(3, len(letters) - 1) if most > 1 else ()
    return any(
        is_ordinary_word(letters[:at]) and splits_into_words(letters[at:], most - 1)
        for at in cuts
    )
