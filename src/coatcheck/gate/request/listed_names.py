"""Finds the Korean names that are better off with one token than with two.

A Korean name is one word. Where a model has to tell several apart, two touching tokens
make it answer with half a name, or with the wrong row.
"""

import re
from collections.abc import Sequence

from coatcheck.detect import Finding, value_of
from coatcheck.gate.request import name_parts
from coatcheck.gate.request.segments import Segment

_SPEAKS_OF_PARTS = re.compile(
    r"first[ _\-]?name|last[ _\-]?name|given[ _\-]?name|family[ _\-]?name"
    r"|sur[ _\-]?name|voornaam|achternaam"
    r"|성씨|초성|이니셜|성(?<![가-힣]성)(?:[은을과이만]|으로|별로)?(?![가-힣])"
)


class ListedNames:
    """For the turns of one request, which are given to it in order."""

    def __init__(self) -> None:
        self._unread: list[str] = []  # most requests have no list
        self._wants_parts = False

    def note(self, text: str) -> None:
        self._unread.append(text)

    def among(self, segment: Segment, findings: Sequence[Finding]) -> frozenset[str]:
        """Its full names, if it has several and nothing so far needs a part of one."""
        if len(findings) < 2 or segment.text.isascii() or not segment.is_conversation:
            return frozenset()
        people = (each for each in findings if each.label == "PERSON")
        names = {value_of(each, segment.text) for each in people}
        full = frozenset(filter(name_parts.korean_given_name, names))
        if len(full) < 2 or not names.isdisjoint(
            map(name_parts.korean_given_name, full)
        ):
            return frozenset()
        while self._unread and not self._wants_parts:
            lower = self._unread.pop().lower()
            self._wants_parts = _SPEAKS_OF_PARTS.search(lower) is not None
        return frozenset() if self._wants_parts else full
