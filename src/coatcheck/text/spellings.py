"""Every normalised form that one identifier may have been stored in."""

import re

import phonenumbers

from coatcheck.text.folding import folded, normalised

_HOME_REGIONS = ("NL", "KR", "US", "GB", "BE", "DE")


def spellings_of(identifier: str) -> set[str]:
    """Case and spacing never count; a phone number also has its national and international forms."""
    text = folded(identifier).strip()
    forms = {normalised(text)}
    if re.fullmatch(r"[+(]{0,2}\d[\d ().\-/]{6,24}", text):
        for number in _as_phone_numbers(text):
            country, rest = (
                number.country_code,
                phonenumbers.national_significant_number(number),
            )
            national = normalised(
                phonenumbers.format_number(
                    number, phonenumbers.PhoneNumberFormat.NATIONAL
                )
            )
            forms |= {
                national,
                f"{country}{rest}",
                f"00{country}{rest}",
                f"{country}0{rest}",
                f"00{country}0{rest}",
            }
    return forms


def _as_phone_numbers(text: str) -> list[phonenumbers.PhoneNumber]:
    is_international = text.lstrip("(").startswith(("+", "00"))
    found = []
    for region in (None,) if is_international else _HOME_REGIONS:
        try:
            found.append(phonenumbers.parse(re.sub(r"^00", "+", text), region))
        except phonenumbers.NumberParseException:
            continue
    # Digits in national form belong to the first country in which they are a real number.
    return (
        found
        if is_international
        else [number for number in found if phonenumbers.is_valid_number(number)][:1]
    )
