"""Which token stands for which value in one scope."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

from coatcheck.detect import DENIED, KnownValues
from coatcheck.gate import tokens
from coatcheck.gate.edits import Edit, applied
from coatcheck.gate.index import EntryIndex, spelling_of
from coatcheck.settings import TokenStyle
from coatcheck.store import Key
from coatcheck.text import normalised
from coatcheck.vault import Entry

_T = TypeVar("_T")


class TokenMaker:
    """A request scope's tokens: keyed hashes, so every worker makes the same."""

    def __init__(self, key: Key, caller: str, style: TokenStyle) -> None:
        self._key = key
        self._caller = caller
        self._style = style

    def lasting(self, label: str, value: str) -> str:
        """The caller's token for somebody else's value, the same in every scope."""
        digest = self._key.digest("retrieved", self._caller, normalised(value))
        return tokens.make(digest, self._style, label)

    def own(self, entry: Entry, transcript: bytes, attempt: int) -> str:
        seed = b"token %d" % attempt + transcript
        digest = self._key.digest(seed, self._caller, entry.value)
        return tokens.make(digest, self._style, entry.label)


class RandomTokenMaker(TokenMaker):
    """A vault scope's tokens, which workers agree on through the database."""

    def own(self, entry: Entry, transcript: bytes, attempt: int) -> str:
        return tokens.make(os.urandom(32), self._style, entry.label)


class Change:
    """Entries to add to a scope. Its lookups see both the scope and what is added."""

    def __init__(
        self, scope: EntryIndex, pending: EntryIndex, maker: TokenMaker
    ) -> None:
        self.added: list[tuple[str, Entry]] = []
        self._scope = scope
        self._pending = pending
        self._maker = maker

    def __contains__(self, token: object) -> bool:
        return token in self._scope.entries or token in self._pending.entries

    def token_of(self, value: str) -> str | None:
        """The first token of a value, however it was spelt."""
        token = self._scope.token_by_value.get(value)
        return token or self._pending.token_by_value.get(value)

    def owns(self, value: str) -> bool:
        return self._scope.owns(value) or self._pending.owns(value)

    def issue(self, entry: Entry, transcript: bytes) -> str:
        """The token of this very spelling of a value."""
        spelling = spelling_of(entry)
        token = self._scope.token_by_spelling.get(spelling)
        token = token or self._pending.token_by_spelling.get(spelling)
        return token or self._issue_new(entry, transcript)

    def issue_closed(self, label: str, value: str) -> str:
        token = self._maker.lasting(label, value)
        self.adopt([(token, Entry("closed", label, value))])
        return token

    def hide(self, value: str) -> None:
        if value not in self._scope.hidden_by_hand:
            self._issue_new(Entry("open", DENIED, value), b"by hand")

    def allow_link(self, link: str) -> None:
        if link not in self._scope.links and link not in self._pending.links:
            self._add("", Entry("link", "", link))

    def add_subject(self, subject: str) -> None:
        if subject not in self._scope.subjects:
            self._add("", Entry("subject", "", subject))

    def attribute(self, label: str, value: str) -> None:
        if (
            value not in self._scope.attributed
            and value not in self._pending.attributed
        ):
            self._add("", Entry("own", label, value))

    def adopt(self, entries: Iterable[tuple[str, Entry]]) -> None:
        """Takes over tokens that were made elsewhere."""
        for token, entry in entries:
            if token not in self:
                self._add(token, entry)

    def _issue_new(self, entry: Entry, transcript: bytes) -> str:
        attempt = 0
        while (token := self._maker.own(entry, transcript, attempt)) in self:
            attempt += 1
        self._add(token, entry)
        return token

    def _add(self, token: str, entry: Entry) -> None:
        self._pending.add(token, entry)
        self.added.append((token, entry))


class Mapping:
    """A request scope's mapping, which lives in memory."""

    def __init__(self, maker: TokenMaker, subject: str | None = None) -> None:
        self.index = EntryIndex()
        self.subject = subject
        self.bare: dict[str, str] = {}  # tokens that the model saw without brackets
        self._maker = maker

    @property
    def subjects(self) -> frozenset[str]:
        return self.index.subjects | ({self.subject} if self.subject else set())

    def refresh(self) -> None:
        """Learns what other processes have added."""

    def change(self, plan: Callable[[Change], _T]) -> _T:
        """Runs `plan`, and keeps what it adds. It may be run twice."""
        return plan(Change(self.index, self.index, self._maker))

    def known_values(self, found: KnownValues) -> KnownValues:
        """The scope's values, of which those already `found` may be left out."""
        return self.index.known_values(besides=found)

    def tokens_in(self, text: str) -> list[tokens.Occurrence]:
        """Where this scope's tokens stand. Any other token is ordinary text."""
        if not self.index.entries:
            return []
        return tokens.find_issued(text, self.index.entries, self.bare)

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self.tokens_in(text)]

    def without_tokens(self, text: str, filler: str) -> str:
        """The text with `filler` for each character of this scope's tokens."""
        found = self.tokens_in(text)
        if not found:
            return text
        return applied(
            text, (Edit(start, end, filler * (end - start)) for start, end, _ in found)
        )

    def absorb(self, other: "Mapping") -> None:
        """The other's tokens open here too."""
        other.refresh()
        entries = other.index.entries.copy()
        links = other.index.links.copy()

        def plan(change: Change) -> None:
            change.adopt(entries.items())
            for link in links:
                change.allow_link(link)

        self.change(plan)
