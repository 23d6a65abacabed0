"""Where a scope's values came from, as far as this object has seen.

It keeps only masked text, and only in memory.
"""

import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from propcache import cached_property

from coatcheck.gate import tokens
from coatcheck.gate.calls.dates import order_in
from coatcheck.gate.calls.directions import directs_to, own_words, pattern_of_name
from coatcheck.gate.json_reader import JsonReader
from coatcheck.gate.request.segments import MODEL_ROLE, MaskedSegment, Message
from coatcheck.text import MAX_CHARACTERS
from coatcheck.vault import Entry

_LATEST_CALLS = 16
_OVERHEAD = 200  # what keeping any text costs, in characters
_MOST_LINES = 50  # of one token in one text
_REACH = 2000  # characters on each side of a token that count as its line


class Line(NamedTuple):
    before: str
    token: str
    after: str

    @property
    def text(self) -> str:
        return "".join(self)


class Origin:
    """One masked text that the model did not write."""

    def __init__(
        self, masked: MaskedSegment, role: str | None, calls: Sequence[str] | None
    ) -> None:
        """`calls` are those that a tool's result may answer; None for other text."""
        self.masked = masked.text
        self.tokens = masked.tokens
        self.calls = calls or ()
        self.is_callers = calls is None
        self.is_users = self.is_callers and role == "user"

    @cached_property
    def text(self) -> str:
        """Without JSON's escapes."""
        return decoded(self.masked)

    @cached_property
    def own_words(self) -> str:
        return own_words(self.text)

    @cached_property
    def date_order(self) -> str:
        return order_in(self.masked)

    def lines_with(self, token: str) -> list[Line]:
        return self._lines.get(token, [])

    @cached_property
    def _lines(self) -> dict[str, list[Line]]:
        """A token that was typed into the text has none, or typing would give one."""
        unmet = Counter(self.tokens)
        lines: dict[str, list[Line]] = {token: [] for token in unmet}
        for match in tokens.TOKEN.finditer(self.text):
            token = match[0]
            if token in unmet:
                unmet[token] -= 1
                if len(lines[token]) < _MOST_LINES:
                    lines[token].append(line_at(self.text, *match.span()))
        return {token: found for token, found in lines.items() if unmet[token] >= 0}


class Origins:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._origins: deque[Origin] = deque()
        self._size = 0
        self._calls: deque[str] = deque(maxlen=_LATEST_CALLS)
        self._by_token: dict[str, list[Origin]] | None = None

    def add(self, messages: Sequence[Message], masked: Sequence[MaskedSegment]) -> None:
        """`masked` has a result for each segment of the messages."""
        results = iter(masked)
        was_model = False
        with self._lock:
            for message in messages:
                is_model = message.role == MODEL_ROLE
                if is_model and not was_model:
                    self._calls.clear()
                was_model = is_model
                for segment, result in zip(message.segments, results, strict=False):
                    if is_model:
                        self._calls.append(result.text)
                    elif segment.door == "input" and not segment.retrieved:
                        self._keep(Origin(result, message.role, None))
                    elif result.tokens:
                        self._keep(Origin(result, message.role, tuple(self._calls)))

    def note_call(self, arguments: str) -> None:
        """A call, with its tokens, whose result may come next."""
        with self._lock:
            self._calls.append(arguments)

    def of(self, token: str) -> list[Origin]:
        """The texts in which the token's value stood."""
        with self._lock:
            if self._by_token is None:
                self._by_token = {}
                for origin in self._origins:
                    for each in set(origin.tokens):
                        self._by_token.setdefault(each, []).append(origin)
            return self._by_token.get(token, [])

    def lines_with(self, token: str) -> Iterator[Line]:
        for origin in self.of(token):
            yield from origin.lines_with(token)

    def order_of_date(self, token: str, entry: Entry) -> str:
        """Whether a date of birth has its day or its month first, if its text says."""
        if entry.label != "BIRTH_DATE":
            return ""
        return next(filter(None, (each.date_order for each in self.of(token))), "")

    def caller_names(self, name: str, *, user_only: bool = False) -> bool:
        """Did a prompt or a tool's definition hold this host, address or file name?"""
        return any(origin.is_users or not user_only for origin in self._naming(name))

    def caller_directs_to(self, host: str) -> bool:
        """Did a prompt or a tool's definition give this host as one to use?"""
        return any(directs_to(origin.own_words, host) for origin in self._naming(host))

    def _naming(self, name: str) -> Iterator[Origin]:
        with self._lock:
            origins = [each for each in self._origins if each.is_callers]
        return (origin for origin in origins if names(origin.masked, name))

    def _keep(self, origin: Origin) -> None:
        while self._size > MAX_CHARACTERS:
            self._size -= len(self._origins.popleft().masked) + _OVERHEAD
        self._origins.append(origin)
        self._size += len(origin.masked) + _OVERHEAD
        self._by_token = None


def names(text: str, name: str) -> bool:
    """Does the name stand in the text, and not as a part of a longer one?"""
    return name in text and pattern_of_name(name).search(text) is not None


def decoded(text: str) -> str:
    if "\\" not in text:
        return text
    return "".join(run.text for run in JsonReader().feed(text, final=True))


def line_at(text: str, start: int, end: int) -> Line:
    """A backslash at the end of a line continues it."""
    before = text[max(start - _REACH, 0) : start].replace("\\\n", " ")
    after = text[end : end + _REACH].replace("\\\n", " ")
    return Line(before.rpartition("\n")[2], text[start:end], after.partition("\n")[0])
