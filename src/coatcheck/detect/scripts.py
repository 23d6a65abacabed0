"""Scripts that the built-in tagger cannot read: all but Latin, Hangul, Han and kana.

It takes nearly any word of them for a name. So only what a name's form or place gives
away is kept, and the rest is counted, for the operator to see.
"""

import re
from collections.abc import Iterator

from coatcheck.cancellation import cancellable
from coatcheck.detect.findings import Finding, outside

_LETTERS = (
    "\u0370-\u10ff\u1200-\u1cff\u1f00-\u1fff\u2c80-\u2ddf\ua000-\ua6ff\ua800-\uab2f"
    "\uabc0-\uabff\ufb13-\ufdff\ufe70-\ufefc\U00010000-\U00011fff\U0001e900-\U0001e95f"
)
_RUN = re.compile(f"[{_LETTERS}][{_LETTERS}]*")  # `re` finds this sooner than a `+`
_LATIN = re.compile("[A-Za-z]")
_READABLE_WORD = re.compile("[A-Za-z가-힣]{2,}")
_AFTER_A_WORD = re.compile(r"[\w,] \Z")
_REACH = 60
_MOST_WORDS_IN_A_NAME = 4


def unread_characters(text: str) -> int:
    if text.isascii():
        return 0
    return sum(map(len, cancellable(_words(text, 0, len(text)))))


def _words(text: str, start: int, end: int) -> Iterator[str]:
    """One letter alone is a symbol, or a look-alike in a Latin word."""
    runs = (run[0] for run in _RUN.finditer(text, start, end))
    return (run for run in runs if len(run) > 1)


def without_unread_words(guesses: list[Finding], text: str) -> list[Finding]:
    kept = []
    for guess in cancellable(guesses):
        if _has_unread_letters(guess, text):
            kept += outside([guess], list(_ordinary_words(guess, text)), text)
        else:
            kept.append(guess)
    return kept


def _has_unread_letters(guess: Finding, text: str) -> bool:
    if text[guess.start].isascii():
        return any(_words(text, guess.start, guess.end))
    return _RUN.search(text, guess.start, guess.end) is not None


def _ordinary_words(guess: Finding, text: str) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text, guess.start, guess.end):
        start, end = run.span()
        before = text[max(start - 1, 0) : start]
        is_part_of_a_word = (
            _LATIN.match(before)
            or _RUN.match(before)
            or _LATIN.match(text, end, guess.end)
        )
        if not is_part_of_a_word and not _may_be_a_name(text, start, end):
            yield start, end


def _may_be_a_name(text: str, start: int, end: int) -> bool:
    if text[start].islower():
        return False
    if _is_among_readable_words(text, start, end):
        return True
    if not text[start:end].istitle():
        return False
    is_inside_a_sentence = _AFTER_A_WORD.search(text, max(start - 2, 0), start)
    return bool(is_inside_a_sentence) or text[end : end + 2].istitle()


def _is_among_readable_words(text: str, start: int, end: int) -> bool:
    """As in "My name is محمد علي"."""
    near = max(start - _REACH, 0), end + _REACH
    words = list(_words(text, *near))
    if len(words) > _MOST_WORDS_IN_A_NAME:
        return False
    return len(_READABLE_WORD.findall(text, *near)) >= len(words)
