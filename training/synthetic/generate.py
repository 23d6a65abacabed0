"""Invented documents, and real ones with their names exchanged."""

import json
import random
import re
from collections.abc import Callable
from pathlib import Path

from training.corpus import THING, Document
from training.synthetic.choices import sometimes
from training.synthetic.east_asian import Chinese, Japanese
from training.synthetic.grammar import Grammar, labelled, to_document, with_particles
from training.synthetic.people import People
from training.synthetic.places import Places
from training.synthetic.slots import LOCALES, Stock, german_noun, loanword, slots_for
from training.wordlists import KATAKANA, korean_words, traditional

_PARTICLE_PAIRS = {
    **dict.fromkeys("이가", "이/가"),
    **dict.fromkeys("은는", "은/는"),
    **dict.fromkeys("을를", "을/를"),
    **dict.fromkeys("과와", "과/와"),
}
_KOREAN_SPACE = re.compile(r"(?<=[가-힣\x03]) (?=[가-힣\x01])")
_OUTSIDE_LABELS = r"(?![^\x01]*\x03)"
_GERMAN_NOUN = re.compile(
    rf"(?:\b(?P<article>[Dd](?:er|ie|as|en|em)|[Ee]ine?[nmr]?) |(?<=[a-zß] ))[A-ZÄÖÜ][a-zäöüß]{{3,}}\b{_OUTSIDE_LABELS}"
)
_GERMAN_POSSESSIVE = re.compile(rf"\b(?:[Ss]ein|ihr)(?:e[mnrs]?)?(?= [A-ZÄÖÜ]){_OUTSIDE_LABELS}")
_KOREAN_NOUN = re.compile(rf"(?<!\S)([가-힣]{{2,4}}?)([이가은는을를과와]|의|에서?|)(?= ){_OUTSIDE_LABELS}")
_CODE_WORD = re.compile(rf"(?<!\S)(?:`[\w.]+`|[A-Z]\w*[A-Z][a-zA-Z]*)(?=[ ,가-힣]){_OUTSIDE_LABELS}")
_PRONOUNS = {
    "en": r"\b(?:[Hh]e|[Ss]he|him)\b",
    "nl": r"\b(?:[Hh]ij|hem)\b",
    "de": r"\b(?:[Ee]r|ihn|ihm|[Mm]an)\b",
    "fr": r"(?<![-'])\b(?:[Ii]l|[Ee]lle)\b(?! y| faut| s'agit)",
    "es": r"\b(?:[Éé]l|[Ee]lla)\b",
    "ja": "彼女?(?=[はがのをにと])",
    "zh": "(?<!其)[他她](?![们人])",
}
_PRONOUN = {lang: re.compile(pattern + _OUTSIDE_LABELS) for lang, pattern in _PRONOUNS.items()}
_PUNCTUATION = re.compile(r"[.,!?]+(?= |$)", re.MULTILINE)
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
    if document.lang == "zh":
        text = traditional(text) if draw < 0.12 else text
    elif draw < 0.04:
        text = _PUNCTUATION.sub(lambda marks: " " * len(marks[0]), text.lower())
    elif draw < 0.12:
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


def _katakana_names(documents: list[Document]) -> list[str]:
    names = []
    for text, spans, _ in documents:
        for start, end, label in spans:
            if label == "PERSON":
                names += KATAKANA.findall(text, start, end)
    return names


