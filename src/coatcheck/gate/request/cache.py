"""What was found in which text: offsets under keyed hashes, and no text."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

from coatcheck.detect import Reading, read
from coatcheck.gate.request.segments import Segment
from coatcheck.store import Key

_T = TypeVar("_T")
_CAPACITY = 200_000  # in findings, of some 200 bytes each


class ScanCache:
    """Bounded, and shared by a gate's scopes, so a history is scanned only once."""

    def __init__(self) -> None:
        self.key = Key.generate()
        self._lock = threading.Lock()
        self._results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(
            _CAPACITY, getsizeof=lambda result: result[1]
        )

    def get(self, key: Hashable) -> Any:
        with self._lock:
            result = self._results.get(key)
        return result and result[0]

    def put(self, key: Hashable, result: object, size: int) -> None:
        if size < _CAPACITY // 4:
            with self._lock:
                self._results[key] = result, size + 1

    def recall(
        self, key: Hashable, compute: Callable[[], _T], size: Callable[[_T], int]
    ) -> _T:
        result: _T | None = self.get(key)
        if result is None:
            result = compute()
            self.put(key, result, size(result))
        return result


class Source:
    """A segment with its key in the cache. It is read only on a cache miss."""

    def __init__(self, segment: Segment, from_model: bool, cache: ScanCache) -> None:
        self.segment = segment
        self.text = segment.text
        self.from_model = from_model
        spared = segment.model_name + "?" * segment.is_choice
        self.key = cache.key.digest(segment.text, (segment.delimiter or "") + spared)
        self._reading: Reading | None = None

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            self._reading = read(self.text, self.segment.delimiter)
        return self._reading

    def free_reading(self) -> None:
        self._reading = None
