"""Invented addresses, on the patterns of many countries."""

import random
import string

from faker import Faker

from training import wordlists

LOCALES = (
    "en_GB en_AU en_CA en_IE en_NZ en_IN de_DE de_AT de_CH fr_FR fr_CA es_ES es_MX it_IT pt_BR pt_PT pl_PL cs_CZ "
    "da_DK sv_SE no_NO fi_FI hu_HU hr_HR sl_SI sk_SK ro_RO nl_BE nl_NL id_ID el_GR"
).split()
STREET_ENDINGS = (
    "St St. Street Rd Road Ave Avenue Blvd Lane Ln Drive Dr Way Court Ct Place Terrace Close Crescent Square "
    "Parkway Highway Quay Circle Gardens Row"
).split()
DUTCH_ENDINGS = "straat laan weg plein gracht kade singel dijk hof pad dreef steeg park markt wal ring erf baan".split()
PROVINCES = (
    "서울 서울시 서울특별시 부산 부산광역시 대구광역시 인천 인천광역시 광주광역시 대전 대전광역시 울산광역시 "
    "세종특별자치시 경기 경기도 강원도 강원특별자치도 충북 충청북도 충남 충청남도 전북 전라북도 전남 전라남도 "
    "경북 경상북도 경남 경상남도 제주특별자치도"
).split()
BUILDINGS = (
    "아파트 아파트 빌라 오피스텔 타워 빌딩 맨션 자이 래미안 푸르지오 힐스테이트 아이파크 e편한세상 주공아파트 "
    "하이츠 캐슬 센터 프라자"
).split()


def _number() -> int:
    return random.randint(1, random.choice([30, 200, 200, 2000, 99999]))


def _sometimes(chance: float, text: str) -> str:
    return text if random.random() < chance else ""


