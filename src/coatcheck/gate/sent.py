"""What the model could read in the masked request."""

from collections import deque
from collections.abc import Container

from coatcheck.gate.tokens import TOKEN
from coatcheck.text import MAX_CHARACTERS, fold, lowered

_SEPARATORS = str.maketrans("", "", " -.()\n\r\t")


def _squeezed(text: str) -> str:
    return lowered(fold(text).text).translate(_SEPARATORS)


class Sent:
    """A value counts as sent in any case and spacing, since models reformat numbers."""

    def __init__(self, issued: Container[str]) -> None:
        self._issued = issued
        self._fresh: deque[str] = deque()
        self._squeezed: deque[str] = deque()
        self._size = 0

    def add(self, text: str) -> None:
        self._fresh.append(text)
        self._size += len(text)
        while (
            self._size > MAX_CHARACTERS and len(self._fresh) + len(self._squeezed) > 1
        ):
            self._size -= len((self._squeezed or self._fresh).popleft())

    def holds(self, value: str) -> bool:
        while self._fresh:
            text = self._fresh.popleft()
            self._squeezed.append(
                _squeezed(
                    TOKEN.sub(
                        lambda token: "|" if token[0] in self._issued else token[0],
                        text,
                    )
                )
            )
            self._size += len(self._squeezed[-1]) - len(text)
        wanted = _squeezed(value)
        return any(wanted in text for text in self._squeezed)
