"""How a value is spelt at one place in a command.

A command is read with a *hole* in place of each token: one character of Unicode's
private planes, which no language gives a meaning. Reading yields a speller for each.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from coatcheck.errors import BlockedError, TooLargeError

_FIRST_HOLE = 0xF0000
_MOST_HOLES = 0x20000
HOLES = "\U000f0000-\U0010ffff"  # for a character class
HOLE = re.compile(f"[{HOLES}]")

_MOST_LAYERS = 5
_BACKSLASHED = re.compile(r"\\(.)", re.DOTALL)
_MAY_BE_ESCAPED = re.compile(r"""\\|''|""|%%""")


class UnquotableError(BlockedError):
    """No spelling of the value is safe at this place."""


class Spelling(NamedTuple):
    """A value with its escapes, and the quotes that had to be put around it."""

    value: str
    before: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.value + self.after

    def escaped(self, escape: Callable[[str], str]) -> "Spelling":
        return Spelling(*map(escape, self))

    def inside(self, quote: str) -> "Spelling":
        return Spelling(self.value, quote + self.before, self.after + quote)


Speller = Callable[[Spelling], Spelling]
Spellers = dict[str, Speller]  # by hole


def hole(number: int) -> str:
    if number >= _MOST_HOLES:
        raise TooLargeError(f"A tool call holds over {_MOST_HOLES:,} tokens.")
    return chr(_FIRST_HOLE + number)


def without_holes(text: str) -> str:
    """Outside text, in which nothing can pass for a hole."""
    return HOLE.sub("\ufffd", text)


def for_holes(text: str, speller: Speller) -> Spellers:
    return dict.fromkeys(HOLE.findall(text), speller)


def unchanged(spelling: Spelling) -> Spelling:
    return spelling


def replacing(replacements: dict[str, str]) -> Speller:
    """A speller that replaces single characters."""
    table = str.maketrans(replacements)
    return lambda spelling: spelling.escaped(lambda text: text.translate(table))


def backslashing(characters: str) -> Speller:
    return replacing({each: "\\" + each for each in characters})


def refusing(pattern: str) -> Speller:
    """A speller for a place that has no escape for what the pattern matches."""

    def speller(spelling: Spelling) -> Spelling:
        if re.search(pattern, spelling.text):
            raise UnquotableError
        return spelling

    return speller


def chained(inner: Speller, outer: Speller) -> Speller:
    return lambda spelling: outer(inner(spelling))


def nested(inner: Spellers, outer: Spellers) -> Spellers:
    """For a text in one language that stands inside a text in another."""
    both = {key: chained(inner[key], outer[key]) for key in inner.keys() & outer.keys()}
    return inner | outer | both


in_line_comment = replacing({"\n": " ", "\r": " "})


def is_escaped_for(speller: Speller, value: str) -> bool:
    """Could the speller have written this value, as SQL's writes O''Brien?"""
    try:
        return any(speller(Spelling(each)).text == value for each in unescaped(value))
    except UnquotableError:
        return False


def unescaped(spelt: str) -> list[str]:
    """The values that this could be an escaped spelling of, the nearest first."""
    found = [spelt]
    layer = [spelt]
    for _ in range(_MOST_LAYERS):
        peeled = []
        for each in filter(_MAY_BE_ESCAPED.search, layer):
            peeled += _less_one_layer(each)
        layer = [each for each in dict.fromkeys(peeled) if each not in found]
        found += layer
    return found[1:]


def _less_one_layer(spelt: str) -> list[str]:
    return [
        spelt.replace("'\\''", "'"),
        spelt.replace("''", "'"),
        spelt.replace('""', '"'),
        spelt.replace("%%", "%"),
        _BACKSLASHED.sub(r"\1", spelt),
    ]
