"""What the network is told about each unit. Training and detection share this code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coatcheck.detect.tagger.lexicon import Lexicon
from coatcheck.detect.tagger.units import KINDS, SYLLABLE, Indices, Units

COMMON_WORDS = 16000  # the lexicon's first rows, which have an embedding of their own
AFFIX_BUCKETS = 1 << 14
SHAPES = len(KINDS) * 4 * 8 * 4  # kinds, cases, lengths, and spaces on either side
TRAITS = COMMON_WORDS + SHAPES + 3 * AFFIX_BUCKETS
TRAITS_OF_A_UNIT = 5
WORD_LENGTHS = np.arange(2, 6)  # in syllables
FLAG_BYTES = 2 * len(WORD_LENGTHS) + 1

_LOWER, _TITLE, _UPPER, _MIXED = range(4)
_LENGTH_BUCKETS = np.array([0, 0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7])
_AFFIX_OFFSETS = COMMON_WORDS + SHAPES + AFFIX_BUCKETS * np.arange(3)[:, None]
_WORD_REACH = WORD_LENGTHS[:, None] - 1
_PAST_THE_END = np.full(WORD_LENGTHS[-1], -1)


class Features(NamedTuple):
    """A row for each unit."""

    # Lexicon rows of the unit, and of the longest words of syllables that start and
    # end here.
    rows: NDArray[np.int32]
    # The common word, the shape and three affixes.
    traits: NDArray[np.int32]
    # Word classes of the words of syllables that start, end and pass here.
    flags: NDArray[np.uint8]


def describe(units: Units, lexicon: Lexicon) -> Features:
    syllables = (units.kinds == SYLLABLE).nonzero()[0]
    spaced = np.ones(len(units) + 1, np.int64)  # before each unit, and after the last
    spaced[1:-1] = units.starts[1:] > units.ends[:-1]
    keys = _keys_of_words_and_affixes(units, syllables, spaced)
    word_rows = lexicon.entries_of(keys[0]) >> 8

    rows = np.zeros((len(units), 3), np.int32)
    rows[:, 0] = word_rows
    traits = np.empty((len(units), TRAITS_OF_A_UNIT), np.int32)
    traits[:, 0] = np.where(word_rows < COMMON_WORDS, word_rows, 0)
    traits[:, 1] = COMMON_WORDS + _shapes(units, spaced)
    traits.T[2:] = (keys[1:] & (AFFIX_BUCKETS - 1)) + _AFFIX_OFFSETS
    features = Features(rows, traits, np.zeros((len(units), FLAG_BYTES), np.uint8))
    if len(syllables):
        _add_words_of_syllables(features, units, syllables, lexicon)
    return features


def _shapes(units: Units, spaced: Indices) -> Indices:
    lengths = units.ends - units.starts
    capitals = units.capitals(units.starts, units.ends)
    case = np.where(capitals, _MIXED, _LOWER)
    case[capitals == lengths] = _UPPER
    case[(capitals == 1) & units.start_with_capital()] = _TITLE
    length = _LENGTH_BUCKETS.take(lengths, mode="clip")
    form = (units.kinds * 4 + case) * 8 + length
    shapes: Indices = form * 4 + spaced[:-1] * 2 + spaced[1:]
    return shapes


def _keys_of_words_and_affixes(
    units: Units, syllables: Indices, spaced: Indices
) -> NDArray[np.uint32]:
    """Four rows: each unit whole, its first three, last three and last two letters.

    A syllable has its pairs with each neighbour that it touches in place of the threes.
    """
    starts, ends = units.starts, units.ends
    firsts = np.array(
        [starts, starts, np.maximum(starts, ends - 3), np.maximum(starts, ends - 2)]
    )
    lasts = np.array([ends, np.minimum(ends, starts + 3), ends, ends])
    if len(syllables):
        lasts[1][syllables] = (ends + 1 - spaced[1:])[syllables]
        firsts[2][syllables] = (starts - 1 + spaced[:-1])[syllables]
    return units.keys(firsts, lasts)


def _add_words_of_syllables(
    features: Features, units: Units, syllables: Indices, lexicon: Lexicon
) -> None:
    places = units.starts[syllables]
    padded = np.concatenate([places, _PAST_THE_END])
    last_places = padded.take(np.arange(len(places)) + _WORD_REACH)
    # Each run of syllables without a gap is a possible word, the shortest first.
    columns, unbroken = (last_places - places == _WORD_REACH).nonzero()
    starts = places[unbroken]
    entries = lexicon.entries_of(units.keys(starts, starts + WORD_LENGTHS[columns]))

    known = entries.nonzero()[0]
    entries = entries[known]
    columns = columns[known]
    first = syllables[unbroken[known]]
    last = first + WORD_LENGTHS[columns] - 1
    _add_word_classes(features.flags, entries.astype(np.uint8), columns, first, last)

    # Of several assignments to one cell the last holds, so the longest word wins.
    word_rows = entries >> 8
    with_row = word_rows.nonzero()[0]
    features.rows[first[with_row], 1] = word_rows[with_row]
    features.rows[last[with_row], 2] = word_rows[with_row]


def _add_word_classes(
    flags: NDArray[np.uint8],
    classes: NDArray[np.uint8],
    columns: Indices,
    first: Indices,
    last: Indices,
) -> None:
    flags[first, columns] = classes
    flags[last, len(WORD_LENGTHS) + columns] = classes
    steps, words = (first + _WORD_REACH < last).nonzero()
    np.bitwise_or.at(flags[:, -1], first[words] + steps + 1, classes[words])
