"""Every normalised form that one identifier may have been stored in."""

import re
import unicodedata

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat

from coatcheck.text.folding import folded, normalised

_HOME_REGIONS = ("NL", "KR", "US", "GB", "BE", "DE")
_PHONE_SHAPE = re.compile(r"[+(]{0,2}\d[\d ().\-/]{6,24}")
_SURNAME_FIRST = re.compile(r"[^\d,@\n]{2,40},[^\d,@\n]{2,40}")
_ACCENT = re.compile("[\u0300-\u036f]")


def spellings_of(identifier: str) -> set[str]:
    """Its normalised form; for a phone number, the national and international too.

    `Surname, Given` has the form of `Given Surname` too.
    """
    text = folded(identifier).strip()
    forms = {normalised(text)}
    if _PHONE_SHAPE.fullmatch(text) and (number := _as_phone_number(text)):
        forms |= _forms_of(number)
    if "," in text:
        forms.add(normalised(given_name_first(text)))
    return forms


def given_name_first(name: str) -> str:
    """`Sanne de Wit` for `Wit, Sanne de`. Any other name stays as it is."""
    if not _SURNAME_FIRST.fullmatch(name):
        return name
    surname, given = name.split(",")
    return f"{given.strip()} {surname.strip()}"


def without_accents(text: str) -> str:
    """As people often type a name: `Zoe` for `Zoë`."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def _forms_of(number: PhoneNumber) -> set[str]:
    country = number.country_code
    rest = phonenumbers.national_significant_number(number)
    national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
    return {
        normalised(national),
        f"{country}{rest}",
        f"00{country}{rest}",
        f"{country}0{rest}",
        f"00{country}0{rest}",
    }


def _as_phone_number(text: str) -> PhoneNumber | None:
    if text.startswith("00"):
        text = "+" + text[2:]
    if text.lstrip("(").startswith(("+", "00")):
        return _parsed(text, None)
    # Digits in national form belong to the first country where they are a real number.
    for region in _HOME_REGIONS:
        number = _parsed(text, region)
        if number and phonenumbers.is_valid_number(number):
            return number
    return None


def _parsed(text: str, region: str | None) -> PhoneNumber | None:
    try:
        return phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None
