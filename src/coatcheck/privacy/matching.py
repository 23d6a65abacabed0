"""Finds given values in a text, in any case, spacing or disguise."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import Any

from coatcheck.text import fold, folded, lowered, spellings_of

_GAP_SIGNS = "().-/+_,'"
_GAP = rf"[\s{re.escape(_GAP_SIGNS)}]{{0,3}}"
_LAST_SPACE = 0x3000
_SPACES = "".join(filter(str.isspace, map(chr, range(_LAST_SPACE + 1))))
_GAP_BYTES = bytes(set((_GAP_SIGNS + _SPACES).encode()))
_NO_LETTER_BEFORE = r"(?<![a-z0-9à-ÿ])"
_NO_LETTER_AFTER = r"(?![a-z0-9à-ÿ])"
_NO_ADDRESS_BEFORE = r"(?<![a-z0-9])(?<![a-z0-9][._\-])"
_NO_ADDRESS_AFTER = r"(?![a-z0-9]|[.\-][a-z0-9]{2})"
_NEVER = "(?!)"
# NULs fold away, so these two show UTF-16 as well.
_ENCODINGS = ("utf-8", "cp949")
_CONTROL_BYTES = bytes([*range(1, 9), *range(14, 27)])
_BINARY_SHARE = 0.04  # of control bytes; compressed data has twice as many
_READABLE = r"[^\ufffd\x01-\x08\x0e-\x1a]"
_LONG_RUN = 8  # characters; noise has few of these
# No value matches across it, and it needs no folding.
_BETWEEN_TEXTS = "\n\N{MULTIPLICATION SIGN}\n"


def _expression(form: str) -> str:
    if "@" in form:
        return _NO_ADDRESS_BEFORE + re.escape(form) + _NO_ADDRESS_AFTER
    if not form.isalnum():
        # Only separators: with gaps between them, matching would be exponential.
        return _NO_LETTER_BEFORE + re.escape(form) + _NO_LETTER_AFTER
    spaced = _GAP.join(map(re.escape, form))
    if form.isdigit():
        spaced = r"\+?" + spaced
    return _NO_LETTER_BEFORE + spaced + _NO_LETTER_AFTER


def _squeezed(text: str) -> bytes:
    """The text's UTF-8, less each byte that a gap can hold.

    So wherever a form matches a text, the squeezed form is in the squeezed text.
    """
    return text.encode("utf-8", "surrogatepass").translate(None, _GAP_BYTES)


def _is_binary(data: bytes) -> bool:
    controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
    return controls > _BINARY_SHARE * len(data)


class Matcher:
    """Matches any of some values as a whole word, in any of their `forms`."""

    def __init__(self, values: Iterable[str]) -> None:
        forms: set[str] = set()
        for value in values:
            forms.update(form for form in spellings_of(value) if len(form) > 1)
        self.forms = sorted(forms, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_expression, self.forms)) or _NEVER)
        # A row of separators tells nothing about a person.
        telling = [form for form in forms if form.isalnum() or "@" in form]
        self._squeezed_forms = [_squeezed(form) for form in telling]

    def is_in(self, text: str) -> bool:
        lower = lowered(folded(text))
        return self._may_be_in(lower) and self._pattern.search(lower) is not None

    def which_hold(self, values: Sequence[Any]) -> list[int]:
        """The indexes of the JSON values in whose strings it finds a match.

        Few hold one, so it first tries them all together.
        """
        strings: list[str] = []
        _collect_strings(values, strings)
        # One character beyond ASCII makes all of a text slow to fold and to lower.
        plain = " ".join(filter(str.isascii, strings))
        others = " ".join(filterfalse(str.isascii, strings))
        if not any(self._may_be_in(lowered(folded(each))) for each in (plain, others)):
            return []
        texts = enumerate(map(all_text, values))
        return [index for index, text in texts if self.is_in(text)]

    def is_in_bytes(self, data: bytes) -> bool:
        """Whether a file holds a value as plain text."""
        if _is_binary(data) and not self._may_be_in_binary(data):
            return False
        return any(self.is_in(data.decode(each, "ignore")) for each in _ENCODINGS)

    def replaced(self, text: str, mark: str) -> str:
        """The text with `mark` in place of each match."""
        if not self.is_in(text):
            return text
        reading = fold(text)
        parts = []
        copied_to = 0
        for match in self._pattern.finditer(lowered(reading.text)):
            start, end = reading.source_span(*match.span())
            parts += [text[copied_to:start], mark]
            copied_to = end
        return "".join([*parts, text[copied_to:]])

    def _may_be_in_binary(self, data: bytes) -> bool:
        """Pictures and PDFs are large, and their noise is very slow to fold."""
        least = min([_LONG_RUN, *map(len, self.forms)])
        readable = re.compile(f"{_READABLE}{{{least},}}")
        runs = " ".join(readable.findall(data.decode("utf-8", "replace")))
        if self._may_be_in(lowered(folded(runs))):
            return True
        korean = (
            form.encode("cp949", "ignore") for form in self.forms if not form.isascii()
        )
        without_spaces = data.replace(b" ", b"")
        return any(form in without_spaces for form in korean)

    def _may_be_in(self, lower: str) -> bool:
        """Most texts hold none of the values, and this shows it far sooner."""
        squeezed = _squeezed(lower)
        return any(form in squeezed for form in self._squeezed_forms)


def each_string(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value, with `change` applied to every string but the keys."""
    if isinstance(value, dict):
        return {key: each_string(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [each_string(inner, change) for inner in value]
    if isinstance(value, str):
        return change(value)
    return value


def all_text(value: Any) -> str:
    """Every string of a JSON value but the keys, as one text to search."""
    strings: list[str] = []
    _collect_strings([value], strings)
    return _BETWEEN_TEXTS.join(strings)


def _collect_strings(values: Iterable[Any], strings: list[str]) -> None:
    for value in values:
        if not value:
            continue
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, dict):
            _collect_strings(value.values(), strings)
        elif isinstance(value, list):
            _collect_strings(value, strings)
