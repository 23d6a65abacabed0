"""Invented addresses, on the patterns of many countries."""

import random
import string

from faker import Faker

from training import wordlists
from training.synthetic.choices import sometimes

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
DUTCH_LEADS = ["Van ", "Prins ", "Burg. ", "Oude ", "Sint ", "2e ", "Dr. ", "Prinses ", "It ", "Het "]
DUTCH_RURAL_ENDINGS = ["akkers", "hout", "veld", "kamp", "steenweg"]
COUNTRIES = {"de": ("DE", "AT", "CH"), "fr": ("FR", "BE"), "es": ("ES", "MX", "AR", "CO")}
GERMAN_ENDINGS = ["straße", "straße", "str.", "strasse", "weg", "platz", "allee", "gasse", "ring", "damm", "ufer"]
FRENCH_KINDS = "rue rue rue Rue avenue Avenue av. boulevard bd place allée impasse chemin quai route cours".split()
SPANISH_KINDS = "Calle Calle calle C/ Avenida Av. Avda. Plaza Paseo Camino Carrera Ronda Carrer".split()
DUTCH_ADDITIONS = ["a", "B", "-2", "-III", " bis", " hs", " bus 2", " A", "-H"]


def _is_large(country: str, population: int) -> bool:
    if country in ("US", "GB", "CA"):
        return population > 60_000
    return population > 400_000


def _capitals(count: int) -> str:
    return "".join(random.choices(string.ascii_uppercase, k=count))


def _number() -> int:
    return random.randint(1, random.choice([30, 200, 200, 2000, 99999]))


