"""A bounded memory of what was found where: offsets under keyed hashes, and no text."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from cachetools import LRUCache

from coatcheck.detect import Analysis, Finding
from coatcheck.store import Key
from coatcheck.text import json_leaves, trace

_T = TypeVar("_T")
_CAPACITY = 200_000  # findings and texts together, some 200 bytes each


def _weight(value: Any) -> int:
    return 1 + (
        len(value.findings) + len(value.maybe_names)
        if isinstance(value, Analysis)
        else len(value)
    )


class Memory:
    def __init__(self) -> None:
        self.key = Key.generate()
        self._lock = threading.Lock()
        self._scans: LRUCache[bytes, Any] = LRUCache(_CAPACITY, _weight)
        # Apart from the scans, which can be made again: a flood of them must not push these out.
        self._restored: LRUCache[bytes, Any] = LRUCache(_CAPACITY, _weight)

    def recall(self, key: bytes, compute: Callable[[], _T]) -> _T:
        with self._lock:
            value: _T | None = self._scans.get(key)
        if value is None:
            self._keep(self._scans, key, value := compute())
        return value

    def note_restored(self, caller: str, text: str, findings: list[Finding]) -> None:
        """Where values were put into a text, so that they are found again if it ever comes back."""
        lead = len(text) - len(text.lstrip())
        if findings:
            shifted = [
                finding.at(max(finding.start - lead, 0), finding.end - lead)
                for finding in findings
            ]
            self._keep(self._restored, self.key.digest(caller, text.strip()), shifted)

    def restored_in(self, caller: str, text: str) -> list[Finding]:
        """JSON is looked up string by string too, since clients write it anew."""
        found = self._restored_in_prose(caller, text)
        for leaf in () if found or not self._restored else json_leaves(text) or ():
            for each in self._restored_in_prose(caller, leaf.text):
                span = trace(each.start, each.end, leaf.origin)
                found.append(
                    Finding(
                        *span,
                        each.label,
                        each.score,
                        each.reason,
                        leaf.depth,
                        leaf.scalar.kind == "number",
                    )
                )
        return found

    def _restored_in_prose(self, caller: str, text: str) -> list[Finding]:
        with self._lock:
            found = self._restored.get(self.key.digest(caller, text.strip()), ())
        lead = len(text) - len(text.lstrip())
        return [
            finding.at(finding.start + lead, min(finding.end + lead, len(text)))
            for finding in found
        ]

    def _keep(self, cache: LRUCache[bytes, Any], key: bytes, value: Any) -> None:
        if _weight(value) <= _CAPACITY // 4:
            with self._lock:
                cache[key] = value
