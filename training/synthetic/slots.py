"""The values that Python supplies to the grammars."""

import gettext
import random
import string
import sysconfig
from collections.abc import Callable
from functools import cache
from pathlib import Path

import django
from faker import Faker
from wordfreq import top_n_list

from training import wordlists
from training.corpus import UNSURE
from training.synthetic.grammar import Slots, labelled
from training.synthetic.people import KOREAN_FAMILY, People
from training.synthetic.places import Places

LOCALES = {"en": "en_US", "ko": "ko_KR", "nl": "nl_NL"}


@cache
def library_lines() -> list[str]:
    """Real code, from the standard library; comments may thank people, so they stay out."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    return [
        line
        for line in lines
        if ("(" in line or "=" in line) and not any(mark in line for mark in ("#", "@", "uthor", "opyright"))
    ]


def _code() -> str:
    start = random.randrange(len(library_lines()))
    return "\n".join(library_lines()[start : start + random.randint(1, 5)])


def _common_words(lang: str, data: Path) -> list[str]:
    if lang == "ko":
        nouns = set(wordlists.korean_words()["noun"])
        names = {*wordlists.listed_names(data, "ko.mentions.konec"), *wordlists.listed_names(data, "ko.given.popular")}
        return [word for word in top_n_list("ko", 30_000) if word in nouns and len(word) > 1 and word not in names]
    names = [name for kind in ("first", "last") for pool in wordlists.faker_names(kind).values() for name in pool]
    taken = {name.lower() for name in names + wordlists.listed_names(data, "en.given.census1990")}
    taken |= {
        name.lower()
        for name in wordlists.countries() + [name for name, _, people in wordlists.cities() if people > 50_000]
    }
    return [word for word in top_n_list(lang, 6000)[200:] if word.isalpha() and len(word) > 3 and word not in taken]


def _long_words(lang: str) -> list[str]:
    return [word for word in top_n_list(lang, 60_000) if len(word) > 10 and word.isalpha()]


def interface_strings(lang: str) -> list[str]:
    """Short technical phrases that people wrote and that name nobody: Django's messages and their translations."""
    phrases = set()
    for path in Path(django.__file__).parent.glob(f"**/locale/{'nl' if lang == 'en' else lang}/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)._catalog
        phrases |= {
            source if lang == "en" else text for source, text in catalogue.items() if source and isinstance(source, str)
        }
    return sorted(phrase for phrase in phrases if phrase.isprintable() and 0 < len(phrase) < 200)


def _characters(alphabet: str, shortest: int, longest: int) -> Callable[[], str]:
    return lambda: "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def slots_for(lang: str, data: Path, people: People, places: Places, real: list[str]) -> Slots:
    """`real` holds labelled sentences that people wrote, to stand between the invented ones."""
    fake, latin = Faker(LOCALES[lang]), "nl" if lang == "nl" else "en"
    words, english = _common_words(lang, data), _common_words("en", data)
    rare = (
        [word for word in wordlists.korean_words()["noun"] if len(word) in (2, 3, 4)]
        if lang == "ko"
        else _long_words(lang)
    )
    predicates = [word for word in wordlists.korean_words()["predicate"] if len(word) > 1]
    foreign = [word for other in ("tr", "de", "pl", "fr") for word in top_n_list(other, 3000) if len(word) > 7]
    interface = interface_strings(lang)

    def full() -> str:
        if lang != "ko":
            return people.korean_full() if random.random() < 0.015 else people.full(lang)
        return random.choices([people.korean_full, people.foreign_in_hangul, lambda: people.full("en")], [86, 9, 5])[
            0
        ]()

    def login() -> str:
        given, family = (name.lower().replace(" ", "") for name in (people.given(latin), people.family(latin)))
        return random.choice(
            [
                f"{given}.{family}",
                f"{given[0]}.{family}",
                f"{given}{random.randint(1, 99)}",
                f"{given[0]}{family}",
                given,
            ]
        )

    def person(make: Callable[[], str]) -> Callable[[], str]:
        return lambda: labelled("PERSON", make())

    def family() -> str:
        return random.choice(KOREAN_FAMILY) if lang == "ko" else people.family(lang)

    def capitalised(name: str) -> str:
        return name[0].upper() + name[1:]

    return {
        "full": person(full),
        "given": person(people.korean_given if lang == "ko" else lambda: people.given(lang)),
        "family": person(lambda: capitalised(family())),
        "latin": person(lambda: people.full(latin)),
        "initials": person(people.initials),
        "shouted_given": person(lambda: people.given(latin).upper()),
        "shouted_family": person(lambda: people.family(latin).upper()),
        "surname": lambda: people.family(latin).split()[-1],
        "namesake": lambda: (
            people.korean_namesake()
            if lang == "ko"
            else random.choice([people.given, people.given, people.family])(lang)
        ),
        "quoted_address": lambda: labelled(
            "ADDRESS", places.address(lang).replace(", ", "\n").replace("\n", random.choice(["\n> ", "\n>"]))
        ),
        "interface": lambda: random.choice(interface),
        "predicate": lambda: random.choice(predicates),
        "address": lambda: labelled("ADDRESS", places.address(lang)),
        "street": lambda: labelled(
            "ADDRESS", places.address("ko") if lang == "ko" else places.street(random.choice([lang, lang, "world"]))
        ),
        "town": lambda: labelled("LOCATION", places.town(lang)),
        "company": lambda: (
            labelled("ORG", fake.company())
            if lang == "ko"
            else labelled(
                "ORG",
                random.choice(english).title() + random.choice("ly ify Hub ware io tech Works net".split()),
            )
        ),
        "job": fake.job,
        "login": lambda: labelled(UNSURE, login()),
        "email": lambda: (
            labelled(UNSURE, login()) + f"@{random.choice([fake.free_email_domain(), random.choice(english) + '.com'])}"
        ),
        "phone": fake.phone_number,
        "iban": fake.iban,
        "card": fake.credit_card_number,
        "ip": fake.ipv4,
        "uuid": fake.uuid4,
        "word": lambda: random.choice(words),
        "rare_word": lambda: random.choice(rare),
        "title_word": lambda: random.choice(words).title(),
        "foreign_word": lambda: random.choice(foreign),
        "english": lambda: random.choice(english),
        "title_english": lambda: random.choice(english).title(),
        "upper_english": lambda: random.choice(english).upper(),
        "n": lambda: str(random.randint(1, random.choice([9, 31, 31, 400]))),
        "two": lambda: f"{random.randint(1, 28):02}",
        "year": lambda: str(random.randint(1960, 2030)),
        "digits": _characters(string.digits, 4, 12),
        "hex": _characters("0123456789abcdef", 6, 32),
        "caps": _characters(string.ascii_uppercase, 2, 4),
        "letters": _characters(string.ascii_lowercase, 1, 3),
        "random": _characters(string.ascii_letters + string.digits, 8, 40),
        "python": _code,
        "real": lambda: random.choice(real),
    }
