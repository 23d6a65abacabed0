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
    """Labelled by `spans`, or by strings to `hide` and to `keep`."""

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
        if any(
            not 0 <= span.start < span.end <= len(self.text)
            for span in self.spans or ()
        ):
            raise ValueError("a span lies outside the text")
        if any(value not in self.text for value in self.hide + self.keep):
            raise ValueError("a string in `hide` or `keep` is not in the text")
        return self


class Miss(NamedTuple):
    example: Example
    kind: Literal["leaked", "lost"]
    label: str
    value: str


@dataclass
class Score:
    """`labels` are the kinds that the examples label. Findings of other kinds are neither right nor wrong."""

    labels: Collection[str]
    values: Counter[str] = field(default_factory=Counter)
    hidden: Counter[str] = field(default_factory=Counter)
    keeps: int = 0
    kept: int = 0
    flagged: int = 0
    flagged_rightly: int = 0
    misses: list[Miss] = field(default_factory=list)

    def add(self, example: Example, found: list[Span]) -> None:
        text = example.text
        covered = _letters(text, ((span.start, span.end) for span in found))
        for label, value, letters in self._values_of(example):
            self.values[label] += 1
            self.hidden[label] += letters <= covered
            if not letters <= covered:
                self.misses.append(Miss(example, "leaked", label, value))
        for value in example.keep:
            is_kept = any(
                covered.isdisjoint(_letters(text, [span]))
                for span in _occurrences(text, value)
            )
            self.keeps, self.kept = self.keeps + 1, self.kept + is_kept
            if not is_kept:
                self.misses.append(Miss(example, "lost", "", value))
        if example.spans is not None:
            self._add_precision(
                example, [span for span in found if span.label in self.labels]
            )

    def share_hidden(self, label: str | None = None) -> float | None:
        return (
            _share(self.hidden[label], self.values[label])
            if label
            else _share(self.hidden.total(), self.values.total())
        )

    @property
    def precision(self) -> float | None:
        return _share(self.flagged_rightly, self.flagged)

    @property
    def share_kept(self) -> float | None:
        return _share(self.kept, self.keeps)

    def _values_of(self, example: Example) -> Iterator[tuple[str, str, set[int]]]:
        text = example.text
        for value in example.hide:
            yield "", value, _letters(text, _occurrences(text, value))
        for span in example.spans or ():
            titles = _TITLES.match(text, span.start, span.end)
            letters = _letters(
                text, [(titles.end() if titles else span.start, span.end)]
            )
            if (
                span.label in self.labels and len(letters) > 1
            ):  # a lone initial identifies nobody
                yield span.label, text[span.start : span.end], letters

    def _add_precision(self, example: Example, judged: list[Span]) -> None:
        labelled = _letters(
            example.text, ((span.start, span.end) for span in example.spans or ())
        )
        flagged = _letters(example.text, ((span.start, span.end) for span in judged))
        self.flagged += len(flagged)
        self.flagged_rightly += len(flagged & labelled)
        for span in judged:
            if not _letters(example.text, [(span.start, span.end)]) <= labelled:
                self.misses.append(
                    Miss(
                        example, "lost", span.label, example.text[span.start : span.end]
                    )
                )


def _letters(text: str, spans: Iterable[tuple[int, int]]) -> set[int]:
    return {
        index
        for start, end in spans
        for index in range(start, end)
        if text[index].isalnum()
    }


def _occurrences(text: str, value: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(re.escape(value), text)]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
