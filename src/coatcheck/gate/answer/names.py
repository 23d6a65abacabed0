"""Finds the names and conditions that a model brought up itself, to count them."""

import re
from collections.abc import Iterable, Iterator

from coatcheck.detect import Detector, Finding, find_terms, is_ordinary_word, read
from coatcheck.gate import tokens
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.answer.vocabulary import MONTHS_AND_DAYS, OPENERS, SENTENCE_END
from coatcheck.text import lowered

_TAGGED = ("PERSON", "LOCATION", "ORG")
# Not an abbreviation, a thing with its number, a Korean counter or a predicate.
_MAY_BE_A_NAME = re.compile(
    r"[A-ZÀ-Þ가-힣]"
    r"(?:(?<![가-힣])[a-zà-ÿ][^\W\d_]*+(?! \d{1,3}\b)"
    r"|(?<=[가-힣])(?<![\d가-힣|].)[가-힣]++(?<![다요며고]))"
)


def labels_brought_up(
    answer: str, detector: Detector, visible: VisibleText
) -> Iterator[str]:
    """The tagger is costly, so it reads only new sentences that may hold a name."""
    yield from _not_visible(find_terms(lowered(answer), []), answer, visible)
    sentences = []
    for sentence in SENTENCE_END.split(answer):
        readable = tokens.replace(sentence, lambda _: "|")
        if _may_hold_a_name(readable) and not visible.has_words(sentence):
            sentences.append(readable)
    if sentences:
        new = ".\n".join(sentences)
        findings = detector.all_private(detector.analyse(read(new))).findings
        names = (finding for finding in findings if finding.label in _TAGGED)
        yield from _not_visible(names, new, visible)


def _may_hold_a_name(sentence: str) -> bool:
    sentence = sentence.lstrip(" *#->")
    for match in _MAY_BE_A_NAME.finditer(sentence):
        word = match[0].lower()
        if word in OPENERS or word in MONTHS_AND_DAYS:
            continue
        if word >= "가":  # particles follow the stem
            is_ordinary = is_ordinary_word(word[:2]) or is_ordinary_word(word[:3])
        else:
            is_ordinary = match.start() == 0 and is_ordinary_word(word)
        if not is_ordinary:
            return True
    return False


def _not_visible(
    findings: Iterable[Finding], text: str, visible: VisibleText
) -> Iterator[str]:
    for finding in findings:
        if not visible.has_value(text[finding.start : finding.end]):
            yield finding.label
