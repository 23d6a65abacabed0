"""What was found in which text: offsets under keyed hashes, and no text."""

import copy
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

from coatcheck.detect import Analysis, Candidates, Detector, Reading, read
from coatcheck.gate.request.segments import Segment
from coatcheck.store import Key

_T = TypeVar("_T")
# Sizes are in findings, of some 200 bytes each.
_MOST_RESULTS = 200_000
_MOST_CANDIDATES = 50_000  # they are needed only when a text meets another policy
_EMPTY_RESULT = 3  # with its key


class _Results:
    """The results in recent use, up to a total size."""

    def __init__(self, capacity: int) -> None:
        self._lock = threading.Lock()
        self._results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(
            capacity, getsizeof=lambda result: result[1]
        )

    def get(self, key: Hashable) -> Any:
        with self._lock:
            result = self._results.get(key)
        return result and result[0]

    def put(self, key: Hashable, result: object, size: int) -> None:
        if size < self._results.maxsize // 4:
            with self._lock:
                self._results[key] = result, size + _EMPTY_RESULT


class ScanCache:
    """Bounded, and shared by a gate's scopes, so a history is scanned only once.

    What `put` and `recall` keep is for one policy. Candidates serve every policy.
    """

    def __init__(self) -> None:
        self.key = Key.generate()
        self._results = _Results(_MOST_RESULTS)
        self._candidates = _Results(_MOST_CANDIDATES)
        self._policy = object()

    def for_another_policy(self, *, same_detection: bool) -> "ScanCache":
        """A view with the same bound, which has none of this policy's results."""
        view = copy.copy(self)
        view._policy = object()
        if not same_detection:
            view._candidates = _Results(_MOST_CANDIDATES)
        return view

    def analysis(self, source: "Source", detector: Detector) -> Analysis:
        return self.recall(
            source.key,
            lambda: detector.select(source.reading, self._found(source, detector)),
            lambda analysis: len(analysis.findings) + len(analysis.maybe_names),
        )

    def get(self, key: Hashable) -> Any:
        return self._results.get((self._policy, key))

    def put(self, key: Hashable, result: object, size: int) -> None:
        self._results.put((self._policy, key), result, size)

    def recall(
        self, key: Hashable, compute: Callable[[], _T], size: Callable[[_T], int]
    ) -> _T:
        result: _T | None = self.get(key)
        if result is None:
            result = compute()
            self.put(key, result, size(result))
        return result

    def _found(self, source: "Source", detector: Detector) -> Candidates:
        found: Candidates | None = self._candidates.get(source.key)
        if found is None:
            found = detector.find(source.reading)
            size = len(found.certain) + len(found.guessed) + len(found.maybe_names)
            self._candidates.put(source.key, found, size)
        return found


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
