"""Finds listed phrases in a text."""

import re
from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick, Implementation

from coatcheck.detect.blocks import Match, in_blocks
from coatcheck.text import Rewritten

# What may follow a Korean noun inside one word: particles, the copula, honorifics.
_KOREAN_ENDING = re.compile(
    "[이가은는을를의에와과도만로으랑한하께님씨아야요입인예였라부까처보네쌤때약환진치수검]"
)
_GAP = re.compile(r"(?:[\s\-]|(?<=\n)[> ]++)++")  # with the marks of a quoted line
_MOST_PLAIN_SEARCH = 100_000  # phrases times characters; an automaton pays above it
_SHORT_TEXT = 2000
_LONG_KOREAN_WORD = re.compile("[가-힣]{4}")


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def is_han_or_kana(character: str) -> bool:
    return "\u3041" <= character <= "\u30ff" or "\u3400" <= character <= "\u9fff"


def _joins(one: str, other: str) -> bool:
    if not (one.isalnum() and other.isalnum()):
        return False
    if one.isascii() and other.isascii():
        return True
    if is_han_or_kana(one) or is_han_or_kana(other):  # no space shows where words end
        return False
    return not is_hangul(one) and not is_hangul(other)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is no part of a longer word."""
    before = text[max(start - 1, 0) : start]
    after = text[end : end + 1]
    if not (before.isalnum() or after.isalnum()):
        return True
    if _joins(before, text[start]) or _joins(text[end - 1], after):
        return False
    # Korean drops spaces freely, and three syllables rarely meet by chance.
    if end - start > 2 or not is_hangul(text[start]):
        return True
    if is_hangul(before):
        return False
    return not is_hangul(after) or _KOREAN_ENDING.match(after) is not None


class Automaton:
    """Finds every occurrence of a fixed list of phrases, inside words too."""

    def __init__(self, phrases: list[str], implementation: Implementation) -> None:
        self.phrases = phrases
        self._longest = max(map(len, phrases))
        self._automaton = AhoCorasick(
            phrases, store_patterns=False, implementation=implementation
        )

    def find(self, text: str) -> Iterable[Match]:
        """In the order of their ends."""
        return in_blocks(self._search, text, self._longest)

    def _search(self, text: str) -> list[Match]:
        return self._automaton.find_matches_as_indexes(text, overlapping=True)


class Phrases:
    """Finds phrases as whole words, from a list that may keep growing.

    It keeps automata of doubling sizes, so that adding phrases never rebuilds them all.
    """

    def __init__(
        self,
        phrases: Iterable[str] = (),
        implementation: Implementation = Implementation.ContiguousNFA,
    ) -> None:
        """A DFA searches twice as fast, and suits a short list that is fixed."""
        self._implementation = implementation
        self._pending = list(phrases)
        self._automata: list[Automaton] = []
        self._build()

    def add(self, phrase: str) -> None:
        self._pending.append(phrase)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start and end of each occurrence, and its phrase."""
        for start, end, phrase in self.find_anywhere(text):
            if is_whole(text, start, end):
                yield start, end, phrase

    def find_anywhere(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Likewise, but inside longer words too."""
        if len(self._pending) * max(len(text), _SHORT_TEXT) > _MOST_PLAIN_SEARCH:
            self._build()
        for phrase in self._pending:
            start = text.find(phrase)
            while start >= 0:
                yield start, start + len(phrase), phrase
                start = text.find(phrase, start + 1)
        for automaton in self._automata:
            for index, start, end in automaton.find(text):
                yield start, end, automaton.phrases[index]

    def _build(self) -> None:
        if not self._pending:
            return
        phrases = self._pending
        self._pending = []
        while self._automata and len(self._automata[-1].phrases) <= 2 * len(phrases):
            phrases += self._automata.pop().phrases
        self._automata.append(Automaton(phrases, self._implementation))


class RespacedPhrases:
    """Finds phrases that are written with other spaces, hyphens or line breaks.

    It ignores a phrase of one word, since "atone" is not "at one". A long Korean word
    is the exception.
    """

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._by_joined: dict[str, str] = {}
        self._joined = Phrases()
        for phrase in phrases:
            self.add(phrase)

    def add(self, phrase: str) -> None:
        joined = _GAP.sub("", phrase)
        has_words = _GAP.search(phrase.strip("- ")) or _LONG_KOREAN_WORD.match(phrase)
        if joined and has_words and joined not in self._by_joined:
            self._by_joined[joined] = phrase
            self._joined.add(joined)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """As `Phrases.find`, less the occurrences that it gives."""
        if not self._by_joined:
            return
        matches = list(self._joined.find_anywhere(_GAP.sub("", text)))
        if not matches:
            return
        without_gaps = Rewritten(text, _GAP, lambda _: "")
        for start, end, joined in matches:
            start, end = without_gaps.source_span(start, end)
            phrase = self._by_joined[joined]
            if text[start:end] != phrase and is_whole(text, start, end):
                yield start, end, phrase
