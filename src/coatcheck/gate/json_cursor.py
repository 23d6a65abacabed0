"""Follows an answer that is JSON as it streams by, so that what is put into it keeps it valid."""

import re

_OPENS = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"|\[\s*")')
_SIGNS = re.compile(r'\\.?|["\[\]{}]', re.DOTALL)


def opens_as_json(beginning: str) -> bool:
    return _OPENS.match(beginning[:256]) is not None


class JsonCursor:
    def __init__(self, active: bool) -> None:
        self.active = active
        self.in_string = False
        self._depth = 0
        self._escaped = False

    def advance(self, text: str) -> None:
        if not (self.active and text):
            return
        skipped, self._escaped = int(self._escaped), False
        for sign in _SIGNS.findall(text, skipped):
            if sign == '"':
                self.in_string = not self.in_string
            elif sign == "\\":
                self._escaped = True
            elif not self.in_string and sign in "[]{}":
                self._depth += 1 if sign in "[{" else -1
                if self._depth == 0:
                    self.active = False
                    return
