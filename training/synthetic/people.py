"""Invented people, spelled in the ways that names really turn up."""

import random
import string
from pathlib import Path

from faker import Faker

from training import wordlists
from training.corpus import read_lines
from training.synthetic.choices import blend
from training.synthetic.romanised import romanised
from training.wordlists import is_alphabetic, is_hangul

PARTICLES = (
    ["van", "de", "van der", "van den", "van de"] * 5
    + ["den", "ter", "ten", "te", "in 't", "van 't", "op de", "op den", "van het", "'t", "v.d.", "v/d", "vd", "uit de"]
    + ["el", "El", "Ait", "Ben", "al", "da", "dos", "di", "du", "le", "von", "de la", "bin"]
)
KOREAN_FAMILY = (
    list("김" * 16 + "이" * 12 + "박" * 7 + "최정" * 4 + "강조윤장임한오서신권황안송전홍류유고문양손배백허남심노하" * 2)
    + list(
        "곽성차주우구민진지엄채원천방공현함변염여추도소석선설마길연위표명기반라왕금옥육인맹제모탁국어은편용예경봉사부태목피"
    )
    + ["남궁", "황보", "제갈", "선우", "독고", "사공", "서문"]
)
KOREAN_FIRST = "민서지수현준하예유도시은승재태다소채주영성정진혜미상동경선희아윤연우건세가나보효인종광병명기용창대한규"
KOREAN_SECOND = (
    "준우윤연현민호진원아은영희수빈서훈율린인혁석재환경정주미숙자순철식규람솔나리혜성찬욱기태하온결유안후범근섭"
)
KOREAN_NATIVE = (
    "하늘 보람 슬기 아름 가람 나래 다솜 한솔 이슬 새롬 초롱 한결 사랑 누리 단비 바다 여름 가을 샛별 하나 다운 한별"
).split()
ASIAN_FAMILY_IN_HANGUL = "응우옌 쩐 레 팜 호앙 왕 리 장 첸 다나카 사토 스즈키 야마모토".split()
ASIAN_GIVEN_IN_HANGUL = "티 반 민 흐엉 투 린 하이 웨이 밍 메이 팅 유키 안 득 타오".split()
NAME_WORDS = {
    "en": (
        "Will May Mark Bill Grace Hope Rose April June Pat Sue Rob Art Chase Hunter Summer Dawn Faith Joy Max "
        "Jack Frank Amber Ivy Sky Drew Grant Ray Penny Sandy Carol Guy Miles Autumn Holly Ruby Jordan Austin "
        "Victoria Florence Mason Cliff"
    ).split(),
    "nl": (
        "Roos Bas Floor Fleur Wil Koen Sterre Storm Lente Merel Mees Vlinder Madelief Ben Jet Door Kees Guus "
        "Loes Bo Mark Wim Pien Teun Noor Sam Tijn Lot Iris Hein Rein"
    ).split(),
    "de": "Ernst Frank Wolf Heide Mark Kai Horst Rose Linde August Jan Till".split(),
    "fr": "Pierre Rose Marine Claire Olivier Aimé Blanche Violette Prudence Constant Marin Victoire".split(),
    "es": "Rosa Luz Paz Cruz Pilar Dolores Mercedes Ángel Blanca Esperanza Sol Mar Domingo Julio Rocío Jesús".split(),
}


def _famous_names(data: Path) -> tuple[list[str], list[str]]:
    """The first and the last words of famous people's names, whose vectors are unlike those of common names."""
    rows = read_lines(data / "names/public.pantheon.tsv")[1:]
    names = [row.partition("\t")[0].split() for row in rows]
    plain = [words for words in names if len(words) < 3 and all(word.isalpha() and word.istitle() for word in words)]
    return [words[0] for words in plain], [words[-1] for words in plain]


