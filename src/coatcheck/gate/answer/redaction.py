"""Puts the mark of redaction into an answer, and keeps it valid if it is JSON."""

import re
from collections.abc import Iterator, Sequence

from coatcheck.detect import Finding, touches
from coatcheck.gate.edits import Edit, as_json_string
from coatcheck.gate.json_reader import Run
from coatcheck.gate.tokens import HIDDEN

_NUMBERS = re.compile(r"[\w.+\-]+(?:\s+[\w.+\-]+)*")


class Redactor:
    """For one answer. It numbers the marks in JSON keys, which must differ."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}  # by the text that a key has lost

    def edits(
        self, values: Sequence[Finding], text: str, start: int, runs: Sequence[Run]
    ) -> list[Edit]:
        """Those that remove the values from a text at `start`, which has these runs."""
        edits = []
        free_from = start
        for value in values:
            for edit in _redactions(max(value.start, free_from), value.end, runs):
                if edit.end > free_from:
                    edits.append(edit._replace(start=max(edit.start, free_from)))
                    free_from = edit.end
        in_keys = [run for run in runs if run.is_in_key and run.kind == "text"]
        keys = [(run.start, run.end) for run in in_keys]
        for index, edit in enumerate(edits):
            if touches(keys, edit.start, edit.end):
                lost = text[edit.start - start : edit.end - start]
                edits[index] = self._numbered(edit, lost)
        return edits

    def _numbered(self, edit: Edit, lost: str) -> Edit:
        number = self._numbers.setdefault(lost, len(self._numbers) + 1)
        return edit if number == 1 else edit._replace(new=f"{edit.new} {number}")


def _redactions(start: int, end: int, runs: Sequence[Run]) -> list[Edit]:
    """The edits that remove a stretch, given the runs of the text around it."""
    touched = [run for run in runs if run.start < end and run.end > start]
    if not touched or any(run.kind == "text" and not run.depth for run in touched):
        return [Edit(start, end, HIDDEN)]
    edits: list[Edit] = []
    for group in _groups(touched):
        if group[0].kind == "syntax":
            edits += _in_numbers(start, end, group[0])
        elif group[0].kind == "text":
            edits += _in_string(start, end, group)
    return edits


def _groups(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """The runs of one string's content together, and every other run alone."""
    group = [runs[0]]
    for run in runs[1:]:
        if not run.kind == group[0].kind == "text":
            yield group
            group = []
        group.append(run)
    yield group


def _in_string(start: int, end: int, content: Sequence[Run]) -> Iterator[Edit]:
    """An escape goes whole or not at all."""
    first, last = content[0], content[-1]
    if any(character.isalnum() for run in content for character in run.text):
        yield Edit(
            max(start, first.start) if first.is_verbatim else first.start,
            min(end, last.end) if last.is_verbatim else last.end,
            HIDDEN,
        )


def _in_numbers(start: int, end: int, syntax: Run) -> Iterator[Edit]:
    """A number goes whole, and becomes a string."""
    for number in _NUMBERS.finditer(syntax.text):
        first, last = syntax.start + number.start(), syntax.start + number.end()
        if not syntax.is_verbatim:
            first, last = syntax.start, syntax.end
        if first < end and last > start:
            yield Edit(first, last, as_json_string(HIDDEN, syntax.depth))
