"""The way back: tokens become values, where that is safe."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from coatcheck.detect import Finding, splits_into_words
from coatcheck.errors import BlockedError
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.links import Place
from coatcheck.gate.policy import GUARDED_LABELS
from coatcheck.gate.tokens import HIDDEN, TOKEN
from coatcheck.store import Count, Door
from coatcheck.text import escape, json_leaves

_TOKEN_LIKE = re.compile(
    rf"{TOKEN.pattern}|(?<![A-Za-z0-9])[A-Za-z0-9]{{7,16}}(?![A-Za-z0-9])"
)
_TELLING = 7  # characters of a token that do not meet by chance


class Restored(NamedTuple):
    text: str
    values: list[Finding]  # where values now stand
    edits: list[
        tuple[int, int]
    ]  # where each token ended, and by how much the text grew there


class Restorer:
    def __init__(self, ledger: Ledger, was_sent: Callable[[str], bool]) -> None:
        self._ledger, self._was_sent = ledger, was_sent
        self._fragments: set[str] = set()
        self._fragments_for = 0

    def restore(
        self,
        text: str,
        places: Iterable[Place],
        door: Door,
        counts: Counter[Count],
        *,
        strings: Container[str] = (),
    ) -> Restored:
        """A token that was a JSON number turns into one again, except under a key in `strings`."""
        parts, values, edits, at, length = [], [], [], 0, 0
        for place in places:
            entry, (start, end) = self._ledger.entries[place.token], place[1:3]
            if entry.kind == "open" and self._in_composed_link(place):
                counts[Count(door, entry.label, "left closed")] += 1
                continue
            counts[
                Count(
                    door,
                    entry.label,
                    "restored" if entry.kind == "open" else "left closed",
                )
            ] += 1
            new = entry.written(place.json_depth) if entry.kind == "open" else HIDDEN
            as_number = (
                entry.is_number
                and place.whole_value_of is not None
                and place.whole_value_of not in strings
            )
            if as_number:
                quote = len(escape('"', place.json_depth - 1))
                start, end = start - quote, end + quote
            parts += [text[at:start], new]
            length += start - at + len(new)
            if entry.kind == "open":
                values.append(
                    Finding(
                        length - len(new),
                        length,
                        entry.label,
                        1.0,
                        "restored earlier",
                        place.json_depth,
                        as_number,
                    )
                )
            edits.append((end, len(new) - (end - start)))
            at = end
        return Restored("".join([*parts, text[at:]]), values, edits)

    def refuse_unsafe_arguments(
        self,
        tool: str,
        text: str,
        places: Iterable[Place],
        counts: Counter[Count],
        *,
        trusted: bool,
    ) -> None:
        def refuse(label: str, action: str, reason: str) -> BlockedError:
            counts[Count("arguments", label, action)] += 1
            return BlockedError(
                f"The call to the tool {tool[:80]!r} was stopped: {reason}"
            )

        for place in places:
            entry = self._ledger.entries[place.token]
            remedy = "If this tool may have it, add the tool to policy.trusted_tools."
            if entry.kind == "closed":
                raise refuse(
                    entry.label,
                    "blocked",
                    "it holds a token from retrieved text, which never opens. Call it without that token.",
                )
            if entry.label in GUARDED_LABELS and not trusted:
                raise refuse(
                    entry.label, "blocked", f"it holds a {entry.label} token. {remedy}"
                )
            if self._in_composed_link(place):
                raise refuse(
                    entry.label,
                    "blocked",
                    f"it holds a token inside a URL that the model composed. {remedy}",
                )
        leaves = json_leaves(text)
        if any(
            self.mangled(
                text if leaves is None else "\n".join(leaf.text for leaf in leaves)
            )
        ):
            raise refuse(
                "TOKEN",
                "mangled",
                "it holds a mangled or unknown token. Try again, and copy each token exactly.",
            )

    def mangled(self, text: str) -> Iterator[str]:
        """Tokens that nobody issued, and issued ones that lost a bracket, a letter or their case."""
        for match in _TOKEN_LIKE.finditer(text):
            found = match[0]
            if found in self._ledger.entries:
                continue
            if found[0] in "{<":
                suspect = (
                    found[0] == "<" or len(found) > 14 or not _reads_as_words(found)
                )
            else:
                suspect = not self._issued_fragments().isdisjoint(
                    _fragments(found.lower())
                )
            if (
                suspect
                and not self._was_sent(found)
                and not (len(found) == 38 and self._is_plain_guid(found))
            ):
                yield found

    def _is_plain_guid(self, found: str) -> bool:
        """Windows writes GUIDs in braces, so only a scope with UUID tokens can doubt one."""
        return not any(len(token) == len(found) for token in self._ledger.entries)

    def _in_composed_link(self, place: Place) -> bool:
        return place.link is not None and place.link not in self._ledger.links

    def _issued_fragments(self) -> set[str]:
        if self._fragments_for != len(self._ledger.entries):
            cores = (
                token[1:-1].rpartition("_")[2].partition("-")[0]
                for token in self._ledger.entries
            )
            self._fragments = {
                fragment for core in cores for fragment in _fragments(core)
            }
            self._fragments_for = len(self._ledger.entries)
        return self._fragments


def _fragments(core: str) -> tuple[str, str]:
    return core[:_TELLING], core[-_TELLING:]


def _reads_as_words(placeholder: str) -> bool:
    """`{customername}` and `{sha256digest}` belong to somebody's template."""
    runs = re.findall("[a-z]+", placeholder)
    return (
        0 < len(runs) <= 2
        and splits_into_words(max(runs, key=len))
        and len(max(runs, key=len)) > 4
    )
