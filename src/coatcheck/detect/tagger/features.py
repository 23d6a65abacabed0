"""What the network is told about each unit. Training and detection share this code."""

from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coatcheck.detect.tagger.units import SYLLABLE, Indices, Units

COMMON_WORDS = (
    9000  # the first rows of the lexicon also have an embedding learnt from scratch
)
AFFIX_BUCKETS = 1 << 13
SHAPES = 6 * 4 * 8 * 4
TRAITS = COMMON_WORDS + SHAPES + 3 * AFFIX_BUCKETS
KOREAN_LENGTHS = np.arange(2, 6)
FLAG_BYTES = 2 * len(KOREAN_LENGTHS) + 1

_LENGTH_BUCKETS = np.array([0, 0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7])
_AFFIX_OFFSETS = COMMON_WORDS + SHAPES + AFFIX_BUCKETS * np.arange(3)[:, None]


class Features(NamedTuple):
    rows: NDArray[
        np.int32
    ]  # lexicon rows: the unit, the longest Korean word that starts here, and that ends here
    traits: NDArray[np.int32]  # common word, shape, three affixes
    flags: NDArray[
        np.uint8
    ]  # word classes of the Korean words that start, end and pass here


class Lexicon:
    """Sorted hashes of known words. Row 0 stands for an unknown word."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._keys: NDArray[np.uint32] = stored["keys"]
            self._entries: NDArray[np.uint32] = stored["entries"]

    def look_up(
        self, keys: NDArray[np.uint32]
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
        """The row and the word-class bits of each key."""
        order, places = keys.argsort(), np.empty(len(keys), np.intp)
        places[order] = self._keys.searchsorted(
            keys[order]
        )  # in order, each search finds the last one's path cached
        entries = self._entries.take(places, mode="clip") * (
            self._keys.take(places, mode="clip") == keys
        )
        return entries >> 8, entries.astype(np.uint8)

    def classes_of(self, key: int) -> int:
        """For one word, without the cost of an array."""
        keys = self._keys.data
        place = bisect_left(keys, key)
        return (
            self._entries.data[place] & 0xFF
            if place < len(keys) and keys[place] == key
            else 0
        )


def describe(units: Units, lexicon: Lexicon) -> Features:
    rows = np.zeros((len(units), 3), np.int32)
    flags = np.zeros((len(units), FLAG_BYTES), np.uint8)
    rows[:, 0], _ = lexicon.look_up(units.keys(units.starts, units.ends))

    traits = np.empty((len(units), 5), np.int32)
    traits[:, 0] = rows[:, 0] * (rows[:, 0] < COMMON_WORDS)
    traits[:, 1] = COMMON_WORDS + _shapes(units)
    syllables = (units.kinds == SYLLABLE).nonzero()[0]
    traits[:, 2:] = (_affixes(units, syllables) % AFFIX_BUCKETS + _AFFIX_OFFSETS).T
    if len(syllables):
        _add_korean_words(units, syllables, lexicon, rows, flags)
    return Features(rows, traits, flags)


def _shapes(units: Units) -> Indices:
    lengths = units.ends - units.starts
    capitals = units.capitals(units.starts, units.ends)
    titled = (capitals == 1) & (units.capitals(units.starts, units.starts + 1) == 1)
    case = np.where(
        capitals == 0, 0, np.where(titled, 1, np.where(capitals == lengths, 2, 3))
    )
    spaced = np.ones(len(units) + 1, np.int64)
    spaced[1:-1] = units.starts[1:] > units.ends[:-1]
    length = _LENGTH_BUCKETS.take(lengths, mode="clip")
    shapes: Indices = (
        ((units.kinds * 4 + case) * 8 + length) * 4 + spaced[:-1] * 2 + spaced[1:]
    )
    return shapes


def _affixes(units: Units, syllables: Indices) -> NDArray[np.uint32]:
    """First three, last three and last two letters; for a syllable, its pairs with each neighbour."""
    starts, ends = units.starts, units.ends
    firsts = np.stack(
        [starts, np.maximum(starts, ends - 3), np.maximum(starts, ends - 2)]
    )
    lasts = np.stack([np.minimum(ends, starts + 3), ends, ends])
    if len(syllables):
        lasts[0, syllables] = np.minimum(ends[syllables] + 1, ends[-1])
        firsts[1, syllables] = np.maximum(starts[syllables] - 1, starts[0])
    return units.keys(firsts, lasts)


def _add_korean_words(
    units: Units,
    syllables: Indices,
    lexicon: Lexicon,
    rows: NDArray[np.int32],
    flags: NDArray[np.uint8],
) -> None:
    places = units.starts[syllables]
    reach = KOREAN_LENGTHS[:, None] - 1
    beyond = np.concatenate([places, np.full(KOREAN_LENGTHS[-1], -1)])
    columns, unbroken = (
        beyond[np.arange(len(places)) + reach] - places == reach
    ).nonzero()  # shortest words first
    lengths, first, at = KOREAN_LENGTHS[columns], syllables[unbroken], places[unbroken]
    last = first + lengths - 1
    word_rows, classes = lexicon.look_up(units.keys(at, at + lengths))
    flags[first, columns] = flags[last, len(KOREAN_LENGTHS) + columns] = classes
    for inside in range(1, KOREAN_LENGTHS[-1] - 1):
        passing = ((lengths > inside + 1) & (classes > 0)).nonzero()[0]
        np.bitwise_or.at(flags[:, -1], first[passing] + inside, classes[passing])
    known = word_rows.nonzero()[
        0
    ]  # of several assignments to one cell the last holds, so the longest word wins
    rows[first[known], 1] = rows[last[known], 2] = word_rows[known]
