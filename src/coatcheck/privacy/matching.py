"""Finds given values in a text, in any case, spacing or disguise."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from coatcheck.text import fold, folded, lowered, spellings_of

_GAP = r"[\s().\-/+_,']{0,3}"
_NO_LETTER_BEFORE, _NO_LETTER_AFTER = r"(?<![a-z0-9à-ÿ])", r"(?![a-z0-9à-ÿ])"


def _expression(form: str) -> str:
    if "@" in form:
        return rf"(?<![a-z0-9])(?<![a-z0-9][._\-]){re.escape(form)}(?![a-z0-9]|[.\-][a-z0-9]{{2}})"
    return (
        _NO_LETTER_BEFORE
        + r"\+?" * form.isdigit()
        + _GAP.join(map(re.escape, form))
        + _NO_LETTER_AFTER
    )


class Matcher:
    def __init__(self, values: Iterable[str]) -> None:
        self.forms = sorted(
            {form for value in values for form in spellings_of(value) if len(form) > 1},
            key=len,
            reverse=True,
        )
        self._pattern = re.compile("|".join(map(_expression, self.forms)) or "(?!)")

    def is_in(self, text: str) -> bool:
        lower = lowered(folded(text))
        # Most texts hold none of the values, and that shows far sooner without their separators.
        squeezed = re.sub(r"[\W_]+", "", lower)
        return (
            any(form in (lower if "@" in form else squeezed) for form in self.forms)
            and self._pattern.search(lower) is not None
        )

    def is_in_bytes(self, data: bytes) -> bool:
        return any(
            self.is_in(data.decode(encoding, "ignore"))
            for encoding in ("utf-8", "cp949")
        )  # NULs fold away, so UTF-16 shows too

    def replaced(self, text: str, mark: str) -> str:
        if not self.is_in(text):
            return text
        reading, parts, at = fold(text), [], 0
        for match in self._pattern.finditer(lowered(reading.text)):
            start, end = reading.source_span(*match.span())
            parts += [text[at:start], mark]
            at = end
        return "".join([*parts, text[at:]])


def each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: each_string(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [each_string(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def all_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n¶¶\n".join(
            map(all_text, value.values() if isinstance(value, dict) else value)
        )
    return value if isinstance(value, str) else ""
