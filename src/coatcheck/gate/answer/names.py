"""Finds the names and conditions that a model brought up itself, to count them."""

import re
from collections.abc import Iterable, Iterator

from coatcheck.detect import Detector, Finding, find_terms, is_ordinary_word, read
from coatcheck.gate import tokens
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.answer.vocabulary import MONTHS_AND_DAYS, OPENERS
from coatcheck.text import lowered

_TAGGED = ("PERSON", "LOCATION", "ORG")
_SENTENCE = re.compile(r"[\w{<](?:[^.!?\n]++|(?<![a-z]{3})\.|\.(?!\s))*+")
_MAY_BE_A_NAME = re.compile(r"[A-ZÀ-Þ][^\W\d_]++|[가-힣]")


def labels_brought_up(
    answer: str, detector: Detector, visible: VisibleText
) -> Iterator[str]:
    """The tagger is costly, so it reads only new sentences that may hold a name."""
    yield from _not_visible(find_terms(lowered(answer), []), answer, visible)
    sentences = filter(_may_hold_a_name, _SENTENCE.findall(answer))
    new = ".\n".join(
        sentence for sentence in sentences if not visible.has_words(sentence)
    )
    if new:
        new = tokens.replace(new, lambda _: "|")
        findings = detector.analyse(read(new)).findings
        names = (finding for finding in findings if finding.label in _TAGGED)
        yield from _not_visible(names, new, visible)


def _may_hold_a_name(sentence: str) -> bool:
    for match in _MAY_BE_A_NAME.finditer(sentence):
        word = match[0].lower()
        if word in OPENERS or word in MONTHS_AND_DAYS:
            continue
        if match.start() or not is_ordinary_word(word):
            return True
    return False


def _not_visible(
    findings: Iterable[Finding], text: str, visible: VisibleText
) -> Iterator[str]:
    for finding in findings:
        if not visible.has_value(text[finding.start : finding.end]):
            yield finding.label
