"""An allow list's patterns. Each describes one value, and opens nothing beside it."""

import re

import re2

from coatcheck.detect.findings import Finding
from coatcheck.errors import SetupError

PREFIX = "regex:"
_REACH = 64  # characters on each side of a value
_CODE = re.compile(r"[A-Za-z0-9_#./\-]*+")
_FIXED_LETTERS = 3
_SHORTEST_KEY = 20


class AllowedPattern:
    def __init__(self, entry: str, number: int) -> None:
        """`number` is the entry's place in its list. An error never quotes an entry."""
        options = re2.Options()
        options.log_errors = False
        expression = _encoded(entry.removeprefix(PREFIX))
        try:
            self._has_fixed_start = _has_fixed_start(re2.compile(expression, options))
        except re2.error:
            raise SetupError(
                f"Entry {number} of policy.allow is no RE2 pattern. "
                "Check its brackets; and RE2 has no look-arounds or back-references."
            ) from None
        any_case = re2.Options()
        any_case.case_sensitive = False
        self._pattern = re2.compile(expression, any_case)
        self._group = self._pattern.groupindex.get(b"value")

    def covers(self, finding: Finding, text: str) -> bool:
        before = text[max(finding.start - _REACH, 0) : finding.start]
        value = text[finding.start : finding.end]
        after = text[finding.end : finding.end + _REACH]
        if finding.label == "SECRET" and not self._may_cover_secret(value):
            return False
        if self._group:
            return self._is_in_group(before, value, after)
        if self._matches(value):
            return True
        if finding.label in ("SECRET", "PERSON", "EMAIL"):
            return False
        # Of ORD-5550134, the detector may have taken only the number.
        return self._matches(_code_at(before[::-1])[::-1] + value + _code_at(after))

    def _may_cover_secret(self, value: str) -> bool:
        """A password can have any shape. A test key is long, and has a known start."""
        return self._has_fixed_start and len(value) >= _SHORTEST_KEY

    def _matches(self, value: str) -> bool:
        return self._pattern.fullmatch(_encoded(value)) is not None

    def _is_in_group(self, before: str, value: str, after: str) -> bool:
        start = len(_encoded(before))
        span = start, start + len(_encoded(value))
        around = _encoded(before + value + after)
        for match in self._pattern.finditer(around):
            if match.end() >= span[1]:
                # "order" is not to match the end of "border".
                edges = set(match.span()) - set(span)
                if any(_is_inside_a_word(around, edge) for edge in edges):
                    return False
                return bool(match.span(self._group) == span)
        return False


def _is_inside_a_word(text: bytes, at: int) -> bool:
    """Of Latin letters only: Korean joins particles to its words."""
    return 0 < at < len(text) and text[at - 1 : at + 1].isalpha()


def _has_fixed_start(pattern: "re2._Regexp") -> bool:
    try:
        lowest, highest = pattern.possiblematchrange(_FIXED_LETTERS + 1)
    except re2.error:
        return False
    start = lowest[:_FIXED_LETTERS]
    return len(start) == _FIXED_LETTERS and bool(highest.startswith(start))


def _code_at(text: str) -> str:
    """The letters, digits and inner signs that the text starts with."""
    match = _CODE.match(text)
    assert match is not None
    return match[0].rstrip("./-")


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
