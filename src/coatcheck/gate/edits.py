"""Changes to a text. Masking, checking and restoring all describe theirs this way."""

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
    return "".join([*parts, text[at:]])


def moved(position: int, edits: Iterable[Edit]) -> int:
    """Where a position lies after the edits."""
    earlier = (edit for edit in edits if edit.end <= position)
    return position + sum(len(new) - (end - start) for start, end, new in earlier)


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