class Generator:
    def __init__(self, data: Path, work: Path, real: list[Document]) -> None:
        self._pools = json.loads((work / "pools.json").read_bytes())
        self._people = People(data, self._pools)
        japanese = Japanese(_katakana_names([each for each in real if each.lang == "ja"]))
        self._east_asian = {"ja": japanese, "zh": Chinese(japanese)}
        self._places = Places()
        self._korean_nouns = set(korean_words()["noun"])
        stock = Stock(data, self._pools, self._people, self._places, self._east_asian)
        self._grammars = {}
        for lang in LOCALES:
            sentences = [marked(each) for each in real if each.lang == lang and len(each.text) < 160]
            self._grammars[lang] = Grammar(["common", lang], slots_for(lang, stock, sentences))

    def invented(self, lang: str, symbol: str) -> Document:
        text = self._grammars[lang].expand(symbol)
        if random.random() < 0.04:
            text += random.choice(" \n") + random.choice(list(self._grammars.values())).expand("sentence")
        return to_document(with_particles(text), lang)

    def with_other_names(self, document: Document) -> Document:
        def replace(label: str, value: str) -> str:
            if label == "LOCATION" and document.lang in self._east_asian and random.random() < 0.4:
                return self._east_asian[document.lang].town()
            if label == "LOCATION" and document.lang == "de" and random.random() < 0.5:
                return self._places.town("de")
            if label != "PERSON" or len(value) < 2:
                return value
            return self._name_like(value, document.lang)

        text = _PARTICLE_AFTER_NAME.sub(lambda match: f"\x03[{_PARTICLE_PAIRS[match[1]]}]", marked(document, replace))
        if document.lang == "de":
            text = _GERMAN_POSSESSIVE.sub(lambda _: self._german_genitive(), text)
            text = _GERMAN_NOUN.sub(self._german_noun, text)
        if document.lang in _PRONOUN and random.random() < 0.5:
            text = _PRONOUN[document.lang].sub(lambda _: self._somebody(document.lang), text)
        return to_document(with_particles(text), document.lang)

    def with_other_terms(self, document: Document) -> Document:
        """A manual repeats the same few products and terms, so others stand in for some."""

        def replace(label: str, value: str) -> str:
            if label == "ORG" and random.random() < 0.4:
                return self._grammars["en"].expand("software")
            return self._name_like(value, "en") if label == "PERSON" else value

        text = _KOREAN_NOUN.sub(self._korean_noun, marked(document, replace))
        text = _CODE_WORD.sub(self._code_word, text)
        return to_document(with_particles(text), document.lang)

    def _code_word(self, word: re.Match[str]) -> str:
        return labelled(THING, self._grammars["en"].expand("software")) if random.random() < 0.2 else word[0]

    def _korean_noun(self, match: re.Match[str]) -> str:
        noun, particle = match.groups()
        if noun not in self._korean_nouns or random.random() < 0.7:
            return match[0]
        term = random.choice([loanword(), self._grammars["ko"].expand("term")])
        return term + (f"[{_PARTICLE_PAIRS[particle]}]" if particle in _PARTICLE_PAIRS else particle)

    def _german_genitive(self) -> str:
        name = random.choice([self._people.family, self._people.family, self._people.full])("de")
        return labelled("PERSON", name + ("'" if name[-1] in "sxzß" else "s"))

    def _german_noun(self, noun: re.Match[str]) -> str:
        """German nouns have capitals as names do. Either must stand anywhere, or the texts are learnt by heart."""
        draw = random.random()
        if draw < (0.14 if noun["article"] else 0.02):
            return self._somebody("de")
        if draw < 0.65:
            return noun[0]
        if draw < 0.68 and noun["article"]:
            return f"{self._german_genitive()} {german_noun(self._pools)}"
        article = noun[0][: noun[0].find(" ") + 1]
        return article + german_noun(self._pools) + sometimes(0.15, german_noun(self._pools).lower())

    def _somebody(self, lang: str) -> str:
        if lang in self._east_asian:
            return labelled("PERSON", self._east_asian[lang].full())
        return labelled("PERSON", self._name_like(random.choice(["Short", "Short", "In Full"]), lang))

    def _name_like(self, name: str, lang: str) -> str:
        if lang == "ko":
            return self._korean_name_like(name)
        if lang in self._east_asian and not name.isascii():
            return self._east_asian[lang].like(name)
        people = self._people
        make = people.full
        if " " not in name:
            make = random.choice([people.given, people.family])
        other = make(lang)
        if lang == "de" and random.random() < 0.1:
            other += "s"  # the genitive
        if name.islower():
            return other.lower()
        if name.isupper():
            return other.upper()
        return other

    def _korean_name_like(self, name: str) -> str:
        if " " in name or len(name) > 3 or random.random() < 0.4:
            return self._people.foreign_in_hangul()
        if len(name) == 3:
            return self._people.korean_full()
        return self._people.korean_given()
