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

_PARTICLE_PAIRS = {one: pair for pair in ("이/가", "은/는", "을/를", "과/와") for one in pair.split("/")}
_PARTICLE_AFTER_NAME = re.compile(r"\x03([이가은는을를과와])(?= )")


def marked(document: Document, replace: Callable[[str, str], str] = lambda _, value: value) -> str:
    text, at = "", 0
    for start, end, label in sorted(document.spans):
        if start >= at:
            text += document.text[at:start] + labelled(label, replace(label, document.text[start:end]))
            at = end
    return text + document.text[at:]


def respelled(document: Document) -> Document:
    """Sometimes the same text as a hurried person types it."""
    text, draw = document.text, random.random()
    if document.lang == "ko":
        if draw > 0.12:
            return document
        chance = random.choice([0.4, 1.0])
        squeezed = re.sub(
            r"(?<=[가-힣\x03]) (?=[가-힣\x01])", lambda _: "" if random.random() < chance else " ", marked(document)
        )
        return to_document(squeezed, "ko")
    changed = text.lower() if draw < 0.12 else text.upper() if draw < 0.135 else text
    return document._replace(text=changed) if len(changed) == len(text) else document


class Generator:
    def __init__(self, data: Path, real: list[Document]) -> None:
        Faker.seed(random.random())
        self._people, places = People(data), Places()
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
            return self._name_like(value, document.lang) if label == "PERSON" and len(value) > 1 else value

        text = _PARTICLE_AFTER_NAME.sub(lambda match: f"\x03[{_PARTICLE_PAIRS[match[1]]}]", marked(document, replace))
        return to_document(with_particles(text), document.lang)

    def _name_like(self, name: str, lang: str) -> str:
        people = self._people
        if lang == "ko":
            if " " in name or len(name) > 3 or random.random() < 0.25:
                return people.foreign_in_hangul()
            return people.korean_full() if len(name) == 3 else people.korean_given()
        other = people.full(lang) if " " in name else random.choice([people.given, people.given, people.family])(lang)
        return other.lower() if name.islower() else other.upper() if name.isupper() else other
