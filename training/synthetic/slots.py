"""The values that Python supplies to the grammars."""

import random
import re
import string
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from faker import Faker
from wordfreq import top_n_list

from training import wordlists
from training.corpus import THING, UNSURE
from training.interfaces import interface_strings
from training.source_code import library_lines
from training.synthetic.choices import blend
from training.synthetic.east_asian import Chinese, Japanese
from training.synthetic.grammar import Slots, labelled
from training.synthetic.people import KOREAN_FAMILY, People
from training.synthetic.places import Places
from training.synthetic.romanised import romanised
from training.wordlists import DICTIONARIES

LOCALES = {
    "en": "en_US",
    "ko": "ko_KR",
    "nl": "nl_NL",
    "de": "de_DE",
    "fr": "fr_FR",
    "es": "es_ES",
    "ja": "ja_JP",
    "zh": "zh_CN",
}
COMPANY_ENDINGS = "ly ify Hub ware io tech Works net".split()
_PLAIN_WORDS = re.compile(r"(?<= )[^\W\dA-Z_]+(?: [^\W\dA-Z_]+){1,4}(?=[ .,])")


class Stock(NamedTuple):
    """What the slots of every language draw on."""

    data: Path
    pools: dict[str, list[str]]  # words by kind, from `training.lexicon`
    people: People
    places: Places
    east_asian: dict[str, Japanese | Chinese]


def _code() -> str:
    start = random.randrange(len(library_lines()))
    return "\n".join(library_lines()[start : start + random.randint(1, 5)])


@cache
def _common_words(lang: str, data: Path) -> list[str]:
    """Frequent words that are no names."""
    if lang == "ko":
        nouns = set(wordlists.korean_words()["noun"])
        nouns -= set(wordlists.listed_names(data, "ko.mentions.konec"))
        nouns -= set(wordlists.listed_names(data, "ko.given.popular"))
        return [word for word in top_n_list("ko", 30_000) if word in nouns and len(word) > 1]
    if lang in DICTIONARIES:
        nouns = set(DICTIONARIES[lang]()["noun"]) - set(wordlists.japanese_words()["family"])
        return [word for word in top_n_list(lang, 30_000) if word in nouns and len(word) > 1]
    names = [
        *wordlists.all_faker_names("first"),
        *wordlists.all_faker_names("last"),
        *wordlists.listed_names(data, "en.given.census1990"),
        *wordlists.countries(),
        *wordlists.cities_above(50_000),
    ]
    taken = set(map(str.lower, names))
    return [word for word in top_n_list(lang, 6000)[200:] if word.isalpha() and len(word) > 3 and word not in taken]


def _rare_words(lang: str) -> list[str]:
    if lang in DICTIONARIES:
        return [word for word in DICTIONARIES[lang]()["noun"] if len(word) in (2, 3, 4)]
    return [word for word in top_n_list(lang, 60_000) if len(word) > 10 and word.isalpha()]


@cache
def _foreign_words() -> list[str]:
    words = []
    for lang in ("tr", "de", "pl", "fr"):
        words += [word for word in top_n_list(lang, 3000) if len(word) > 7]
    return words


def _characters(alphabet: str, shortest: int, longest: int) -> Callable[[], str]:
    return lambda: "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def _as(label: str, make: Callable[[], str]) -> Callable[[], str]:
    return lambda: labelled(label, make())


def slots_for(lang: str, stock: Stock, real: list[str]) -> Slots:
    """`real` holds labelled sentences that people wrote, to stand between the invented ones."""
    names = _Names(lang, stock.people)
    english = _common_words("en", stock.data)
    phrases = _PLAIN_WORDS.findall("\n".join(text for text in real if "PERSON" not in text))
    slots = {
        **names.slots(),
        **_place_slots(lang, stock.places),
        **_business_slots(lang, names.login, english),
        **_word_slots(lang, stock, english),
        **_CODE_SLOTS,
        "real": lambda: random.choice(real),
        "phrase": lambda: random.choice(phrases),
        "title_phrase": lambda: random.choice(phrases).title(),
    }
    if lang in stock.east_asian:
        slots |= _east_asian_slots(stock.east_asian[lang])
    return slots


