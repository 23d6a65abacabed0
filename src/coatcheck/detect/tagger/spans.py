"""From the model's scores to findings, a window at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coatcheck.detect.findings import Finding
from coatcheck.detect.tagger.models import CLASSES, Model, Scores

WINDOW, MARGIN = 4096, 256
# A finding needs one unit above the first score, and runs on through neighbours above the second.
THRESHOLDS = {
    "PERSON": (0.35, 0.12),
    "ADDRESS": (0.6, 0.15),
    "LOCATION": (0.5, 0.3),
    "ORG": (0.5, 0.3),
}
HALF_AGREES = 0.05

_LETTER = re.compile(r"[^\W\d_]")
_NAME = re.compile(r"[^\W\d_][^\n\t,;:|<>()\[\]{}\"=]*")
_NAME_END = re.compile(r"(?:'s)?[\W\d_]*$")
_INITIALS = re.compile(r"(?:[A-Z]\. ?)+[A-Z]")
_SOLID = re.compile(r"\w(?:.*\w)?", re.DOTALL)


class Tagged(NamedTuple):
    findings: list[Finding]
    maybe_names: list[tuple[int, int]]


def tag(model: Model, text: str, labels: frozenset[str]) -> Tagged:
    tagged = Tagged([], [])
    for core in range(0, len(text), WINDOW):
        offset = max(core - MARGIN, 0)
        window = text[offset : core + WINDOW + MARGIN]
        if not _LETTER.search(window):
            continue
        starts, ends, probabilities = model.score(window)
        scores = Scores(starts + offset, ends + offset, probabilities)
        for label in labels & THRESHOLDS.keys():
            found = _findings(text, scores, label)
            tagged.findings.extend(
                each for each in found if each.end > core and each.start < core + WINDOW
            )
        unsure = (
            (probabilities[:, CLASSES.index("PERSON")] > HALF_AGREES)
            & (scores.starts >= core)
            & (scores.starts < core + WINDOW)
        )
        tagged.maybe_names.extend(
            zip(
                scores.starts[unsure].tolist(),
                scores.ends[unsure].tolist(),
                strict=True,
            )
        )
    return tagged


def _runs(chosen: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    padded = np.zeros(len(chosen) + 2, np.bool_)
    padded[1:-1] = chosen
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def _findings(text: str, scores: Scores, label: str) -> Iterator[Finding]:
    needed, enough = THRESHOLDS[label]
    column = scores.probabilities[:, CLASSES.index(label)]
    if column.max(initial=0) < needed:
        return
    towns = (
        scores.probabilities[:, CLASSES.index("LOCATION")] if label == "ADDRESS" else 0
    )
    for first, last in _runs(column + towns > enough):
        score = float(column[first:last].max())
        if score >= needed:
            for start, end in _tidied(
                text, int(scores.starts[first]), int(scores.ends[last - 1]), label
            ):
                yield Finding(start, end, label, round(score, 2), "the tagger")


def _tidied(text: str, start: int, end: int, label: str) -> Iterator[tuple[int, int]]:
    if label == "ADDRESS":
        solid = _SOLID.search(text, start, end)
        if solid and re.search(r"\d", solid[0]) and _LETTER.search(solid[0]):
            yield (
                solid.start(),
                solid.end()
                + (
                    solid[0].count("(") > solid[0].count(")")
                    and text[solid.end() : end] == ")"
                ),
            )
        return
    for name in _NAME.finditer(text, start, end):
        trimmed = _NAME_END.sub("", name[0], count=1)
        if len(trimmed) > 1 and not _INITIALS.fullmatch(
            trimmed
        ):  # initials or one syllable identify nobody
            yield name.start(), name.start() + len(trimmed)
