"""What a phone number shows by itself, according to the world's numbering plans."""

import re
from collections.abc import Iterable
from enum import Enum, auto

import phonenumbers
from phonenumbers import PhoneNumberType

# Without a country code a number is read in these first, and then in the others.
_HOME_REGIONS = ("KR", "NL", "US", "GB")
_OTHER_REGIONS = "AU BE BR CH CN DE ES FR IE IN IT JP MX NZ SE SG ZA".split()
_SERVICES = frozenset(
    {
        PhoneNumberType.TOLL_FREE,
        PhoneNumberType.SHARED_COST,
        PhoneNumberType.UAN,
    }
)
# Service ranges of many countries. A number in them need not be in use.
_SERVICE_RANGE = re.compile(
    r"1?(?:8(?:00|33|44|55|66|77|88)|900)[2-9]\d{6}|1[38]00\d{6,7}|0[89]00\d{3,7}"
    r"|1[568]\d{6}|116\d{3}|0120\d{6}"
)
_ROTTERDAM = re.compile(r"010\d{7}")  # Korea's mobile numbers have one digit more
_INDIA = "91"  # where help lines and shops have mobile numbers too
_EXTENSION = re.compile("x|ext")
_NOT_A_DIGIT = re.compile(r"[^0-9]")


class PhoneKind(Enum):
    SERVICE = auto()  # emergency, toll-free, premium, or an organisation's range
    MOBILE = auto()
    LINE = auto()  # a home's or a business's; or the plan does not tell


def phone_kind(value: str) -> PhoneKind:
    number = _NOT_A_DIGIT.sub("", _EXTENSION.split(value)[0])
    if not number:  # spelt out, as no business writes its own
        return PhoneKind.MOBILE
    if "+" in value or number.startswith("00"):
        return _international_kind(number.lstrip("0"))
    if _SERVICE_RANGE.fullmatch(number) or _are_emergency_numbers(value):
        return PhoneKind.SERVICE
    if _ROTTERDAM.fullmatch(number):
        return PhoneKind.LINE
    if types := _types(number, _HOME_REGIONS):
        return _kind_of(types)
    types = _types(number, _OTHER_REGIONS)
    if types & _SERVICES and PhoneNumberType.MOBILE not in types:
        return PhoneKind.SERVICE
    return PhoneKind.LINE


def _international_kind(number: str) -> PhoneKind:
    types = _types(f"+{number}", [None])
    if PhoneNumberType.PREMIUM_RATE in types:
        return PhoneKind.SERVICE
    if number.startswith(_INDIA) and PhoneNumberType.MOBILE in types:
        return PhoneKind.LINE
    return _kind_of(types)


def _kind_of(types: set[int]) -> PhoneKind:
    if PhoneNumberType.MOBILE in types:
        return PhoneKind.MOBILE
    if types and types <= _SERVICES:
        return PhoneKind.SERVICE
    return PhoneKind.LINE


def _types(number: str, regions: Iterable[str | None]) -> set[int]:
    """Its types in the regions where people would write it this way."""
    types = set()
    for region in regions:
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        kind = phonenumbers.number_type(parsed)
        if kind != PhoneNumberType.UNKNOWN and _is_written_as(parsed, number):
            types.add(kind)
    return types


def _is_written_as(parsed: phonenumbers.PhoneNumber, number: str) -> bool:
    """`415 555 0199` is no Dutch number, since that would begin with a zero."""
    if number.lstrip("+").startswith(str(parsed.country_code)):
        return True
    national = phonenumbers.PhoneNumberFormat.NATIONAL
    return _NOT_A_DIGIT.sub("", phonenumbers.format_number(parsed, national)) == number


def _are_emergency_numbers(value: str) -> bool:
    """Such as `911/112/999`, which the detector reads as one number."""
    return all(map(_is_emergency_number, filter(None, _NOT_A_DIGIT.split(value))))


def _is_emergency_number(number: str) -> bool:
    regions = (*_HOME_REGIONS, "AU")
    return any(phonenumbers.is_emergency_number(number, each) for each in regions)