def _east_asian_slots(language: Japanese | Chinese) -> Slots:
    return {
        "full": _as("PERSON", language.full),
        "given": _as("PERSON", language.given),
        "family": _as("PERSON", language.family),
        "surname": language.family,
        "address": _as("ADDRESS", language.address),
        "street": _as("ADDRESS", language.address),
        "town": _as("LOCATION", language.town),
        "foreign_town": _as("LOCATION", lambda: language.foreign(1)),
    }


class _Names:
    """People's names, as a text in one language has them."""

    def __init__(self, lang: str, people: People) -> None:
        self._lang = lang
        self._latin = "en" if lang in DICTIONARIES else lang
        self._people = people

    def slots(self) -> Slots:
        people = self._people
        latin = self._latin
        return {
            "full": _as("PERSON", self._full),
            "given": _as("PERSON", self._given),
            "family": _as("PERSON", self._family),
            "latin": _as("PERSON", lambda: people.full(latin)),
            "initials": _as("PERSON", people.initials),
            "shouted_given": _as("PERSON", lambda: people.given(latin).upper()),
            "shouted_family": _as("PERSON", lambda: people.family(latin).upper()),
            "surname": lambda: people.family(latin).split()[-1],
            "unread_name": _as("PERSON", people.in_unread_script),
            "typed": _as("PERSON", self._typed),
            "namesake": self._namesake,
            "login": self.login,
        }

    def login(self) -> str:
        given = self._people.given(self._latin).lower().replace(" ", "")
        family = self._people.family(self._latin).lower().replace(" ", "")
        numbered = f"{given}{random.randint(1, 99)}"
        spellings = [f"{given}.{family}", f"{given[0]}.{family}", numbered, f"{given[0]}{family}", given]
        return labelled(UNSURE, random.choice(spellings))

    def _typed(self) -> str:
        """In lower case, and often only a part."""
        given, family = romanised()
        if random.random() < 0.6:
            given, family = self._people.given(self._latin), self._people.family(self._latin)
        elif random.random() < 0.5:
            given, family = family, given
        return random.choice([f"{given} {family}", f"{given} {family}", given, family]).lower()

    def _full(self) -> str:
        people = self._people
        if self._lang == "ko":
            makers = [people.korean_full, people.foreign_in_hangul, lambda: people.full("en")]
            (make,) = random.choices(makers, [86, 9, 5])
            return make()
        if random.random() < 0.015:
            return people.korean_full()
        return people.full(self._lang)

    def _given(self) -> str:
        if self._lang == "ko":
            return self._people.korean_given()
        return self._people.given(self._lang)

    def _family(self) -> str:
        if self._lang == "ko":
            return random.choice(KOREAN_FAMILY)
        name = self._people.family(self._lang)
        return name[0].upper() + name[1:]

    def _namesake(self) -> str:
        people = self._people
        if self._lang == "ko":
            return people.korean_namesake()
        make = random.choice([people.given, people.given, people.family])
        return make(self._lang)


def _place_slots(lang: str, places: Places) -> Slots:
    def quoted_address() -> str:
        lines = places.address(lang).replace(", ", "\n")
        return lines.replace("\n", random.choice(["\n> ", "\n>"]))

    def street() -> str:
        if lang == "ko":
            return places.address("ko")
        return places.street(random.choice([lang, lang, "world"]))

    return {
        "address": _as("ADDRESS", lambda: places.address(lang)),
        "quoted_address": _as("ADDRESS", quoted_address),
        "street": _as("ADDRESS", street),
        "town": _as("LOCATION", lambda: places.town(lang)),
    }


