"""Turns tokens back into values, where that is safe."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from coatcheck.gate import links, tokens
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.calls.opening import Opened, as_given
from coatcheck.gate.edits import Edit
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.places import Place
from coatcheck.store import Count
from coatcheck.vault import Entry


class Restorer:
    def __init__(
        self,
        mapping: Mapping,
        visible: VisibleText,
        counts: Counter[Count],
    ) -> None:
        self._mapping = mapping
        self._visible = visible
        self._counts = counts
        self._numbers: dict[str, int] = {}  # of the closed tokens in JSON keys

    def open(
        self,
        places: Iterable[Place],
        write: Callable[[Place, Entry], Opened | None] = as_given,
    ) -> list[Opened]:
        """The edit for each token that may open. Somebody else's value reads as hidden.

        A token stays closed too where `write` finds no way to write its value.
        """
        opened = []
        for place in places:
            entry = self._mapping.index.entries.get(place.token)
            if entry is None:  # erased a moment ago
                continue
            may_open = entry.kind == "open" and not self._would_be_sent(place, entry)
            if may_open and (written := write(place, entry)):
                self._counts[Count("answer", entry.label, "restored")] += 1
                opened.append(written)
                continue
            self._counts[Count("answer", entry.label, "left closed")] += 1
            if entry.kind == "closed":
                hidden = Edit(place.start, place.end, self._mark_for(place))
                opened.append(Opened(hidden, entry))
        return opened

    def mangled(self, text: str) -> Iterator[str]:
        """The words that are nearly a token of this scope."""
        text = self._mapping.without_tokens(text, " ")
        for found in self._mapping.index.issued.near_misses(text):
            if not self._visible.has_value(found):
                yield found

    def invented(self, text: str) -> Iterator[str]:
        """What looks like a token, and is neither the scope's nor from its input."""
        for token in tokens.find(self._mapping.without_tokens(text, " ")):
            if tokens.could_be_made_here(token) and not self._visible.has_value(token):
                yield token

    def spoilt(self, text: str) -> int:
        """How many tokens are invented or mangled. None counts as both."""
        invented = set(self.invented(text))
        if invented:
            text = tokens.replace(text, lambda each: " " if each in invented else each)
        return len(invented) + len(list(self.mangled(text)))

    def _mark_for(self, place: Place) -> str:
        """Keys must differ, from each other and from those that the door redacted."""
        if not place.is_in_key:
            return tokens.HIDDEN
        number = self._numbers.setdefault(place.token, len(self._numbers) + 1)
        return f"{tokens.HIDDEN} #{number}"

    def _would_be_sent(self, place: Place, entry: Entry) -> bool:
        """Is the token in a link that the model composed, to some other host?"""
        if place.link is None or place.link in self._mapping.index.links:
            return False
        return not links.is_host(place.link, place.token, entry)
