"""Turns tokens back into values, where that is safe."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

from coatcheck.errors import BlockedError
from coatcheck.gate import tokens
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.edits import Edit
from coatcheck.gate.json_reader import JsonReader
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.places import Place
from coatcheck.gate.policy import GUARDED_LABELS
from coatcheck.store import Count, Door
from coatcheck.text import escape
from coatcheck.vault import Entry

_TRUST_REMEDY = "If this tool may have it, add the tool to policy.trusted_tools."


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

    def open(
        self, places: Iterable[Place], door: Door, strings: Container[str] = ()
    ) -> list[tuple[Edit, Entry]]:
        """The edit for each token that may open. Somebody else's value reads as hidden.

        A token that was a JSON number turns into one again, unless its key is in
        `strings`.
        """
        opened = []
        for place in places:
            entry = self._mapping.index.entries.get(place.token)
            if entry is None:  # erased a moment ago
                continue
            if entry.kind == "open" and not self._is_in_composed_link(place):
                self._counts[Count(door, entry.label, "restored")] += 1
                opened.append((_restoring(place, entry, strings), entry))
                continue
            self._counts[Count(door, entry.label, "left closed")] += 1
            if entry.kind == "closed":
                opened.append((Edit(place.start, place.end, tokens.HIDDEN), entry))
        return opened

    def refuse_unsafe_call(
        self, tool: str, arguments: str, places: Iterable[Place], *, trusted: bool
    ) -> None:
        for place in places:
            entry = self._mapping.index.entries[place.token]
            if reason := self._danger(place, entry, trusted):
                raise self._refusal(tool, entry.label, "blocked", reason)
        runs = JsonReader().feed(arguments, final=True)
        if any(self.mangled("".join(run.text for run in runs))):
            reason = "it holds a mangled token. Try again, and copy each token exactly."
            raise self._refusal(tool, "TOKEN", "mangled", reason)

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

    def _danger(self, place: Place, entry: Entry, trusted: bool) -> str | None:
        if entry.kind == "closed":
            return (
                "it holds a token from retrieved text, which never opens. "
                "Call it without that token."
            )
        if entry.label in GUARDED_LABELS and not trusted:
            return f"it holds a {entry.label} token. {_TRUST_REMEDY}"
        if self._is_in_composed_link(place):
            cause = "it holds a token inside a URL that the model composed."
            return f"{cause} {_TRUST_REMEDY}"
        return None

    def _refusal(self, tool: str, label: str, action: str, reason: str) -> BlockedError:
        self._counts[Count("arguments", label, action)] += 1
        return BlockedError(f"The call to the tool {tool[:80]!r} was stopped: {reason}")

    def _is_in_composed_link(self, place: Place) -> bool:
        return place.link is not None and place.link not in self._mapping.index.links


def _restoring(place: Place, entry: Entry, strings: Container[str]) -> Edit:
    whole = place.json_value
    if entry.is_number and whole and whole.key not in strings:
        return Edit(whole.start, whole.end, entry.value)
    particle = escape(place.particle, place.json_depth)
    return Edit(place.start, place.end, entry.written(place.json_depth) + particle)
