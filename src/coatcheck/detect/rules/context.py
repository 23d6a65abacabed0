"""Which words stand near a candidate. Offsets here count UTF-8 bytes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

BEFORE, AFTER, JUST_BEFORE = 96, 24, 20

_NUMBER = re.compile(rb"\d(?:[ .\-]?\d){4,}")
# Possessive, since a bracket fits two of the alternatives and each pair would double the backtracking.
_LIST_SEPARATOR = re.compile(
    r"(?:\([^()]{0,24}\)|[\W_]|account|and|or|en|of|to|naar|와|과|및|또는|이랑|랑|하고|에서)*+"
)
_NEXT_FIELD = re.compile(rb"""[\w ]{0,12}["']?\s?[:=]""")
_FILLER = re.compile(
    r"(?:[\W_]|number|num|no|nr|id|is|was|nummer|code|번호|는|은|가|이)*"
)
_CAMEL_HUMP = re.compile(rb"[a-z][A-Z]")


class Mention(NamedTuple):
    start: int
    end: int
    word: str


class Vocabulary:
    """Finds the words of many lists in one pass. A list is known by its place in `lists`."""

    def __init__(self, lists: Iterable[Sequence[str]]) -> None:
        owners: dict[str, list[int]] = defaultdict(list)
        for index, listed in enumerate(lists):
            for word in listed:
                owners[word].append(index)
        spelled = [
            (word, spelling)
            for word in owners
            for spelling in _spellings(word.rstrip("*").lower())
        ]
        self._automaton = BytesAhoCorasick(
            [spelling.encode() for _, spelling in spelled]
        )
        self._entries = [
            (word.rstrip("*"), word.endswith("*"), owners[word]) for word, _ in spelled
        ]

    def mentions(self, data: bytes) -> dict[int, list[Mention]]:
        """For each list with a word in `data`, its mentions in the order of their ends."""
        found: dict[int, list[Mention]] = defaultdict(list)
        for index, start, end in self._automaton.find_matches_as_indexes(
            data.lower(), overlapping=True
        ):
            word, may_go_on, owners = self._entries[index]
            if _word_edge(data, start) and (may_go_on or _word_edge(data, end)):
                mention = Mention(start, end, word)
                for owner in owners:
                    found[owner].append(mention)
        return found


def _spellings(word: str) -> set[str]:
    return {word.replace(" ", joiner) for joiner in (" ", "_", "-", "")}


def _word_edge(data: bytes, at: int) -> bool:
    pair = data[at - 1 : at + 1] if at else b""
    return len(pair) < 2 or not pair.isalpha() or _CAMEL_HUMP.match(pair) is not None


def before(mentions: list[Mention], start: int, reach: int) -> Mention | None:
    index = bisect_left(mentions, start + 1, key=lambda mention: mention.end) - 1
    return (
        mentions[index] if index >= 0 and start - mentions[index].end <= reach else None
    )


def supporting(
    mentions: list[Mention], data: bytes, start: int, end: int
) -> Mention | None:
    """The context word that speaks of this candidate, and not of a number or a field beside it."""
    if (earlier := before(mentions, start, BEFORE)) and _still_open(
        data[earlier.end : start]
    ):
        return earlier
    index = bisect_left(mentions, start + 1, key=lambda mention: mention.end)
    for later in mentions[index : index + 4]:
        gap = data[end : later.start]
        if gap in (b"-", b"(", b" ("):
            return later
        if (
            len(gap) <= AFTER
            and not re.search(rb"[\n\d,;]|\. ", gap)
            and not _names_next_value(data, later)
        ):
            return later
    return None


def _names_next_value(data: bytes, mention: Mention) -> bool:
    following = data[mention.end : mention.end + 16]
    return (
        _NEXT_FIELD.match(following) is not None
        or _NUMBER.search(following) is not None
    )


def _still_open(gap: bytes) -> bool:
    """A word is used up by the first number after it, unless a list of numbers follows."""
    if numbers := list(_NUMBER.finditer(gap)):
        return (
            _LIST_SEPARATOR.fullmatch(gap[numbers[-1].end() :].decode(errors="ignore"))
            is not None
        )
    own_line, newline, rest = gap.partition(b"\n")
    return not newline or (
        rest.count(b"\n") < 2 and not re.search(rb"[:=]\s*\w", own_line)
    )


def vetoing(mentions: list[Mention], data: bytes, start: int) -> Mention | None:
    """A word that names the candidate directly, as in `order no. 123`."""
    earlier = before(mentions, start, JUST_BEFORE)
    if earlier and _FILLER.fullmatch(
        gap := data[earlier.end : start].decode(errors="ignore").lower()
    ):
        return None if re.search(r"[,\n]", gap) else earlier
    return None
