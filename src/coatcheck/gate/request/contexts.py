"""The contexts in which a restored value is to be recognised.

All of a caller's conversations share the marks. A context that is met too easily would
hide ordinary words in somebody else's.
"""

import re
from typing import NamedTuple

from coatcheck.detect import SENSITIVE_LABELS, is_ordinary_word, is_stock_password
from coatcheck.gate.policy import GUARDED_LABELS

CONTEXT = 48  # characters on each side of a value in which its neighbours are sought
ALONE = "alone"
IN_MODELS_TURN = "model"
WORD = re.compile(r"[0-9A-Za-zÀ-ɏ]{1,32}|[^\W_]")  # each Hangul syllable is one

_RECURS_BY_CHANCE = SENSITIVE_LABELS | {"PERSON", "LOCATION", "ORG", "BIRTH_DATE"}
_COMMON_NUMBER = re.compile(r"(?:19|20)\d\d|\d{1,3}|\d0+|(\d)\1+|12345?|8080")
_LINE_BREAK = re.compile("<br ?/?>")


class Neighbours(NamedTuple):
    pairs: list[str]  # two words before, one on each side, two after
    singles: list[str]


def neighbours_of(text: str, start: int, end: int) -> Neighbours:
    before = _words(text[max(start - CONTEXT, 0) : start])[-2:]
    after = _words(text[end : end + CONTEXT])[:2]
    words = [*before, "_", *after]
    pairs = [" ".join(words[at : at + 3]) for at in range(len(words) - 2)]
    singles = [f"{word} _" for word in before[-1:]]
    singles += [f"_ {word}" for word in after[:1]]
    return Neighbours(pairs, singles)


def contexts_to_mark(
    label: str, value: str, neighbours: Neighbours, is_whole: bool
) -> list[str]:
    """Unless the answer `is_whole`, more neighbours may follow."""
    if _is_unmistakable(label, value):
        return [ALONE]
    is_commonplace = _is_commonplace(label, value)
    contexts = list(neighbours.pairs)
    if is_whole and not contexts:
        contexts = neighbours.singles or [IN_MODELS_TURN if is_commonplace else ALONE]
    if label in GUARDED_LABELS and not is_commonplace:
        return [IN_MODELS_TURN, *contexts]
    return contexts


def _words(text: str) -> list[str]:
    return WORD.findall(_LINE_BREAK.sub(" ", text.lower()))


def _is_unmistakable(label: str, value: str) -> bool:
    if label in _RECURS_BY_CHANCE:
        return False
    return len(value) > 5 and not (is_ordinary_word(value) or is_stock_password(value))


def _is_commonplace(label: str, value: str) -> bool:
    if _COMMON_NUMBER.fullmatch(value) or is_stock_password(value):
        return True
    return label not in GUARDED_LABELS and is_ordinary_word(value)