class People:
    def __init__(self, data: Path, pools: dict[str, list[str]]) -> None:
        """`pools` has the words that their vectors show to be names, though no list may hold them."""

        def listed(name: str) -> list[str]:
            return wordlists.listed_names(data, name)

        given = wordlists.faker_names("first")
        family = wordlists.faker_names("last")
        # One pool a locale, so that small languages are drawn as often as large ones.
        self._world = [(given[at], family[at]) for at in sorted(given) if at in family and not is_hangul(given[at][0])]
        popular_given = list(filter(is_alphabetic, listed("world.given.popular")))
        popular_family = list(filter(is_alphabetic, listed("world.family.popular")))
        self._world += [(popular_given, popular_family)] * 12
        self._world += [(wordlists.names_from_india("first"), wordlists.names_from_india("last"))] * 5
        unlisted = [name.title() for name in pools["given"]], [name.title() for name in pools["family"]]
        self._world += [unlisted] * 20
        self._world += [_famous_names(data)] * 18
        # Many small towns bear a person's name, and the lists know it only as the town's.
        small = [name for name, _, population in wordlists.cities() if population < 200_000 and name.isalpha()]
        self._world += [(small, popular_family), (popular_given, small)]
        for locale in ("ja_JP", "zh_CN", "zh_TW"):
            romanized = [wordlists.faker_list(locale, f"{kind}_romanized_names") for kind in ("first", "last")]
            self._world.append(tuple(romanized))
        census = listed("en.given.census1990"), listed("en.family.census1990")
        self._native = {
            "en": [
                (given["en_US"], family["en_US"]),
                (given["en_GB"], family["en_GB"]),
                census,
                (given["en"], census[1][:9000]),
            ],
            "nl": [(given["nl_NL"], family["nl_NL"])] * 2 + [(given["nl_BE"], family["nl_BE"])],
            "de": [(given[at], family[at]) for at in ("de_DE", "de_DE", "de_AT", "de_CH")],
            "fr": [(given[at], family[at]) for at in ("fr_FR", "fr_FR", "fr_CA", "fr_BE", "fr_CH")],
            "es": [(given[at], family[at]) for at in ("es_ES", "es_ES", "es_MX", "es_CO")],
        }
        self._towns = [name for name, country, _ in wordlists.cities() if country in ("NL", "BE") and name.isalpha()]
        self._unread = [Faker(locale) for locale in ("ar_AA", "fa_IR", "he_IL", "hi_IN", "th_TH", "ta_IN", "ka_GE")]
        dictionary = wordlists.korean_words()
        self._korean_given = dictionary["given"]
        self._korean_mentions = [
            name for name in listed("ko.mentions.konec") if len(name) > 1 and is_hangul(name.replace(" ", ""))
        ]
        self._in_hangul = [name for name in dictionary["person"] if len(name) <= 5 and name[0] not in KOREAN_FAMILY]

    def _pools(self, lang: str) -> tuple[list[str], list[str]]:
        """Given names and family names of one locale."""
        if lang in self._native and random.random() < 0.55:
            return random.choice(self._native[lang])
        return random.choice(self._world)

    def given(self, lang: str) -> str:
        draw = random.random()
        if draw < 0.07 and lang in NAME_WORDS:
            return random.choice(NAME_WORDS[lang])
        if draw < 0.11:
            return romanised()[0]
        pool = self._pools(lang)[0]
        if draw < 0.14:
            return f"{random.choice(pool)}-{random.choice(pool)}"
        if draw < 0.2:
            return blend(pool)
        return random.choice(pool)

    def family(self, lang: str) -> str:
        draw = random.random()
        if draw > 0.96:
            return romanised()[1]
        if draw > 0.86 and lang == "de":
            return random.choice(wordlists.german_words()["noun and surname"])
        pool = self._pools(lang)[1]
        name = blend(pool) if random.random() < 0.15 else random.choice(pool)
        if draw < 0.07:
            return f"{name}-{self.family(lang)}"
        if draw < 0.09:
            return random.choice(["O'", "Mc", "Mac", "D'", "Al-", "El-"]) + name
        with_particle = 0.3 if lang == "nl" else 0.13
        if draw < with_particle and " " not in name:
            return f"{random.choice(PARTICLES)} {random.choice([name, name, name, random.choice(self._towns)])}"
        return name

    def initials(self) -> str:
        letters = random.choices(string.ascii_uppercase, k=random.choice([1, 1, 1, 2, 2, 3]))
        spellings = [".".join(letters) + ".", ". ".join(letters) + ".", "".join(letters[:2])]
        return random.choices(spellings, [8, 1, 1])[0]

    def full(self, lang: str) -> str:
        given = self.given(lang)
        family = self.family(lang)
        spellings = {
            f"{given} {family}": 66,
            f"{self.initials()} {family}": 22 if lang == "nl" else 6,
            f"{given} {random.choice(string.ascii_uppercase)}{random.choice(['.', '.', ''])} {family}": 6,
            f"{given} {self.given(lang)} {family}": 5,
            f"{given} {family} {self.family(lang)}": 60 if lang == "es" else 3,
            f"{given} {family[0].upper()}.": 2,
            f"{given} {family.upper()}": 1,
            f"{given} {family}".upper(): 3,
            " ".join(random.sample(romanised(), 2)): 9,
        }
        return random.choices(list(spellings), list(spellings.values()))[0]

    def in_unread_script(self) -> str:
        fake = random.choice(self._unread)
        return f"{fake.first_name()} {fake.last_name()}"

    def korean_given(self) -> str:
        draw = random.random()
        if draw < 0.06:
            return random.choice(KOREAN_NATIVE)
        if draw < 0.25:
            return random.choice(self._korean_given)
        return random.choice(KOREAN_FIRST) + random.choice(KOREAN_SECOND)

    def korean_full(self) -> str:
        given = self.korean_given()
        family = random.choice(KOREAN_FAMILY)
        if random.random() < 0.04:
            return family + given[1:]
        return family + given

    def korean_namesake(self) -> str:
        """What a shop or a product is called."""
        return random.choice([self.korean_given(), random.choice(KOREAN_NATIVE), random.choice(self._in_hangul)])

    def foreign_in_hangul(self) -> str:
        if random.random() < 0.45:
            return random.choice(self._korean_mentions)
        if random.random() < 0.15:
            family = random.choice(ASIAN_FAMILY_IN_HANGUL)
            space = random.choice([" ", " ", ""])
            return space.join([family, *random.sample(ASIAN_GIVEN_IN_HANGUL, 2)])
        return " ".join(random.choices(self._in_hangul, k=random.choice([1, 2, 2])))
