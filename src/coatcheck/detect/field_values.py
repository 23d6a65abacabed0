"""Finds the values of telling fields, where they look like what the name promises."""

import re
from collections.abc import Callable, Iterator

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.field_names import label_of
from coatcheck.detect.findings import Finding
from coatcheck.detect.rules.recognizer import digits
from coatcheck.detect.rules.recognizers.online import SERIAL, is_somebody
from coatcheck.detect.rules.recognizers.secrets import is_secret

_NO_VALUE = frozenset(
    """null none nil nan n/a na unknown undefined string str text number int integer
    required optional true false yes no anonymous guest hidden redacted onbekend geen
    nvt n.v.t. 없음 미정 해당없음 미상""".split()
)
_WORD_CHARACTER = re.compile(r"\w")
_DIGIT = re.compile(r"\d")
_TEMPLATE = re.compile(r"\$?\{+[\w. ]+\}+|<\w+>|%\S*s")
_NETWORK_ADDRESS = re.compile(
    r"://|@|^0x|^[\w.\-]*:\d|^\d+\.\d+\.|^localhost|^[a-z_.]+$"
)
_DEGREES = re.compile(r"-?\d{1,3}\.\d{2,}")
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+")

_KEY_REACH = 48
_ASSIGNMENT = re.compile(r"""[:=]>? ?["'A-Z]""")
# Matched against the reversed text before the sign, so that it is tried only once.
_REVERSED_KEY = re.compile(r"""\n? ?["']?([\w\-]+(?: \w+)?)""")
_INLINE_VALUE = re.compile(
    r"""[:=]>?\ ?(?:
        "(?P<double>[^"\n]{1,200})" | '(?P<single>[^'\n]{1,200})'
      | (?P<bare>[A-Z][a-zà-ÿ]+(?:[ \-][A-Z][a-zà-ÿ]+){0,2})
        (?=\ ?(?:\r?$|[,;&|]|\ \w+=)))""",
    re.MULTILINE | re.VERBOSE,
)


def _number_with_digits(least: int) -> Callable[[str], bool]:
    def is_number(value: str) -> bool:
        return len(value) <= 48 and value.count(" ") < 9 and len(digits(value)) >= least

    return is_number


def _is_name(value: str) -> bool:
    if len(value) > 200 or value.count(" ") >= 8:
        return False
    return not value.isdigit() and not _TEMPLATE.fullmatch(value)


def _is_address(value: str) -> bool:
    return len(value) <= 200 and not _NETWORK_ADDRESS.search(value)


def _is_password(value: str) -> bool:
    is_sentence = value.count(" ") > 3 and is_ordinary_word(value.split(None, 1)[0])
    return not is_sentence and is_secret(value)


def _is_username(value: str) -> bool:
    return is_somebody(value) and " " not in value and not SERIAL.fullmatch(value)


def _is_online_id(value: str) -> bool:
    return len(value) > 5 and " " not in value and _DIGIT.search(value) is not None


_PLAUSIBLE: dict[str, Callable[[str], object]] = {
    "PERSON": _is_name,
    "PHONE": _number_with_digits(6),
    "ADDRESS": _is_address,
    "BIRTH_DATE": _number_with_digits(4),
    "NATIONAL_ID": _number_with_digits(3),
    "BANK": _number_with_digits(6),
    "CARD": _number_with_digits(3),
    "SECRET": _is_password,
    "USERNAME": _is_username,
    "ONLINE_ID": _is_online_id,
    "GPS": _DEGREES.fullmatch,
    "VEHICLE": _number_with_digits(1),
    "HEALTH": lambda value: len(value) <= 120,
    "BELIEF": lambda value: len(value) <= 60,
    "EMAIL": _EMAIL.fullmatch,
}


def by_key(label: str, text: str, start: int, end: int) -> Iterator[Finding]:
    """The value in `text[start:end]`, if a field with this label may well hold it."""
    value = text[start:end].strip()
    if value.lower() in _NO_VALUE or not _WORD_CHARACTER.search(value):
        return
    if _PLAUSIBLE[label](value):
        start = text.index(value, start)
        yield Finding(start, start + len(value), label, 0.9, "the name of its field")


def inline_fields(text: str) -> Iterator[Finding]:
    """Fields in text that is not JSON as a whole: logs, YAML, source code."""
    if ":" not in text and "=" not in text:
        return
    for sign in cancellable(_ASSIGNMENT.finditer(text)):
        value = _INLINE_VALUE.match(text, sign.start())
        if not value:
            continue
        label = _label_before(text, sign.start())
        if not label or label not in _PLAUSIBLE:
            continue
        if value.lastgroup != "bare" or label in ("PERSON", "BELIEF"):
            yield from by_key(label, text, *value.span(value.lastindex or 0))


def _label_before(text: str, sign: int) -> str | None:
    before = text[max(sign - _KEY_REACH, 0) : sign]
    key = _REVERSED_KEY.match(before[::-1])
    if not key:
        return None
    return label_of(key[1][::-1])
