"""Cuts text into the units that the tagger labels, with no Python loop over the text.

A unit is a word, a run of digits, one Hangul or CJK syllable, or a run of one repeated sign.
Korean goes by syllable because particles and missing spaces hide where its words end.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

MAX_CHARACTERS = 1 << 15
SPACE, NEWLINE, LETTER, DIGIT, SYLLABLE, SIGN = range(6)

_BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xC2B2AE3D27D4EB4F)
_POWERS = np.full(MAX_CHARACTERS, _BASE, np.uint64).cumprod()
_INVERSE_POWERS = np.full(MAX_CHARACTERS, pow(_BASE, -1, 1 << 64), np.uint64).cumprod()


def _kinds_by_code() -> NDArray[np.uint8]:
    kinds = np.full(0x10000, SIGN, np.uint8)
    kinds[[code for code in range(0x2000) if chr(code).isalpha()]] = LETTER
    kinds[0x300:0x370] = LETTER  # combining accents
    kinds[0x30:0x3A] = DIGIT
    for first, last in (
        (0x1100, 0x11FF),
        (0x3041, 0x30FF),
        (0x4E00, 0x9FFF),
        (0xAC00, 0xD7A3),
    ):
        kinds[first : last + 1] = SYLLABLE
    kinds[[0x0D, 0x20]] = SPACE
    kinds[0x0A] = NEWLINE
    return kinds


_KINDS = _kinds_by_code()


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@dataclass(frozen=True, slots=True)
class Units:
    starts: Indices
    ends: Indices
    kinds: NDArray[np.uint8]
    _upper_before: Indices
    _hash_before: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.starts)

    def keys(self, starts: Indices, ends: Indices) -> NDArray[np.uint32]:
        """A 32-bit hash of each lower-cased stretch, the same wherever it stands."""
        hashes: NDArray[np.uint64] = (
            self._hash_before[ends] - self._hash_before[starts]
        ) * _INVERSE_POWERS[starts]
        return ((hashes * _MIXER) >> np.uint64(32)).astype(np.uint32)

    def capitals(self, starts: Indices, ends: Indices) -> Indices:
        return self._upper_before[ends] - self._upper_before[starts]


def cut(text: str) -> Units:
    """The text holds at least one character and at most MAX_CHARACTERS."""
    codes = _codes(text)
    lower = _codes(
        text.replace("İ", "I").lower()
    )  # the one letter that grows when lower-cased
    kinds = _KINDS.take(codes, mode="clip")

    edge = np.ones(len(codes) + 1, np.bool_)
    later = kinds[1:]
    edge[1:-1] = (
        (later != kinds[:-1])
        | (later == SYLLABLE)
        | ((later == SIGN) & (codes[1:] != codes[:-1]))
    )
    edges = edge.nonzero()[0]
    starts, ends = edges[:-1], edges[1:]
    solid = kinds[starts] != SPACE
    starts, ends = starts[solid], ends[solid]

    upper_before = np.zeros(len(codes) + 1, np.int64)
    (codes != lower).cumsum(out=upper_before[1:])
    hash_before = np.zeros(len(codes) + 1, np.uint64)
    (lower * _POWERS[: len(codes)]).cumsum(out=hash_before[1:])
    return Units(starts, ends, kinds[starts], upper_before, hash_before)


def key_of(word: str) -> int:
    """What `Units.keys` gives for this word; the lexicon is built with it."""
    total = 0
    for character in reversed(word.lower()):
        total = (total * _BASE + ord(character)) % (1 << 64)
    return (total * int(_MIXER) % (1 << 64)) >> 32
