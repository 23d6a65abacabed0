"""From the model's scores to findings, a window at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coatcheck.cancellation import checkpoint
from coatcheck.detect.findings import Finding
from coatcheck.detect.tagger.models import CLASSES, Model, Scores

WINDOW = 4096
MARGIN = 256
# A finding needs one unit with the first score, and runs on through neighbours that
# are above the second.
THRESHOLDS = {
    "PERSON": (0.2, 0.12),
    "ADDRESS": (0.6, 0.15),
    "LOCATION": (0.5, 0.3),
    "ORG": (0.5, 0.3),
}
HALF_AGREES = 0.05

_PERSON, _ADDRESS, _LOCATION = map(CLASSES.index, ("PERSON", "ADDRESS", "LOCATION"))
_RUNS_ON_ABOVE = np.array(
    [[THRESHOLDS.get(label, (1, 1))[1]] for label in CLASSES], np.float32
)
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d|丁目|番地")  # Japanese may spell its numbers out
_NAME = re.compile(r"[^\W\d_](?:[^\n\t,;:|<>()\[\]{}\"=、。「」《》]*[^\W\d_])?")
_INITIALS = re.compile(r"(?:[A-Z]\. ?)+[A-Z]")
# 도로명은, or its end. No place but 보은 ends so.
_KOREAN_TOPIC = re.compile("[가-힣]{1,6}(?<=[가-힣]{2})[은는] ")
_SOLID = re.compile(r"\w(?:.*\w)?", re.DOTALL)


class Tagged(NamedTuple):
    findings: list[Finding]
    maybe_names: list[tuple[int, int]]


def tag(model: Model, text: str) -> Tagged:
    """What the model finds in a text of any length."""
    tagged = Tagged([], [])
    for first in range(0, len(text), WINDOW):
        checkpoint()
        last = first + WINDOW
        offset = max(first - MARGIN, 0)
        window = text[offset : last + MARGIN]
        if not _LETTER.search(window):
            continue
        scores = model.score(window)
        for finding in _findings(text, scores, offset):
            if finding.end > first and finding.start < last:
                tagged.findings.append(finding)
        for start, end in _maybe_names(scores, offset):
            if first <= start < last:
                tagged.maybe_names.append((start, end))
    return tagged


def _maybe_names(scores: Scores, offset: int) -> Iterator[tuple[int, int]]:
    units = (scores.probabilities[:, _PERSON] > HALF_AGREES).nonzero()[0]
    starts = scores.starts[units].tolist()
    ends = scores.ends[units].tolist()
    for start, end in zip(starts, ends, strict=True):
        yield offset + start, offset + end


def _findings(text: str, scores: Scores, offset: int) -> Iterator[Finding]:
    for label, first, last, score in _runs(scores):
        if score < THRESHOLDS[label][0]:
            continue
        start = offset + scores.starts.item(first)
        end = offset + scores.ends.item(last)
        tidied = _address_in if label == "ADDRESS" else _names_in
        for span in tidied(text, start, end):
            yield Finding(*span, label, round(score, 2), "the tagger")


def _runs(scores: Scores) -> Iterator[tuple[str, int, int, float]]:
    """Each run of likely units: its label, first and last unit, and best score."""
    # All labels at once: a row for each, which a zero sets apart from the next.
    width = len(scores.starts) + 1
    rows = np.zeros((len(CLASSES), width), np.float32)
    rows[1:, :-1] = scores.probabilities.T[1:]
    runs_on = rows > _RUNS_ON_ABOVE
    runs_on[_ADDRESS] = rows[_ADDRESS] + rows[_LOCATION] > _RUNS_ON_ABOVE[_ADDRESS]
    in_run = runs_on.ravel()
    edges = (in_run[1:] != in_run[:-1]).nonzero()[0] + 1
    best_scores = np.maximum.reduceat(rows.ravel(), edges).tolist()
    places = edges.tolist()
    for index in range(0, len(places), 2):
        row, first = divmod(places[index], width)
        last = places[index + 1] % width - 1
        yield CLASSES[row], first, last, best_scores[index]


def _address_in(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if topic := _KOREAN_TOPIC.match(text, start, end):
        start = topic.end()
    solid = _SOLID.search(text, start, end)
    if not solid or not _DIGIT.search(solid[0]) or not _LETTER.search(solid[0]):
        return
    has_open_bracket = solid[0].count("(") > solid[0].count(")")
    if has_open_bracket and text[solid.end() : end] == ")":
        yield solid.start(), end
    else:
        yield solid.span()


def _names_in(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in _NAME.finditer(text, start, end):
        name = match[0].removesuffix("'s")
        if not _INITIALS.fullmatch(name):  # they identify nobody
            yield match.start(), match.start() + len(name)
