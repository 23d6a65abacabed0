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
_NOT_ASCII = bytes(range(128, 256))
_SHORTEST_ASCII = 4
_ESCAPED_TEXT = re.compile(
    rb"(?:%[0-9A-Fa-f]{2}|&#?\w{2,8};|\\u[0-9A-Fa-f]{4})[ -~]{6}"
)
_AROUND_AN_ESCAPE = 200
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


def _holds_short_form(data: bytes, form: str) -> bool:
    """One with few ASCII letters, such as a Korean name."""
    squeezed = data.lower().translate(None, _GAP_BYTES)
    for spelling in {form, form.title(), form.upper()}:
        for encoding in _ENCODINGS:
            encoded = spelling.encode(encoding, "ignore").lower()
            wanted = encoded.translate(None, _GAP_BYTES)
            if wanted and wanted in squeezed:
                return True
    return False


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
        data = data.replace(b"\0", b"")
        in_ascii = data.lower().translate(None, _GAP_BYTES + _NOT_ASCII)
        for form in self.forms:
            letters = _squeezed(form).translate(None, _NOT_ASCII)
            if len(letters) >= _SHORTEST_ASCII:
                if letters in in_ascii:
                    return True
            elif _holds_short_form(data, form):
                return True
        for escape in _ESCAPED_TEXT.finditer(data):
            start = max(escape.start() - _AROUND_AN_ESCAPE, 0)
            around = data[start : escape.end() + _AROUND_AN_ESCAPE]
            if self.is_in(around.decode("utf-8", "ignore")):
                return True
        return False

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
