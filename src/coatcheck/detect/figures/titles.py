"""Titles of works, and of the most read articles of Wikipedia.

`training.figures` makes the list.
"""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from coatcheck.detect.dictionary import plain
from coatcheck.detect.sorted_lists import SortedList, read_lists

TITLES = Path(__file__).with_name("titles.txt")
LONGEST_TITLE = 8  # words
OPENINGS = "openings"  # the heading of the first two words of each work

_WORD = re.compile(r"[^\W_]+|_")  # `_` stands for a name, and is in no title
# "In the gifted program" names no work.
_ENDS_THERE = re.compile(
    r"(?! [a-z])| (?:season|episode|series|movie|film|book|show|tv|the|in|on|for|is"
    r"|was|does|did|do|who|what|when|why|how|die|end|get|play|marry|married)s?\b"
)
_BEFORE_A_WORK = re.compile(r"\b(?:in|on|from|of|leave) ")


class Kind(Enum):
    WORK = "works"
    EVERYDAY_WORK = "everyday works"  # its words are also a place or a pastime
    STAGE = "stage"  # amateurs act it too
    STAR = "stars"  # fans ask for their birthday
    MOURNED = "mourned"  # people ask what if they had lived
    SCRIPTURE = "scripture"  # given names
    THING = "things"  # no person has this name: "Arthur Ashe Stadium"
    NAME = "names"  # may be a person's
    COMMON_NAME = "common names"


_WORKS = Kind.WORK, Kind.EVERYDAY_WORK
_ARTICLES = Kind.THING, Kind.NAME, Kind.COMMON_NAME


class Title(NamedTuple):
    """A listed title in a text."""

    start: int
    end: int
    key: str
    kind: Kind

    def removed_from(self, text: str) -> str:
        return f"{text[: self.start]}*{text[self.end :]}"


class _Word(NamedTuple):
    start: int
    end: int
    key: str


@cache
def _lists() -> dict[str, SortedList]:
    return read_lists(TITLES)


def title_key(title: str) -> str:
    """As the list spells it: in lower case, without accents or punctuation."""
    return " ".join(word.key for word in _words_in(title.lower()))


def is_listed_as(key: str, kind: Kind) -> bool:
    return key in _lists()[kind.value]


def work_in(lower: str) -> Title | None:
    """The first listed work that stands after "in", "on", "from" or "of"."""
    if not _BEFORE_A_WORK.search(lower):
        return None
    words = _words_in(lower)
    for before, first in _after(words, ("in", "on", "from", "of", "leave")):
        pair = " ".join(word.key for word in words[first : first + 2])
        if pair in _lists()[OPENINGS] or words[first].key in _lists()[OPENINGS]:
            kinds = _WORKS[:1] if before in ("of", "leave") else _WORKS
            least_stop = len(words) if before == "leave" else first + 1
            work = _longest(words, first, least_stop, kinds)
            if work and (work.kind is Kind.WORK or _ENDS_THERE.match(lower, work.end)):
                return work
    return None


def without_work(lower: str) -> str:
    work = work_in(lower)
    return work.removed_from(lower) if work else lower


def title_after_in(lower: str) -> Title | None:
    """A title of several words that follows "in" or "on" and ends the text."""
    words = _words_in(lower)
    for _, first in _after(words, ("in", "on")):
        title = _longest(words, first, max(len(words), first + 2), _ARTICLES)
        if title:
            return title
    return None


def title_around(lower: str, start: int, end: int) -> Title | None:
    """The longest title that holds the span."""
    words = _words_in(lower)
    inside = [
        at for at, word in enumerate(words) if start < word.end and word.start < end
    ]
    if not inside:
        return None
    stop = inside[-1] + 1
    firsts = range(max(stop - LONGEST_TITLE, 0), inside[0] + 1)
    titles = (_longest(words, first, stop, _ARTICLES) for first in firsts)
    return max(filter(None, titles), key=lambda title: len(title.key), default=None)


def _words_in(lower: str) -> list[_Word]:
    return [_Word(*word.span(), plain(word[0])) for word in _WORD.finditer(lower)]


def _after(words: list[_Word], small: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    """Each of the small words, with the index at which a title may start after it."""
    for index, word in enumerate(words[:-1]):
        if word.key in small:
            yield word.key, index + 1
            if words[index + 1].key == "the" and index + 2 < len(words):
                yield word.key, index + 2


def _longest(
    words: list[_Word], first: int, least_stop: int, kinds: tuple[Kind, ...]
) -> Title | None:
    for stop in range(min(first + LONGEST_TITLE, len(words)), least_stop - 1, -1):
        key = " ".join(word.key for word in words[first:stop])
        for kind in kinds:
            if is_listed_as(key, kind):
                return Title(words[first].start, words[stop - 1].end, key, kind)
    return None
