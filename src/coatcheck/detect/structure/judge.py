"""Whether a value looks like what its label promises.

A cell of a table or a record needs only to be `plausible`. Where the structure itself
is in doubt, as in a line of prose or code, the value has to be `convincing`.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from coatcheck.detect.dictionary import is_made_of_words, is_ordinary_word
from coatcheck.detect.findings import SENSITIVE_LABELS, Finding
from coatcheck.detect.rules.recognizer import digits
from coatcheck.detect.rules.recognizers.dates import DATE
from coatcheck.detect.rules.recognizers.online import SERIAL, is_somebody
from coatcheck.detect.rules.recognizers.secrets import is_secret
from coatcheck.detect.structure.cells import Cell, trimmed
from coatcheck.detect.structure.names import is_only_a_name, kind_of
from coatcheck.detect.structure.vocabulary import USER_ID

Test = Callable[[str], object]

_NO_VALUE = frozenset(
    r"""null none nil nan nat n/a na <na> \n (null) unknown undefined string str text
    number int integer varchar date datetime required optional true false yes no
    anonymous guest hidden redacted onbekend geen nvt n.v.t. 없음 미정 해당없음
    미상 unbekannt keine inconnu aucun aucune desconocido ninguno ninguna なし 不明 无
    未知""".split()
)
MADE_OF_WORDS = SENSITIVE_LABELS | {"PERSON", "ADDRESS", "SECRET", "USERNAME"}
_WORD_CHARACTER = re.compile(r"\w")
_DIGIT = re.compile(r"\d")
_TEMPLATE = re.compile(r"\$?\{+[\w. ]+\}+|<\w+>|%\S*s")
_NETWORK_ADDRESS = re.compile(
    r"://|@|^0x|^[\w.\-]*:\d|^\d+\.\d+\.|^localhost|^[a-z_.]+$"
)
_DEGREES = re.compile(r"-?\d{1,3}\.\d{2,}")
# A mailbox that is all placeholders is nobody's.
_EMAIL = re.compile(r"""(?!f?["']?(?:\$?\{+[\w.]{1,40}\}+\.?){1,3}@)[^\s@]+@[^\s@]+""")
_DATE = re.compile(rf"(?:{DATE}|\d\d\.\d\d\.\d\d|\d{{4}}, \d\d?, \d\d?)\.?")
_TIME = re.compile(r"[T ]\d\d:\d\d[\d:.+Z]{0,20}$")
_CODE_OF_DIGITS = re.compile(r"[A-Za-z]{0,4}[\d(+*\-](?:[\dA-Z()+*./\-]| (?!/))*")
_NAME_WORD = r"[A-ZÀ-ÞĀ-Ž](?:[^\W\d_]|['.\-])*+"
_PARTICLE = "(?:van|de|der|den|het|ter|ten|von|el|al|da|di|du|la|le|bin|'t)"
_PROPER_NAME = re.compile(
    rf"(?:{_PARTICLE} ){{0,2}}{_NAME_WORD}"
    rf"(?:,? (?:{_PARTICLE} ){{0,2}}{_NAME_WORD}){{0,3}}"
    r"|[가-힣](?: [가-힣]){2,3}|[가-힣] ?[가-힣]{0,4}"
    r"|[一-鿿々]{1,4} ?(?:[一-鿿々]{1,3}|[ぁ-ん]{2,3})?|[ァ-ー]{2,12}(?: [ァ-ー]{2,8})?"
)
_CAMEL_CASE = re.compile(r"[a-z]{3}[A-Z]")
_POSTAL_CHARACTERS = re.compile(r"[\w\s,.'#/()\-°〒]+")
_HOUSE_NUMBER = re.compile(r"(?<![A-Za-z\d])\d")
_HANDLE = re.compile(r"[\w.\-]{3,40}")
_EXPRESSION = re.compile(
    r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[\w.]+[(\[<].*|[A-Za-z]+(?:_[A-Za-z]+)+"
    r"|[$<{\[(`/~].*|.*[,;({\[]"
)
_SHORT_TERM = re.compile(r"[^\W_][\w\-/]*+(?:,? [\w\-/]++){0,3}")


def _number_with_digits(least: int) -> Test:
    def is_number(value: str) -> bool:
        return len(value) <= 48 and value.count(" ") < 9 and len(digits(value)) >= least

    return is_number


def _is_name(value: str) -> bool:
    if len(value) > 200 or value.count(" ") >= 8:
        return False
    return not value.isdigit() and not _TEMPLATE.fullmatch(value)


def _is_address(value: str) -> bool:
    return len(value) <= 200 and not _NETWORK_ADDRESS.search(value)


def _is_birth_date(value: str) -> bool:
    return len(value) <= 48 and (len(digits(value)) >= 4 or is_date(value))


def _is_password(value: str) -> bool:
    is_sentence = value.count(" ") > 3 and is_ordinary_word(value.split(None, 1)[0])
    return not is_sentence and is_secret(value)


def _is_username(value: str) -> bool:
    return is_somebody(value) and " " not in value


def _is_user_id(value: str) -> bool:
    return _is_username(value) and not SERIAL.fullmatch(value)


def _is_online_id(value: str) -> bool:
    return len(value) > 5 and " " not in value and _DIGIT.search(value) is not None


def _is_customer_id(value: str) -> bool:
    """A short number is the key of a row, which says nothing outside its table."""
    return 4 <= len(value) <= 48 and value.count(" ") < 4 and bool(digits(value))


def _is_trait(value: str) -> bool:
    return len(value) <= 120


_PLAUSIBLE: dict[str, Test] = {
    "PERSON": _is_name,
    "PHONE": _number_with_digits(6),
    "ADDRESS": _is_address,
    "BIRTH_DATE": _is_birth_date,
    "NATIONAL_ID": _number_with_digits(3),
    "BANK": _number_with_digits(4),
    "CARD": _number_with_digits(3),
    "SECRET": _is_password,
    "USERNAME": _is_username,
    USER_ID: _is_user_id,
    "ONLINE_ID": _is_online_id,
    "CUSTOMER_ID": _is_customer_id,
    "GPS": _DEGREES.fullmatch,
    "VEHICLE": _number_with_digits(1),
    "EMAIL": _EMAIL.fullmatch,
    **dict.fromkeys(SENSITIVE_LABELS, _is_trait),
}


def is_date(value: str) -> bool:
    return len(value) <= 48 and _DATE.fullmatch(_TIME.sub("", value)) is not None


def _is_proper_name(value: str) -> bool:
    if not _PROPER_NAME.fullmatch(value) or _CAMEL_CASE.search(value):
        return False
    return not is_only_a_name(value)


def _is_postal(value: str) -> bool:
    if value.count(" ") > 14 or not _POSTAL_CHARACTERS.fullmatch(value):
        return False
    if value.count(" ") > 6 and value[1:].islower() and value.isascii():
        return False
    if len(value) < 4 or _EXPRESSION.fullmatch(value) or is_date(value):
        return False
    return _HOUSE_NUMBER.search(value) is not None


def _is_made_up(value: str) -> bool:
    """One word that no dictionary has, and that is no piece of code."""
    if len(value) < 4 or " " in value or _EXPRESSION.fullmatch(value):
        return False
    if value.isalpha():
        return value.isascii() and not is_made_of_words(value)
    return not all(map(is_ordinary_word, value.rstrip(".:?!").split("-")))


def _is_handle(value: str) -> bool:
    if not _HANDLE.fullmatch(value) or kind_of(value):
        return False
    return not value.isascii() or not is_made_of_words(value.lower())


_CONVINCING: dict[str, Test] = {
    "PERSON": _is_proper_name,
    "ADDRESS": _is_postal,
    "BIRTH_DATE": is_date,
    "SECRET": _is_made_up,
    "USERNAME": _is_handle,
    USER_ID: _is_handle,
    "ONLINE_ID": _HANDLE.fullmatch,
    "CUSTOMER_ID": _CODE_OF_DIGITS.fullmatch,
    **dict.fromkeys(
        ("PHONE", "NATIONAL_ID", "BANK", "CARD", "VEHICLE"), _CODE_OF_DIGITS.fullmatch
    ),
    **dict.fromkeys(SENSITIVE_LABELS, _SHORT_TERM.fullmatch),
}


def is_empty(value: str) -> bool:
    return value.lower() in _NO_VALUE or not _WORD_CHARACTER.search(value)


def is_plausible(label: str | None, value: str) -> bool:
    """Whether a field with this label may well hold the value."""
    if label not in _PLAUSIBLE or is_empty(value):
        return False
    return bool(_PLAUSIBLE[label](value))


def is_convincing(label: str | None, value: str) -> bool:
    """Whether the value has the very form that such values have."""
    if len(value) > 200 or not is_plausible(label, value):
        return False
    return label not in _CONVINCING or bool(_CONVINCING[label](value))


def is_data(label: str | None, value: str) -> bool:
    """Whether these words may be the value, being neither a sentence nor code."""
    if label not in MADE_OF_WORDS or not is_plausible(label, value):
        return False
    if contradicts(label, value) or "(" in value or " / " in value:
        return False
    return value.count(" ") < 6 and not _EXPRESSION.fullmatch(value)


def contradicts(label: str | None, value: str) -> bool:
    """Whether the value speaks against standing in a field with this label."""
    if label not in _PLAUSIBLE or label == USER_ID or is_empty(value):
        return False
    if label in ("SECRET", "USERNAME", "CUSTOMER_ID"):
        return is_only_a_name(value) and label != "SECRET"
    return is_only_a_name(value) or not is_plausible(label, value)


def findings_in(text: str, cells: Iterable[Cell], reason: str) -> Iterator[Finding]:
    """The cells whose values are plausible under their labels."""
    for cell in cells:
        label = cell.column.label
        if label is None:
            continue
        start, end = trimmed(text, cell.start, cell.end)
        if is_plausible(label, text[start:end]):
            label = "USERNAME" if label == USER_ID else label
            yield Finding(start, end, label, 0.9, reason)
