"""Dictionaries check the people whom the teacher finds in everyday Korean, Japanese and Chinese.

It learnt from news and encyclopedias, and takes slang for names. These texts name few people, so it is often wrong.
Manuals name fewer still, and there the lists check the installed tagger.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from coatcheck.detect.ordinary.korean import SURNAMES
from training.corpus import THING, UNSURE, Document, Span
from training.wordlists import DICTIONARIES, all_faker_names, listed_names

SETS = ("chat-ko", "requests-ko", "dialogue-ja", "dialogue-zh")
_KOREAN_ENDINGS = "이가님씨아야는"
_LATIN_WORD = re.compile("[A-Za-zÀ-ž]{3,}")
_IDENTIFIER = re.compile(r"[A-Z]{2}|\d")


class Dictionary(NamedTuple):
    names: set[str]
    words: set[str]


@cache
def _dictionary(lang: str) -> Dictionary:
    classes = DICTIONARIES[lang]()

    def joined(*names: str) -> set[str]:
        return {word for name in names for word in classes.get(name, ()) if len(word) > 1}

    return Dictionary(joined("person", "given", "family", "foreign"), joined("noun", "predicate", "grammar"))


def _label(span: Span, document: Document) -> str:
    names, words = _dictionary(document.lang)
    value = document.text[span.start : span.end]
    forms = {value, value.rstrip(_KOREAN_ENDINGS)}
    if span.label == "PERSON" and forms & names:
        return UNSURE if forms & words else "PERSON"
    if document.lang != "ko":
        return UNSURE if span.label == "PERSON" and value not in words else THING
    if len(value) == 3 and value[0] in SURNAMES and value[1:] in names and value not in words:
        return UNSURE
    start = document.text.rfind(" ", 0, span.end) + 1
    stems = {document.text[start : start + length] for length in (2, 3, 4)}
    if stems & words or len(value) == 1:
        return THING
    return UNSURE  # no dictionary has most foreign names


def checked(document: Document) -> Document:
    spans = []
    for span in document.spans:
        if span.label in ("PERSON", UNSURE):
            span = span._replace(label=_label(span, document))
        spans.append(span)
    return document._replace(spans=spans)


class ManualCheck:
    """In a manual, a guess is a thing unless it holds a listed name or reads like a full one."""

    def __init__(self, data: Path, texts: list[str]) -> None:
        given = all_faker_names("first") + listed_names(data, "en.given.census1990")
        self._given = set(map(str.lower, given))
        self._family = set(map(str.lower, listed_names(data, "en.family.census1990")[:3000]))
        self._text = "\n".join(texts)
        # Three passages must have a word in lower case between spaces, since user names are in lower case too.
        counts = Counter(word for text in texts for word in set(text.split()) if word.islower())
        self._ordinary = {word for word, count in counts.items() if count >= 3}

    def __call__(self, document: Document) -> Document:
        spans = []
        for span in document.spans:
            if span.label in ("PERSON", UNSURE):
                span = span._replace(label=self._label(document.text[span.start : span.end], span.label, document.lang))
            spans.append(span)
        return document._replace(spans=spans)

    def _label(self, value: str, guess: str, lang: str) -> str:
        words = [word.lower() for word in _LATIN_WORD.findall(value)]
        if not words and lang in DICTIONARIES:
            is_listed = value in _dictionary(lang).names or set(value) & set("·・")
            return UNSURE if is_listed and self._text.count(value) < 4 else THING
        unusual = [word for word in words if word not in self._ordinary]
        if " " in value and value.istitle() and words:
            if unusual and unusual[0] in self._given:
                return guess
            return UNSURE if len(unusual) > 1 or words[0] in self._given else THING
        is_listed = self._given.intersection(words) or self._family.intersection(unusual)
        return UNSURE if is_listed and not _IDENTIFIER.search(value) else THING
