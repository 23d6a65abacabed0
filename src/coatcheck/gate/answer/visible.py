"""What the model could read in the masked request."""

import threading
from collections import deque
from itertools import islice

from coatcheck.gate.mapping import Mapping
from coatcheck.text import MAX_CHARACTERS, folded, lowered

_SEPARATORS = (" ", "-", ".", "(", ")", "\n", "\r", "\t")


class VisibleText:
    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._lock = threading.Lock()
        self._texts: deque[str] = deque()
        self._squeezed: deque[str] = deque()  # of the first texts, made when needed
        self._size = 0

    def add(self, masked: str) -> None:
        with self._lock:
            while self._size > MAX_CHARACTERS:
                self._size -= len(self._texts.popleft())
                if self._squeezed:
                    self._squeezed.popleft()
            self._texts.append(masked)
            self._size += len(masked)

    def has_words(self, words: str) -> bool:
        """Did these very characters stand there?"""
        with self._lock:
            return any(words in text for text in self._texts)

    def has_value(self, value: str) -> bool:
        """In any case and spacing, since models reformat numbers."""
        wanted = _squeezed(value)
        with self._lock:
            for masked in islice(self._texts, len(self._squeezed), None):
                readable = self._mapping.without_tokens(masked, "|")
                self._squeezed.append(_squeezed(readable))
            return any(wanted in text for text in self._squeezed)


def _squeezed(text: str) -> str:
    text = lowered(folded(text))
    for separator in _SEPARATORS:
        text = text.replace(separator, "")
    return text
