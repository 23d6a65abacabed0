"""Finds listed phrases as whole words, in a list that may keep growing."""

import re
from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick, Implementation

# What may follow a Korean noun inside one word: particles, the copula, honorifics.
_KOREAN_ENDING = re.compile(
    "[이가은는을를의에와과도만로으랑한하께님씨아야요입인예였라부까처보네쌤때약환진치수검]"
)


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def _joins(one: str, other: str) -> bool:
    return (
        one.isalnum()
        and other.isalnum()
        and not is_hangul(one)
        and not is_hangul(other)
    )


def is_whole(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start] if start else "", text[end : end + 1]
    if _joins(before, text[start]) or _joins(text[end - 1], after):
        return False
    if end - start > 2 or not is_hangul(text[start]):
        return True  # Korean drops spaces freely, and three syllables rarely meet by chance
    return not is_hangul(before) and (
        not is_hangul(after) or _KOREAN_ENDING.match(after) is not None
    )


class Phrases:
    """Automata of doubling sizes, so that adding phrases never rebuilds them all."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._pending = list(phrases)
        self._groups: list[tuple[list[str], AhoCorasick]] = []
        self._build()

    def add(self, phrase: str) -> None:
        self._pending.append(phrase)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        self._build()
        for phrases, automaton in self._groups:
            for index, start, end in automaton.find_matches_as_indexes(
                text, overlapping=True
            ):
                if is_whole(text, start, end):
                    yield start, end, phrases[index]

    def _build(self) -> None:
        if not self._pending:
            return
        phrases, self._pending = self._pending, []
        while self._groups and len(self._groups[-1][0]) <= 2 * len(phrases):
            phrases += self._groups.pop()[0]
        automaton = AhoCorasick(
            phrases,
            store_patterns=False,
            implementation=Implementation.NoncontiguousNFA,
        )
        self._groups.append((phrases, automaton))
