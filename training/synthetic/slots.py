"""The values that Python supplies to the grammars."""

import gettext
import random
import string
import sysconfig
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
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
COMPANY_ENDINGS = "ly ify Hub ware io tech Works net".split()


@cache
def library_lines() -> list[str]:
    """Real code, from the standard library; comments may thank people, so they stay out."""
    lines = []
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        lines += filter(_is_plain_code, file.read_text(encoding="utf-8").splitlines())
    return lines


def _is_plain_code(line: str) -> bool:
    may_name_people = any(mark in line for mark in ("#", "@", "uthor", "opyright"))
    return ("(" in line or "=" in line) and not may_name_people


def _code() -> str:
    start = random.randrange(len(library_lines()))
    return "\n".join(library_lines()[start : start + random.randint(1, 5)])


def _common_words(lang: str, data: Path) -> list[str]:
    """Frequent words that are no names."""
    if lang == "ko":
        nouns = set(wordlists.korean_words()["noun"])
        nouns -= set(wordlists.listed_names(data, "ko.mentions.konec"))
        nouns -= set(wordlists.listed_names(data, "ko.given.popular"))
        return [word for word in top_n_list("ko", 30_000) if word in nouns and len(word) > 1]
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
    if lang == "ko":
        return [word for word in wordlists.korean_words()["noun"] if len(word) in (2, 3, 4)]
    return [word for word in top_n_list(lang, 60_000) if len(word) > 10 and word.isalpha()]


def _foreign_words() -> list[str]:
    words = []
    for lang in ("tr", "de", "pl", "fr"):
        words += [word for word in top_n_list(lang, 3000) if len(word) > 7]
    return words


def interface_strings(lang: str) -> list[str]:
    """Short technical phrases that people wrote and that name nobody: Django's messages and their translations."""
    # English has no catalogue of its own: it is what any other translates.
    phrases = set(_translations("nl")) if lang == "en" else set().union(*_translations(lang).values())
    return sorted(phrase for phrase in phrases if phrase.isprintable() and 0 < len(phrase) < 200)


def _translations(lang: str) -> dict[str, set[str]]:
    translations = defaultdict(set)
    for path in Path(django.__file__).parent.glob(f"**/locale/{lang}/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)._catalog
        for source, text in catalogue.items():
            if source and isinstance(source, str):
                translations[source].add(text)
    return translations


def _characters(alphabet: str, shortest: int, longest: int) -> Callable[[], str]:
    return lambda: "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def _as(label: str, make: Callable[[], str]) -> Callable[[], str]:
    return lambda: labelled(label, make())


def slots_for(lang: str, data: Path, people: People, places: Places, real: list[str]) -> Slots:
    """`real` holds labelled sentences that people wrote, to stand between the invented ones."""
    names = _Names(lang, people)
    english = _common_words("en", data)
    return {
        **names.slots(),
        **_place_slots(lang, places),
        **_business_slots(lang, names.login, english),
        **_word_slots(lang, _common_words(lang, data), english),
        **_CODE_SLOTS,
        "real": lambda: random.choice(real),
    }


class _Names:
    """People's names, as a text in one language has them."""

    def __init__(self, lang: str, people: People) -> None:
        self._lang = lang
        self._latin = "nl" if lang == "nl" else "en"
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
            "namesake": self._namesake,
            "login": self.login,
        }

    def login(self) -> str:
        given = self._people.given(self._latin).lower().replace(" ", "")
        family = self._people.family(self._latin).lower().replace(" ", "")
        numbered = f"{given}{random.randint(1, 99)}"
        spellings = [f"{given}.{family}", f"{given[0]}.{family}", numbered, f"{given[0]}{family}", given]
        return labelled(UNSURE, random.choice(spellings))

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
        if lang == "ko":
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


def _word_slots(lang: str, words: list[str], english: list[str]) -> Slots:
    predicates = [word for word in wordlists.korean_words()["predicate"] if len(word) > 1]
    return {
        "interface": partial(random.choice, interface_strings(lang)),
        "predicate": partial(random.choice, predicates),
        "word": partial(random.choice, words),
        "rare_word": partial(random.choice, _rare_words(lang)),
        "foreign_word": partial(random.choice, _foreign_words()),
        "english": partial(random.choice, english),
        "title_word": lambda: random.choice(words).title(),
        "title_english": lambda: random.choice(english).title(),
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