def _business_slots(lang: str, login: Callable[[], str], english: list[str]) -> Slots:
    fake = Faker(LOCALES[lang])

    def company() -> str:
        if lang in DICTIONARIES:
            return fake.company()
        return random.choice(english).title() + random.choice(COMPANY_ENDINGS)

    def email() -> str:
        name = login()
        domain = random.choice([fake.free_email_domain(), random.choice(english) + ".com"])
        return f"{name}@{domain}"

    return {
        "company": _as("ORG", company),
        "email": email,
        "job": fake.job,
        "phone": fake.phone_number,
        "iban": fake.iban,
        "card": fake.credit_card_number,
        "ip": fake.ipv4,
        "uuid": fake.uuid4,
    }


def _from_either(common: list[str], rare: list[str]) -> Callable[[], str]:
    return lambda: random.choice(rare if rare and random.random() < 0.35 else common)


def _proper_words(lang: str, pools: dict[str, list[str]]) -> list[str]:
    """Words that look like names, and name no person and no place."""
    if lang == "ja":
        words = wordlists.japanese_words()
        return list(filter(wordlists.KATAKANA.fullmatch, words["noun"] + words["proper"]))
    if lang == "zh":
        return wordlists.chinese_words()["proper"]
    titled = pools["proper"] * 2 + pools["title-en"] + pools["title-fr"] + pools["title-es"]
    return [word.title() for word in titled]


@cache
def _loanwords() -> list[str]:
    """Korean nouns with a syllable that hardly any but a borrowed word has."""
    nouns = wordlists.korean_words()["noun"]
    return [
        word for word in nouns if 1 < len(word) < 6 and not set(word).isdisjoint("스트드크프브션러터케레클블링즈플")
    ]


def loanword() -> str:
    """Now and then one that no dictionary has."""
    return blend(_loanwords()) if random.random() < 0.2 else random.choice(_loanwords())


def german_noun(pools: dict[str, list[str]]) -> str:
    return random.choice(random.choice([pools["title-de"], wordlists.german_words()["noun"]])).title()


def _word_slots(lang: str, stock: Stock, english: list[str]) -> Slots:
    word = _from_either(_common_words(lang, stock.data), stock.pools.get(f"lower-{lang}", []))
    dictionary = DICTIONARIES.get(lang, wordlists.korean_words)()
    predicates = [word for word in dictionary["predicate"] if len(word) > 1]
    proper = _proper_words(lang, stock.pools)
    return {
        "interface": partial(random.choice, interface_strings(lang)),
        "predicate": partial(random.choice, predicates),
        "word": word,
        "title_noun": partial(german_noun, stock.pools),
        "surname_noun": partial(random.choice, wordlists.german_words()["noun and surname"]),
        "english_term": partial(random.choice, stock.pools["term"]),
        "title_term": lambda: random.choice(stock.pools["term"]).title(),
        "named_thing": lambda: labelled(THING, random.choice(stock.pools["named thing"])),
        "proper": lambda: labelled(THING, random.choice(proper)),
        "loanword": loanword,
        "rare_word": partial(random.choice, _rare_words(lang)),
        "foreign_word": partial(random.choice, _foreign_words()),
        "english": partial(random.choice, english),
        "title_word": lambda: word().title(),
        "title_english": lambda: random.choice(english).title(),
        "clipped": lambda: random.choice(english)[: random.randint(3, 5)],
        "upper_clipped": lambda: random.choice(english)[: random.randint(3, 5)].upper(),
        "upper_english": lambda: random.choice(english).upper(),
    }


_CODE_SLOTS = {
    "n": lambda: str(random.randint(1, random.choice([9, 31, 31, 400]))),
    "two": lambda: f"{random.randint(1, 28):02}",
    "year": lambda: str(random.randint(1960, 2030)),
    "digits": _characters(string.digits, 4, 12),
    "hex": _characters("0123456789abcdef", 6, 32),
    "caps": _characters(string.ascii_uppercase, 2, 4),
    "letters": _characters(string.ascii_lowercase, 1, 3),
    "random": _characters(string.ascii_letters + string.digits, 8, 40),
    "python": _code,
}
