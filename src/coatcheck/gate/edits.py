"""Changes to a text. Masking, checking and restoring all describe theirs this way."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coatcheck.detect import Finding
from coatcheck.gate.tokens import HIDDEN
from coatcheck.text import escape


class Edit(NamedTuple):
    start: int
    end: int
    new: str


def applied(text: str, edits: Iterable[Edit], offset: int = 0) -> str:
    """The edits are in order. `offset` is where `text` starts in their coordinates."""
    parts = []
    at = 0
    for start, end, new in edits:
        parts += [text[at : start - offset], new]
        at = end - offset
    parts.append(text[at:])
    return "".join(parts)


def moved(position: int, edits: Iterable[Edit]) -> int:
    """Where a position lies after the edits."""
    earlier = (edit for edit in edits if edit.end <= position)
    return position + sum(len(new) - (end - start) for start, end, new in earlier)


class Positions:
    """Takes the stretches of an edited text back to the text before the edits."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._starts = []  # of each edit's new text
        shift = 0
        for start, end, new in edits:
            self._starts.append(start + shift)
            shift += len(new) - (end - start)

    def before_edits(self, start: int, end: int) -> tuple[int, int]:
        """A stretch that cuts into an edit takes in all that the edit replaced."""
        return self._before(start, is_end=False), self._before(end, is_end=True)

    def _before(self, position: int, *, is_end: bool) -> int:
        index = bisect_left(self._starts, position) - 1
        if index < 0:
            return position
        edit = self._edits[index]
        beyond = position - self._starts[index] - len(edit.new)
        if beyond >= 0:
            return edit.end + beyond
        return edit.end if is_end else edit.start


def as_json_string(text: str, depth: int) -> str:
    """The text in quotes, to replace a number inside `depth` JSON strings."""
    return escape(f'"{text}"', depth)


def replacing(findings: Sequence[Finding], replacements: Sequence[str]) -> list[Edit]:
    """A JSON number becomes a string, so that the text stays valid."""
    edits = []
    for finding, new in zip(findings, replacements, strict=True):
        if finding.json_number:
            new = as_json_string(new, finding.json_depth - 1)
        edits.append(Edit(finding.start, finding.end, new))
    return edits


def substituted(
    text: str, findings: Sequence[Finding], replacements: Sequence[str]
) -> str:
    return applied(text, replacing(findings, replacements))


def redacted(text: str, findings: Sequence[Finding]) -> str:
    return substituted(text, findings, [HIDDEN] * len(findings))
