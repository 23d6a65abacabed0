"""Decides which names a text's place in the scope leaves readable.

What is stored hides public figures too: a question and a document must give one name
one token, and erasure must find a namesake. In the model's own turn, the names in an
answer about the world are readable, listed or not. Whatever is hidden elsewhere in the
scope, or was restored by the gate, is found again afterwards.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from coatcheck.cancellation import cancellable
from coatcheck.detect import (
    ANONYMOUS_LABELS,
    Analysis,
    Finding,
    Question,
    asks_about_the_world,
    has_labelled_values,
    is_told_as_knowledge,
    merged,
)
from coatcheck.gate.policy import Policy
from coatcheck.gate.request.cache import Source
from coatcheck.text import lowered

_LONGEST_QUESTION = 2000  # characters. A longer text is material, such as a mail
_QUESTIONS_KEPT = 4


class PublicNames:
    """One scope's. Give it the texts in their order."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._questions: deque[Question] = deque(maxlen=_QUESTIONS_KEPT)
        self._figures: set[str] = set()  # each word of their names

    def settled(self, analysis: Analysis, source: Source) -> Analysis:
        if source.segment.is_stored:
            return self._policy.detector.all_private(analysis)
        if not self._policy.shows_models_names:
            return analysis
        if not source.from_model:
            self._note(analysis, source)
            return analysis
        public = self._brought_up(analysis.findings, source)
        if not public:
            return analysis
        hidden = [each for each in analysis.findings if each not in public]
        figures = merged([*analysis.figures, *public])
        return replace(analysis, findings=hidden, figures=figures)

    def _note(self, analysis: Analysis, source: Source) -> None:
        segment = source.segment
        for figure in analysis.figures:
            self._figures.update(
                segment.text[figure.start : figure.end].lower().split()
            )
        is_material = segment.retrieved or len(segment.text) > _LONGEST_QUESTION
        if is_material or not segment.is_conversation or _labels(analysis.findings):
            self._questions.clear()
        else:
            self._questions.append(Question(segment.text, bool(analysis.figures)))

    def _brought_up(self, findings: Sequence[Finding], source: Source) -> set[Finding]:
        """None in a text that holds other personal values, or telling fields."""
        if _labels(findings) != {"PERSON"}:
            return set()
        is_answer = source.segment.is_conversation and asks_about_the_world(
            self._questions
        )
        if not (is_answer or self._figures) or has_labelled_values(source.reading):
            return set()
        lower = lowered(source.text)
        public = set()
        for name in cancellable(each for each in findings if each.label == "PERSON"):
            is_repeated = self._figures.issuperset(lower[name.start : name.end].split())
            if not is_repeated and (name.json_depth or not is_answer):
                continue
            if is_told_as_knowledge(lower, name.start, name.end, is_repeated):
                public.add(name)
        return public


def _labels(findings: Sequence[Finding]) -> set[str]:
    """Those that can identify somebody."""
    return {finding.label for finding in findings} - ANONYMOUS_LABELS
