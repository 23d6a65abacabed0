"""The phrases by which a known value is recognised where it recurs."""

import re
from collections.abc import Iterator, Sequence

from coatcheck.detect.dictionary import SURNAME_PARTICLES
from coatcheck.detect.findings import NAME_LABELS

_PARTICLES = SURNAME_PARTICLES.union(
    "della dos das des bin ben ibn ait the and mac aan uit voor onder".split()
)
_NAME_PART = re.compile(r"[^\W\d_]{2,}(?:'[^\W\d_]{2,})?")
_HANGUL = re.compile("[가-힣]*")
_JAPANESE_FULL_NAME = re.compile("[一-鿿々]{4}")  # most surnames have two characters
# A repeat of these, with other separators, has no form that would give it away.
_KNOWN_BY_THEIR_NAME = frozenset({"NATIONAL_ID", "BANK", "CUSTOMER_ID"})
_GROUPED_NUMBER = re.compile(r"\d(?:[ \-]?\d){8,18}")
_MAY_BE_SHORT_NUMBERS = _KNOWN_BY_THEIR_NAME | {"PHONE"}
_SHORT_NUMBER = re.compile(r"\d(?:[ \-]?\d){6,7}")
_GROUP_SEPARATOR = re.compile(r"[ \-]")
_LINE_OF_ADDRESS = re.compile(r"[^,\s][^,\r\n]{7,}+")
_STREET_AND_NUMBER = re.compile(r"[^\W\d] \d|\d[a-z]? [^\W\d]")
# Dutch or British. Five bare digits would recur by chance.
_POSTCODE = re.compile(
    r"\b(?:([1-9]\d{3}) ?(?!in|te|of|en|at|on|to|st|nd|rd|th)([a-z]{2})"
    r"|([a-z]{1,2}\d[a-z\d]?) ?(\d[a-z]{2}))\b"
)


def phrases_of(whole: str, label: str) -> list[str]:
    """A value, with its telling parts and a long number's other spellings."""
    if not whole:
        return []
    if label in NAME_LABELS:
        return _name_and_its_parts(whole)
    if label == "ADDRESS":
        return sorted({whole, *_telling_parts_of_address(whole)})
    if groups := _groups_of_number(whole, label):
        return sorted({whole, "".join(groups), " ".join(groups), "-".join(groups)})
    return [whole]


def _groups_of_number(number: str, label: str) -> Sequence[str]:
    """How people would group its digits. Empty if no repeat needs them."""
    if label in _KNOWN_BY_THEIR_NAME and _GROUPED_NUMBER.fullmatch(number):
        if number.isdigit():
            return [number[at : at + 4] for at in range(0, len(number), 4)]
        return _GROUP_SEPARATOR.split(number)
    if label in _MAY_BE_SHORT_NUMBERS and _SHORT_NUMBER.fullmatch(number):
        digits = _GROUP_SEPARATOR.sub("", number)
        return digits[:-4], digits[-4:]
    return ()


def _name_and_its_parts(name: str) -> list[str]:
    if len(name) == 1:  # a Korean surname, which is a common word too
        return []
    if _HANGUL.fullmatch(name):
        return [name, name[-2:]] if len(name) in (3, 4) else [name]
    if _JAPANESE_FULL_NAME.fullmatch(name):
        return [name, name[:2]]
    parts = _NAME_PART.findall(name)
    return [name, *(part for part in parts if part not in _PARTICLES)]


def _telling_parts_of_address(address: str) -> Iterator[str]:
    """Each line with a number, and the postcode with and without its space."""
    yield from filter(_STREET_AND_NUMBER.search, _LINE_OF_ADDRESS.findall(address))
    for postcode in _POSTCODE.finditer(address):
        halves = list(filter(None, postcode.groups()))
        yield "".join(halves)
        yield " ".join(halves)
