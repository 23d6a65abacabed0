"""Finds the context words of all recognizers in one pass. Offsets count UTF-8 bytes."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from coatcheck.detect.blocks import Match, in_blocks

_CASES = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase).encode(), b"a" * 26 + b"A" * 26
)
_INSIDE_A_WORD = frozenset({b"aa", b"AA", b"Aa"})  # `aA` is the edge in `cardNumber`


class Mention(NamedTuple):
    """A listed word, where it stands in a text."""

    start: int
    end: int
    word: str


class _Spelling(NamedTuple):
    data: bytes
    word: str
    may_go_on: bool
    lists: list[int]


class Mentions:
    """Those of one list, in the order of their ends. There may be millions."""

    __slots__ = ("_spellings", "ends", "indexes")

    def __init__(self, spellings: list[_Spelling]) -> None:
        self._spellings = spellings
        self.ends = array("I")
        self.indexes = array("I")  # of their spellings

    def last_before(self, place: int, reach: int) -> Mention | None:
        """The last that ends at `place`, or at most `reach` before it."""
        at = bisect_right(self.ends, place) - 1
        if at < 0 or place - self.ends[at] > reach:
            return None
        return self._mention(at)

    def first_after(self, place: int, count: int) -> Iterator[Mention]:
        """The first `count` that end after `place`."""
        first = bisect_right(self.ends, place)
        return map(self._mention, range(first, min(first + count, len(self.ends))))

    def spans(self) -> Iterator[tuple[int, int]]:
        for end, index in zip(self.ends, self.indexes, strict=True):
            yield end - len(self._spellings[index].data), end

    def _mention(self, at: int) -> Mention:
        spelling = self._spellings[self.indexes[at]]
        end = self.ends[at]
        return Mention(end - len(spelling.data), end, spelling.word)


class Vocabulary:
    """The words of many lists. A list is known by its place in `lists`."""

    def __init__(self, lists: Iterable[Sequence[str]]) -> None:
        owners: dict[str, list[int]] = defaultdict(list)
        for index, listed in enumerate(lists):
            for word in listed:
                owners[word].append(index)
        self._spellings: list[_Spelling] = []
        for word, indexes in owners.items():
            self._spellings += _spellings_of(word, indexes)
        patterns = [spelling.data for spelling in self._spellings]
        self._longest = max(map(len, patterns), default=0)
        self._automaton = BytesAhoCorasick(patterns)

    def mentions(self, data: bytes) -> dict[int, Mentions]:
        """For each list with a word in `data`, its mentions."""
        found: dict[int, Mentions] = {}
        cases = data.translate(_CASES)
        for index, start, end in in_blocks(self._search, data, self._longest):
            if cases[start - 1 : start + 1] in _INSIDE_A_WORD and start > 0:
                continue
            spelling = self._spellings[index]
            if cases[end - 1 : end + 1] in _INSIDE_A_WORD and not spelling.may_go_on:
                continue
            for owner in spelling.lists:
                mentions = found.get(owner)
                if mentions is None:
                    mentions = found[owner] = Mentions(self._spellings)
                mentions.ends.append(end)
                mentions.indexes.append(index)
        return found

    def _search(self, data: bytes) -> list[Match]:
        return self._automaton.find_matches_as_indexes(data.lower(), overlapping=True)


def _spellings_of(listed: str, lists: list[int]) -> list[_Spelling]:
    word = listed.rstrip("*")
    forms = {word.lower().replace(" ", joiner) for joiner in (" ", "_", "-", "")}
    if not word.isascii():  # Korean may drop any one of its spaces
        first, _, rest = word.lower().partition(" ")
        forms.add(f"{first} {rest.replace(' ', '')}".rstrip())
        forms.add(first + rest)
    may_go_on = listed.endswith("*")
    return [_Spelling(form.encode(), word, may_go_on, lists) for form in forms]
