"""Which token stands for which value in one scope."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ahocorasick_rs import AhoCorasick

from coatcheck.detect import DENIED
from coatcheck.gate.tokens import TOKEN, token_from
from coatcheck.settings import TokenStyle
from coatcheck.store import Key
from coatcheck.text import normalised
from coatcheck.vault import Entry


class Ledger:
    """A request scope's ledger: in memory, with tokens that are keyed hashes."""

    def __init__(self, key: Key, caller: str, style: TokenStyle) -> None:
        self.entries: dict[str, Entry] = {}
        self.links: set[str] = set()
        self.subjects: set[str] = set()
        self.on_entry: Callable[[Entry], None] = lambda _: None
        self._key, self._caller, self._style = key, caller, style
        self._by_spelling: dict[tuple[str, str, int, bool], str] = {}
        self._by_value: dict[str, str] = {}
        self._attributed: set[str] = set()
        self._owned: set[str] = set()
        self._owned_later: list[str] = []

    def refresh(self) -> None:
        """Learns what other processes have added."""

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Entries added inside are safely stored when the block ends."""
        yield

    def apply(self, change: Callable[[], None]) -> None:
        """As in `writing`, for a change that seldom adds anything. It may be run twice."""
        change()

    def token_of(self, value: str) -> str | None:
        return self._by_value.get(value)

    def token_for(self, entry: Entry, transcript: bytes, *, exact: bool) -> str:
        """Unless `exact`, the ways in which JSON can write one value share a token."""
        token = (
            self._by_spelling.get(_spelling(entry))
            if exact
            else self._by_value.get(entry.value)
        )
        attempt = 0
        while token is None:
            candidate = token_from(
                self._digest(entry, transcript, attempt), self._style, entry.label
            )
            if candidate not in self.entries:
                self._add(token := candidate, entry)
            attempt += 1
        return token

    def closed_token_for(self, label: str, value: str) -> str:
        token = token_from(
            self._key.digest("retrieved", self._caller, normalised(value)),
            self._style,
            label,
        )
        if token not in self.entries:
            self._add(token, Entry("closed", label, value))
        return token

    def allow_link(self, link: str) -> None:
        if link not in self.links:
            self._add("", Entry("link", "", link))

    def hide(self, value: str) -> None:
        if not any(
            entry.label == DENIED and entry.value == value
            for entry in self.entries.values()
        ):
            entry = Entry("open", DENIED, value)
            self._add(
                token_from(self._digest(entry, b"by hand", 0), self._style, DENIED),
                entry,
            )

    def attribute(self, label: str, value: str) -> None:
        if value not in self._attributed:
            self._add("", Entry("own", label, value))

    def attribute_values_in(self, text: str) -> None:
        """A line with another person's name and address introduces that person: its values are not the subject's."""
        held = [
            (form, each)
            for token, each in self.entries.items()
            for form in (token, each.value)
            if form
        ]
        search = AhoCorasick([form for form, _ in held])
        theirs = {normalised(value) for value in (*self.subjects, *self._attributed)}
        for line in text.splitlines():
            matches = (
                held[match[0]][1]
                for match in search.find_matches_as_indexes(line, overlapping=True)
            )
            found = [each for each in matches if each.kind == "open"]
            if not {"PERSON", "EMAIL"} <= {
                each.label for each in found if normalised(each.value) not in theirs
            }:
                for each in (each for each in found if each.label != "PERSON"):
                    self.attribute(each.label, each.value)

    def adopt(self, other: "Ledger") -> None:
        """The other's tokens open here too."""
        other.refresh()
        with self.writing():
            for token, entry in other.entries.items():
                if token not in self.entries:
                    self._add(token, entry)
            for link in other.links:
                self.allow_link(link)

    def clear(self) -> None:
        for held in (
            self.entries,
            self.links,
            self.subjects,
            self._by_spelling,
            self._by_value,
            self._owned,
            self._owned_later,
            self._attributed,
        ):
            held.clear()

    def owns(self, value: str) -> bool:
        """Did this value, in any spelling, come from the scope's own side?"""
        self._owned.update(map(normalised, self._owned_later))
        self._owned_later.clear()
        return normalised(value) in self._owned

    def own_tokens_in(self, text: str) -> list[tuple[int, int]]:
        if not (self.entries and ("{" in text or "<" in text)):
            return []
        return [
            match.span() for match in TOKEN.finditer(text) if match[0] in self.entries
        ]

    def _digest(self, entry: Entry, transcript: bytes, attempt: int) -> bytes:
        return self._key.digest(
            b"token %d" % attempt + transcript, self._caller, entry.value
        )

    def _add(self, token: str, entry: Entry) -> None:
        self._remember(token, entry)

    def _remember(self, token: str, entry: Entry) -> None:
        if entry.kind == "link":
            self.links.add(entry.value)
        elif entry.kind == "subject":
            self.subjects.add(entry.value)
        elif entry.kind == "own":
            self._attributed.add(entry.value)
        else:
            self.entries[token] = entry
            self.on_entry(entry)
        if entry.kind == "open":
            self._by_spelling.setdefault(_spelling(entry), token)
            self._by_value.setdefault(entry.value, token)
            self._owned_later.append(entry.value)


def _spelling(entry: Entry) -> tuple[str, str, int, bool]:
    return entry.value, entry.spelling, entry.spelling_depth, entry.is_number
