"""What the model could read in the masked request."""

import threading
from collections import deque

from coatcheck.gate.mapping import Mapping
from coatcheck.text import MAX_CHARACTERS, folded, lowered

_SEPARATORS = (" ", "-", ".", "(", ")", "\n", "\r", "\t")


class VisibleText:
    """Holds a value in any case and spacing, since models reformat numbers."""

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._lock = threading.Lock()
        self._as_masked: deque[str] = deque()  # squeezed only when first asked
        self._squeezed: deque[str] = deque()
        self._size = 0

    def add(self, masked: str) -> None:
        with self._lock:
            self._as_masked.append(masked)
            self._size += len(masked)
            while self._size > MAX_CHARACTERS + len(masked):
                oldest = (self._squeezed or self._as_masked).popleft()
                self._size -= len(oldest)

    def holds(self, value: str) -> bool:
        wanted = _squeezed(value)
        with self._lock:
            while self._as_masked:
                masked = self._as_masked.popleft()
                readable = self._mapping.without_tokens(masked, "|")
                self._squeezed.append(_squeezed(readable))
                self._size += len(self._squeezed[-1]) - len(masked)
            return any(wanted in text for text in self._squeezed)


def _squeezed(text: str) -> str:
    text = lowered(folded(text))
    for separator in _SEPARATORS:
        text = text.replace(separator, "")
    return text
