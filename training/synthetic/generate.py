"""Invented documents, and real ones with their names exchanged."""

import random
import re
from collections.abc import Callable
from pathlib import Path

from faker import Faker

from training.corpus import Document
from training.synthetic.grammar import Grammar, labelled, to_document, with_particles
from training.synthetic.people import People
from training.synthetic.places import Places
from training.synthetic.slots import slots_for

_PARTICLE_PAIRS = {
    **dict.fromkeys("이가", "이/가"),
    **dict.fromkeys("은는", "은/는"),
    **dict.fromkeys("을를", "을/를"),
    **dict.fromkeys("과와", "과/와"),
}
_KOREAN_SPACE = re.compile(r"(?<=[가-힣\x03]) (?=[가-힣\x01])")
_PARTICLE_AFTER_NAME = re.compile(r"\x03([이가은는을를과와])(?= )")


def marked(document: Document, replace: Callable[[str, str], str] = lambda _, value: value) -> str:
    """The text with its labels written into it, and each value replaced."""
    text = ""
    at = 0
    for start, end, label in sorted(document.spans):
        if start >= at:
            text += document.text[at:start] + labelled(label, replace(label, document.text[start:end]))
            at = end
    return text + document.text[at:]


def respelled(document: Document) -> Document:
    """Sometimes the same text as a hurried person types it."""
    draw = random.random()
    if document.lang == "ko":
        return _with_fewer_spaces(document) if draw <= 0.12 else document
    text = document.text
    if draw < 0.12:
        text = text.lower()
    elif draw < 0.135:
        text = text.upper()
    if len(text) != len(document.text):  # the spans would no longer fit
        return document
    return document._replace(text=text)


def _with_fewer_spaces(document: Document) -> Document:
    chance = random.choice([0.4, 1.0])
    squeezed = _KOREAN_SPACE.sub(lambda _: "" if random.random() < chance else " ", marked(document))
    return to_document(squeezed, "ko")


class Generator:
    def __init__(self, data: Path, real: list[Document]) -> None:
        Faker.seed(random.random())
        self._people = People(data)
        places = Places()
        self._grammars = {}
        for lang in ("en", "ko", "nl"):
            sentences = [marked(each) for each in real if each.lang == lang and len(each.text) < 160]
            self._grammars[lang] = Grammar(["common", lang], slots_for(lang, data, self._people, places, sentences))

    def invented(self, lang: str) -> Document:
        text = self._grammars[lang].expand("document")
        if random.random() < 0.04:
            text += random.choice(" \n") + random.choice(list(self._grammars.values())).expand("sentence")
        return to_document(with_particles(text), lang)

    def with_other_names(self, document: Document) -> Document:
        def replace(label: str, value: str) -> str:
            if label != "PERSON" or len(value) < 2:
                return value
            return self._name_like(value, document.lang)

        text = _PARTICLE_AFTER_NAME.sub(lambda match: f"\x03[{_PARTICLE_PAIRS[match[1]]}]", marked(document, replace))
        return to_document(with_particles(text), document.lang)

    def _name_like(self, name: str, lang: str) -> str:
        if lang == "ko":
            return self._korean_name_like(name)
        people = self._people
        make = people.full
        if " " not in name:
            make = random.choice([people.given, people.given, people.family])
        other = make(lang)
        if name.islower():
            return other.lower()
        if name.isupper():
            return other.upper()
        return other

    def _korean_name_like(self, name: str) -> str:
        if " " in name or len(name) > 3 or random.random() < 0.25:
            return self._people.foreign_in_hangul()
        if len(name) == 3:
            return self._people.korean_full()
        return self._people.korean_given()
