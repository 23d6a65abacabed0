"""Words that read as names, but are a program's: a choice, or the model's own name."""

import re
from dataclasses import replace

from coatcheck.detect import SENSITIVE_LABELS, STRICT_LABELS, Analysis, Finding
from coatcheck.gate.request.segments import Segment

_LATIN_WORD = re.compile(r"[A-Za-zÀ-ɏ_\-]++")
_NAMES = ("PERSON", "USERNAME")
_CATEGORIES = frozenset({*SENSITIVE_LABELS, *STRICT_LABELS})
_EDITION = re.compile(r"(?: (?:code|agent|opus|sonnet|haiku|fable))*+")


def less_what_is_spared(analysis: Analysis, segment: Segment) -> Analysis:
    """As a choice, "Jordan" or "diabetes" identifies nobody, and nor does "Claude Code"
    said to Claude. A person's whole name stays hidden, and then its words do too."""
    if not (segment.is_choice or segment.model_name):
        return analysis
    kept = [each for each in analysis.findings if not _is_spared(each, segment)]
    return replace(analysis, findings=kept)


def _is_spared(finding: Finding, segment: Segment) -> bool:
    if finding.label not in _NAMES:
        return segment.is_choice and finding.label in _CATEGORIES
    words = segment.text[finding.start : finding.end].lower()
    if segment.is_choice and _LATIN_WORD.fullmatch(words):
        return True
    name = segment.model_name
    return bool(
        name and words.startswith(name) and _EDITION.fullmatch(words, len(name))
    )
