"""What the model could read in the masked request."""

import threading
from collections import deque
from itertools import islice

from coatcheck.gate.mapping import Mapping
from coatcheck.gate.request.segments import MODEL_ROLE
from coatcheck.store import Door
from coatcheck.text import MAX_CHARACTERS, folded, lowered

_SEPARATORS = (" ", "-", ".", "(", ")", "\n", "\r", "\t")
_QUESTIONS = 2
_END = 300


class VisibleText:
    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._lock = threading.Lock()
        self._texts: deque[str] = deque()
        self._squeezed: deque[str] = deque()  # of the first texts, made when needed
        self._roles: deque[str | None] = deque()  # one for each text
        self._questions: deque[str] = deque(maxlen=_QUESTIONS)
        self._size = 0

    def add(self, masked: str, role: str | None, door: Door) -> None:
        with self._lock:
            if role == "user" and door == "input":
                self._questions.append(masked)
            while self._size > MAX_CHARACTERS:
                self._roles.popleft()
                self._size -= len(self._texts.popleft())
                if self._squeezed:
                    self._squeezed.popleft()
            self._texts.append(masked)
            self._roles.append(role)
            self._size += len(masked)

    def question(self) -> str:
        """The two ends of each of the user's latest texts, where people say what they
        want."""
        with self._lock:
            return "\n".join(map(_ends_of, self._questions))

    def came_from_model(self, token: str) -> bool:
        """Did it first stand in an earlier answer?"""
        with self._lock:
            for text, role in zip(self._texts, self._roles, strict=True):
                if token in text:
                    return role == MODEL_ROLE
        return False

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


def _ends_of(text: str) -> str:
    if len(text) <= 2 * _END:
        return text
    return f"{text[:_END]}\n{text[-_END:]}"


def _squeezed(text: str) -> str:
    text = lowered(folded(text))
    for separator in _SEPARATORS:
        text = text.replace(separator, "")
    return text