class Places:
    def __init__(self) -> None:
        self._world = [Faker(locale) for locale in LOCALES]
        self._us, self._uk, self._nl, self._kr = (Faker(locale) for locale in ("en_US", "en_GB", "nl_NL", "ko_KR"))
        cities = wordlists.cities()
        self._towns = [name for name, _, _ in cities]
        self._large = [
            name for name, at, people in cities if people > (60_000 if at in ("US", "GB", "CA") else 400_000)
        ]
        self._dutch = [name for name, country, _ in cities if country in ("NL", "BE")]
        self._korean = [name for name in wordlists.korean_words()["place"] if len(name) in (3, 4)]
        self._by_ending = {end: [name for name in self._korean if name[-1] == end] for end in "시군구동읍면리"}

    def town(self, lang: str) -> str:
        if lang == "ko":
            return random.choice(
                [
                    random.choice(PROVINCES),
                    self._korean_place(random.choice("시구동")),
                    self._korean_place("시")[:-1],
                    self._kr.country(),
                ]
            )
        if lang == "nl" and random.random() < 0.7:
            return random.choice(self._dutch)
        return random.choice(random.choice([self._large, self._large, self._towns, wordlists.countries()]))

    def street(self, lang: str) -> str:
        if lang == "nl":
            stem = random.choice(
                [self._nl.last_name(), random.choice(self._dutch), f"{self._nl.first_name()} {self._nl.last_name()}"]
            )
            name = (
                _sometimes(
                    0.15,
                    random.choice(
                        ["Van ", "Prins ", "Burg. ", "Oude ", "Sint ", "2e ", "Dr. ", "Prinses ", "It ", "Het "]
                    ),
                )
                + stem[0].upper()
                + stem[1:]
            )
            name = random.choice(
                [name + random.choice(DUTCH_ENDINGS)] * 5
                + [
                    self._nl.street_name(),
                    self._nl.word().title() + random.choice(["akkers", "hout", "veld", "kamp", "steenweg"]),
                    f"Laan van {stem}",
                    f"De {stem.split()[-1]}",
                ]
            )
            return f"{name} {random.randint(1, 320)}" + _sometimes(
                0.3, random.choice(["a", "B", "-2", "-III", " bis", " hs", " bus 2", " A", "-H"])
            )
        if lang == "en":
            name = random.choice(
                [
                    self._us.last_name(),
                    self._us.word().title(),
                    f"{self._us.word()} {self._us.word()}".title(),
                    f"{random.randint(4, 99)}th",
                ]
            )
            return (
                f"{_number()} {_sometimes(0.15, random.choice(['N ', 'W. ', 'East ', 'SW ', 'Old ']))}{name} "
                f"{random.choice(STREET_ENDINGS)}"
            )
        return _sometimes(0.25, f"{_number()} ") + random.choice(self._world).street_address()

    def _unit(self) -> str:
        kind = random.choice(["Apt", "Apt.", "Apt.", "Suite", "Suite", "Unit", "Flat", "Floor", "#"])
        return f"{kind} {random.randint(1, 999)}{_sometimes(0.2, random.choice('ABCD'))}"

    def address(self, lang: str) -> str:
        if lang == "ko":
            return self._korean_address()
        draw, comma = random.random(), random.choice([", ", ", ", ", ", "\n", "\n", " "])
        if draw < (0.8 if lang == "nl" else 0.04):
            digits, space = random.randint(1000, 9999), random.choice([" ", " ", ""])
            postcode = f"{digits}{space}{''.join(random.choices(string.ascii_uppercase, k=2))}"
            town = random.choice(self._dutch)
            return self.street("nl") + random.choice(
                ["", f"{comma}{postcode} {town}", f"{comma}{postcode} {town}", f", {town}", f", {town}", f" in {town}"]
            )
        if draw < 0.4:
            town = random.choice(
                [f"{self.town('en')}, {self._us.state_abbr()} {self._us.zipcode()}"] * 2
                + [f"{self.town('en')}{random.choice([' ', comma])}{self._uk.postcode()}"]
            )
            return (
                self.street("en")
                + _sometimes(0.4, random.choice([", ", " "]) + self._unit())
                + _sometimes(0.75, comma + town)
            )
        if draw < 0.6:
            return random.choice([self._us] * 8 + self._world).address().replace("\n", comma)
        return self._typed_into_a_form()

    def _typed_into_a_form(self) -> str:
        town = random.choice(self._towns)
        street = random.choice([self.street("world")] * 5 + [self.street("en"), f"P.O. Box {_number()}"])
        rest = [
            _sometimes(0.5, self._unit()),
            _sometimes(0.75, random.choice([town, town, town.upper()])),
            _sometimes(0.3, "".join(random.choices(string.ascii_uppercase, k=random.choice([2, 2, 3])))),
            _sometimes(0.45, random.choice(wordlists.countries())),
            _sometimes(0.55, random.choice([self._us, *self._world]).postcode()),
        ]
        return street + "".join(random.choice([", ", ", ", " ", " ", "\n", "\n "]) + part for part in rest if part)

    def _korean_place(self, ending: str) -> str:
        return random.choice(self._by_ending[ending])

    def _korean_address(self) -> str:
        district = random.choice(
            [
                self._korean_place("구"),
                self._korean_place("시"),
                f"{self._korean_place('시')} {self._korean_place('구')}",
                f"{self._korean_place('군')} {self._korean_place(random.choice('읍면'))}",
            ]
        )
        stem, number = (
            self._korean_place("동")[:-1],
            f"{random.randint(1, 600)}{_sometimes(0.3, f'-{random.randint(1, 30)}')}",
        )
        road = stem + random.choice(
            ["로", "로", "대로", "길", "중앙로", f"로{random.randint(1, 99)}길", f"로 {random.randint(1, 300)}번길"]
        )
        street = random.choice([f"{road} {number}"] * 3 + [f"{stem}동 {number}{_sometimes(0.3, '번지')}"])
        building = (
            self._korean_place("동")[:-1]
            + _sometimes(0.3, random.choice(["마을", "그린", "현대", "센트럴"]))
            + random.choice(BUILDINGS)
        )
        door = random.choice(
            [f"{random.randint(101, 320)}동 {random.randint(101, 2504)}호"] * 2
            + [f"{random.randint(101, 1504)}호", f"{random.randint(1, 25)}층"]
        )
        if random.random() < 0.1:
            return f"{building} {door}"
        inside = _sometimes(0.65, random.choice([", ", " "]) + _sometimes(0.5, building + " ") + door) + _sometimes(
            0.12, f" ({stem}동)"
        )
        return _sometimes(0.8, _sometimes(0.8, random.choice(PROVINCES) + " ") + district + " ") + street + inside