class Places:
    def __init__(self) -> None:
        self._world = [Faker(locale) for locale in LOCALES]
        self._us = Faker("en_US")
        self._uk = Faker("en_GB")
        self._nl = Faker("nl_NL")
        self._kr = Faker("ko_KR")
        cities = wordlists.cities()
        self._towns = [name for name, _, _ in cities]
        self._large = [name for name, country, population in cities if _is_large(country, population)]
        self._dutch = [name for name, country, _ in cities if country in ("NL", "BE")]
        self._local = {
            lang: [name for name, country, _ in cities if country in countries] for lang, countries in COUNTRIES.items()
        }
        self._fake = {"de": Faker("de_DE"), "fr": Faker("fr_FR"), "es": Faker("es_ES")}
        self._streets = {"de": self._german_street, "fr": self._french_street, "es": self._spanish_street}
        self._korean = [name for name in wordlists.korean_words()["place"] if len(name) in (3, 4)]
        self._by_ending = {end: [name for name in self._korean if name[-1] == end] for end in "시군구동읍면리"}

    def town(self, lang: str) -> str:
        if lang == "ko":
            province = random.choice(PROVINCES)
            district = self._korean_place(random.choice("시구동"))
            bare_city = self._korean_place("시")[:-1]
            return random.choice([province, district, bare_city, self._kr.country()])
        if lang == "nl" and random.random() < 0.7:
            return random.choice(self._dutch)
        if lang == "de" and random.random() < 0.3:
            return random.choice(wordlists.german_words()["place"])
        if lang in self._local and random.random() < 0.6:
            return random.choice(self._local[lang])
        pool = random.choice([self._large, self._large, self._towns, wordlists.countries()])
        return random.choice(pool)

    def street(self, lang: str) -> str:
        if lang == "nl":
            return self._dutch_street()
        if lang == "en":
            return self._english_street()
        if lang in self._streets:
            return self._streets[lang]()
        return sometimes(0.25, f"{_number()} ") + random.choice(self._world).street_address()

    def address(self, lang: str) -> str:
        if lang == "ko":
            return self._korean_address()
        draw = random.random()
        comma = random.choice([", ", ", ", ", ", "\n", "\n", " "])
        if lang in self._local and draw < 0.9:
            town = random.choice(self._local[lang])
            postcode = f"{comma}{random.randint(1000, 99999):05} {town}"
            return self.street(lang) + random.choice(["", postcode, postcode, postcode, f", {town}"])
        dutch_share = 0.8 if lang == "nl" else 0.04
        if draw < dutch_share:
            return self._dutch_address(comma)
        if draw < 0.4:
            return self._english_address(comma)
        if draw < 0.6:
            return random.choice([self._us] * 8 + self._world).address().replace("\n", comma)
        return self._typed_into_a_form()

    def _german_street(self) -> str:
        fake = self._fake["de"]
        noun = fake.word().title()
        name = random.choice(
            [
                random.choice([fake.last_name(), noun, noun]) + random.choice(GERMAN_ENDINGS),
                f"{fake.first_name()}-{fake.last_name()}-{random.choice(GERMAN_ENDINGS).title()}",
                f"{random.choice(self._local['de'])}er {random.choice(GERMAN_ENDINGS).title()}",
                f"{random.choice(['Am', 'An der', 'Im', 'Zum', 'Auf dem'])} {noun}",
            ]
        )
        return f"{name} {random.randint(1, 180)}" + sometimes(0.25, random.choice(["a", "b", " c", "/3", "-12"]))

    def _french_street(self) -> str:
        fake = self._fake["fr"]
        names = [
            f"{fake.first_name()} {fake.last_name()}",
            f"de {random.choice(self._local['fr'])}",
            f"{random.choice(['de la', 'du', 'des', 'du Général'])} {fake.word().title()}",
            f"Saint-{fake.first_name()}",
        ]
        number = str(random.randint(1, 220)) + sometimes(0.3, random.choice([",", ",", " bis", " ter"]))
        flat = sometimes(0.2, random.choice([f", appt {random.randint(1, 90)}", ", bâtiment B", ", 3e étage"]))
        return f"{number} {random.choice(FRENCH_KINDS)} {random.choice(names)}{flat}"

    def _spanish_street(self) -> str:
        fake = self._fake["es"]
        names = [
            f"{fake.first_name()} {fake.last_name()}",
            f"de {random.choice(self._local['es'])}",
            random.choice(["", "de la ", "del ", "de los "]) + fake.word().title(),
            f"San {fake.first_name()}",
        ]
        number = random.choice([" ", ", ", " nº ", " #", " No. "]) + str(random.randint(1, 320))
        floor = random.randint(1, 9)
        flats = [f", {floor}º B", f", {floor}º izda.", f", piso {floor}", f" {floor}A", f", Col. {fake.last_name()}"]
        flat = sometimes(0.45, random.choice(flats))
        return f"{random.choice(SPANISH_KINDS)} {random.choice(names)}{number}{flat}"

    def _dutch_street(self) -> str:
        family_name = self._nl.last_name()
        town = random.choice(self._dutch)
        full_name = f"{self._nl.first_name()} {self._nl.last_name()}"
        stem = random.choice([family_name, town, full_name])
        lead = sometimes(0.15, random.choice(DUTCH_LEADS))
        usual = lead + stem[0].upper() + stem[1:] + random.choice(DUTCH_ENDINGS)
        listed = self._nl.street_name()
        rural = self._nl.word().title() + random.choice(DUTCH_RURAL_ENDINGS)
        name = random.choice([usual] * 5 + [listed, rural, f"Laan van {stem}", f"De {stem.split()[-1]}"])
        number = random.randint(1, 320)
        addition = sometimes(0.3, random.choice(DUTCH_ADDITIONS))
        return f"{name} {number}{addition}"

    def _dutch_address(self, comma: str) -> str:
        digits = random.randint(1000, 9999)
        space = random.choice([" ", " ", ""])
        postcode = f"{digits}{space}{_capitals(2)}"
        town = random.choice(self._dutch)
        in_full = f"{comma}{postcode} {town}"
        return self._dutch_street() + random.choice(["", in_full, in_full, f", {town}", f", {town}", f" in {town}"])

    def _english_street(self) -> str:
        family_name = self._us.last_name()
        word = self._us.word().title()
        two_words = f"{self._us.word()} {self._us.word()}".title()
        ordinal = f"{random.randint(4, 99)}th"
        name = random.choice([family_name, word, two_words, ordinal])
        number = _number()
        lead = sometimes(0.15, random.choice(["N ", "W. ", "East ", "SW ", "Old "]))
        return f"{number} {lead}{name} {random.choice(STREET_ENDINGS)}"

    def _english_address(self, comma: str) -> str:
        american = f"{self.town('en')}, {self._us.state_abbr()} {self._us.zipcode()}"
        british = self.town("en") + random.choice([" ", comma]) + self._uk.postcode()
        town = random.choice([american, american, british])
        street = self._english_street()
        unit = sometimes(0.4, random.choice([", ", " "]) + self._unit())
        return street + unit + sometimes(0.75, comma + town)

    def _unit(self) -> str:
        kind = random.choice(["Apt", "Apt.", "Apt.", "Suite", "Suite", "Unit", "Flat", "Floor", "#"])
        return f"{kind} {random.randint(1, 999)}{sometimes(0.2, random.choice('ABCD'))}"

    def _typed_into_a_form(self) -> str:
        town = random.choice(self._towns)
        street = random.choice([self.street("world")] * 5 + [self.street("en"), f"P.O. Box {_number()}"])
        rest = [
            sometimes(0.5, self._unit()),
            sometimes(0.75, random.choice([town, town, town.upper()])),
            sometimes(0.3, _capitals(random.choice([2, 2, 3]))),
            sometimes(0.45, random.choice(wordlists.countries())),
            sometimes(0.55, random.choice([self._us, *self._world]).postcode()),
        ]
        return street + "".join(random.choice([", ", ", ", " ", " ", "\n", "\n "]) + part for part in rest if part)

    def _korean_place(self, ending: str) -> str:
        return random.choice(self._by_ending[ending])

    def _korean_address(self) -> str:
        district = self._korean_district()
        stem = self._korean_place("동")[:-1]
        street = _korean_street(stem)
        building = self._korean_building()
        door = _korean_door()
        if random.random() < 0.1:
            return f"{building} {door}"
        comma = random.choice([", ", " "])
        inside = sometimes(0.65, comma + sometimes(0.5, building + " ") + door)
        neighbourhood = sometimes(0.12, f" ({stem}동)")
        province = sometimes(0.8, random.choice(PROVINCES) + " ")
        return sometimes(0.8, f"{province}{district} ") + street + inside + neighbourhood

    def _korean_district(self) -> str:
        place = self._korean_place
        borough = place("구")
        city = place("시")
        borough_of_city = f"{place('시')} {place('구')}"
        town_of_county = f"{place('군')} {place(random.choice('읍면'))}"
        return random.choice([borough, city, borough_of_city, town_of_county])

    def _korean_building(self) -> str:
        stem = self._korean_place("동")[:-1]
        middle = sometimes(0.3, random.choice(["마을", "그린", "현대", "센트럴"]))
        return stem + middle + random.choice(BUILDINGS)


def _korean_street(stem: str) -> str:
    number = str(random.randint(1, 600)) + sometimes(0.3, f"-{random.randint(1, 30)}")
    side_streets = [f"로{random.randint(1, 99)}길", f"로 {random.randint(1, 300)}번길"]
    road = stem + random.choice(["로", "로", "대로", "길", "중앙로", *side_streets])
    by_lot = f"{stem}동 {number}{sometimes(0.3, '번지')}"
    return random.choice([f"{road} {number}"] * 3 + [by_lot])


def _korean_door() -> str:
    in_block = f"{random.randint(101, 320)}동 {random.randint(101, 2504)}호"
    flat = f"{random.randint(101, 1504)}호"
    floor = f"{random.randint(1, 25)}층"
    return random.choice([in_block, in_block, flat, floor])
