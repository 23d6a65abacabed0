"""Scores findings against labelled examples. Only letters and digits count."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel, model_validator

_TITLES = re.compile(r"(?:(?:Mrs?|Ms|Miss|Dr|Sir|Lord|Judge)\.? )*")


class Span(BaseModel):
    start: int
    end: int
    label: str


class Example(BaseModel):
    """A text that is labelled by `spans`, or by strings to `hide` and to `keep`."""

    text: str
    id: str | int = ""
    lang: str = ""
    spans: list[Span] | None = None
    hide: list[str] = []
    keep: list[str] = []

    @model_validator(mode="after")
    def _labels_fit_the_text(self) -> "Example":
        if not self.model_fields_set & {"spans", "hide", "keep"}:
            raise ValueError("give `spans`, or `hide` and `keep`")
        for span in self.spans or ():
            if not 0 <= span.start < span.end <= len(self.text):
                raise ValueError("a span lies outside the text")
        if any(value not in self.text for value in self.hide + self.keep):
            raise ValueError("a string in `hide` or `keep` is not in the text")
        return self


class Miss(NamedTuple):
    """A value that stayed readable (`leaked`), or was hidden wrongly (`lost`)."""

    example: Example
    kind: Literal["leaked", "lost"]
    label: str
    value: str


@dataclass
class Score:
    """Running totals over examples.

    `labels` are those that the examples use. Other findings are neither right nor
    wrong.
    """

    labels: Collection[str]
    values: Counter[str] = field(default_factory=Counter)
    hidden: Counter[str] = field(default_factory=Counter)
    keeps: int = 0
    kept: int = 0
    flagged: int = 0
    flagged_rightly: int = 0
    misses: list[Miss] = field(default_factory=list)

    def add(self, example: Example, found: list[Span]) -> None:
        """Counts what a detector `found` in one example."""
        covered = _letters_of_spans(example.text, found)
        self._add_hidden(example, covered)
        self._add_kept(example, covered)
        if example.spans is not None:
            judged = [span for span in found if span.label in self.labels]
            self._add_precision(example, judged)

    def share_hidden(self, label: str | None = None) -> float | None:
        """The share of values, of one label or of all, that were covered whole."""
        if label:
            return _share(self.hidden[label], self.values[label])
        return _share(self.hidden.total(), self.values.total())

    @property
    def precision(self) -> float | None:
        """The share of hidden letters and digits that were labelled."""
        return _share(self.flagged_rightly, self.flagged)

    @property
    def share_kept(self) -> float | None:
        """The share of the strings to keep that were left alone."""
        return _share(self.kept, self.keeps)

    def _add_hidden(self, example: Example, covered: set[int]) -> None:
        for label, value, letters in self._values_of(example):
            self.values[label] += 1
            if letters <= covered:
                self.hidden[label] += 1
            else:
                self.misses.append(Miss(example, "leaked", label, value))

    def _add_kept(self, example: Example, covered: set[int]) -> None:
        text = example.text
        for value in example.keep:
            self.keeps += 1
            places = (_letters(text, [span]) for span in _occurrences(text, value))
            if any(map(covered.isdisjoint, places)):
                self.kept += 1
            else:
                self.misses.append(Miss(example, "lost", "", value))

    def _add_precision(self, example: Example, judged: list[Span]) -> None:
        text = example.text
        labelled = _letters_of_spans(text, example.spans or ())
        flagged = _letters_of_spans(text, judged)
        self.flagged += len(flagged)
        self.flagged_rightly += len(flagged & labelled)
        for span in judged:
            if not _letters_of_spans(text, [span]) <= labelled:
                value = text[span.start : span.end]
                self.misses.append(Miss(example, "lost", span.label, value))

    def _values_of(self, example: Example) -> Iterator[tuple[str, str, set[int]]]:
        """The label, the text and the places of the letters of each value to hide."""
        text = example.text
        for value in example.hide:
            yield "", value, _letters(text, _occurrences(text, value))
        for span in example.spans or ():
            letters = _letters(text, [(_past_titles(text, span), span.end)])
            is_lone_initial = len(letters) <= 1  # which identifies nobody
            if span.label in self.labels and not is_lone_initial:
                yield span.label, text[span.start : span.end], letters


def _past_titles(text: str, span: Span) -> int:
    titles = _TITLES.match(text, span.start, span.end)
    assert titles  # the pattern matches the empty string too
    return titles.end()


def _letters_of_spans(text: str, spans: Iterable[Span]) -> set[int]:
    return _letters(text, [(span.start, span.end) for span in spans])


def _letters(text: str, spans: Iterable[tuple[int, int]]) -> set[int]:
    letters: set[int] = set()
    for start, end in spans:
        letters.update(index for index in range(start, end) if text[index].isalnum())
    return letters


def _occurrences(text: str, value: str) -> Iterator[tuple[int, int]]:
    start = text.find(value)
    while start >= 0:
        yield start, start + len(value)
        start = text.find(value, start + max(len(value), 1))


def _share(part: int, whole: int) -> float | None:
    if not whole:
        return None
    return part / whole
