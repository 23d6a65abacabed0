"""The words that the tagger knows, by their hashes."""

from bisect import bisect_left
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights")

_BUCKET_SHIFT = 14  # the upper 18 bits of a key name its bucket, which holds about 3
_BUCKETS = 1 << (32 - _BUCKET_SHIFT)


class Lexicon:
    """Sorted hashes of known words. Row 0 stands for an unknown word."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._keys: NDArray[np.uint32] = stored["keys"]
            self._entries: NDArray[np.uint32] = stored["entries"]
        # A binary search waits for memory at each of its steps. Hashes are spread
        # evenly, so one short window of keys can hold any bucket instead.
        lowest_keys = np.arange(_BUCKETS, dtype=np.uint32) << _BUCKET_SHIFT
        bucket_starts = self._keys.searchsorted(lowest_keys)
        self._width = int(np.diff(bucket_starts, append=len(self._keys)).max())
        self._windows = sliding_window_view(self._keys, self._width)
        last_window = len(self._windows) - 1
        self._window_of = bucket_starts.clip(max=last_window).astype(np.int32)

    def entries_of(self, keys: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Each key's entry: its word classes in the lowest byte, its row above."""
        windows = self._window_of.take(keys >> _BUCKET_SHIFT)
        hits = (self._windows[windows] == keys[:, None]).ravel().nonzero()[0]
        known, columns = np.divmod(hits, self._width)
        entries = np.zeros(len(keys), np.uint32)
        entries[known] = self._entries.take(windows.take(known) + columns)
        return entries

    def classes_of(self, key: int) -> int:
        """The word classes of one key, without the cost of an array."""
        keys = self._keys.data
        first = self._window_of.data[key >> _BUCKET_SHIFT]
        place = bisect_left(keys, key, first, first + self._width - 1)
        if keys[place] != key:
            return 0
        return self._entries.data[place] & 0xFF


@cache
def built_in_lexicon() -> Lexicon:
    return Lexicon(WEIGHTS / "lexicon.npz")
