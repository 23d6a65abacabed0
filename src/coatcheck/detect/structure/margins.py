"""Finds text that is shown inside other text.

It stands behind line numbers, `grep`'s file names, commits, a diff's signs or a mail's
`>`, or between quotes with its line breaks escaped.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coatcheck.cancellation import cancellable, checkpoint
from coatcheck.detect.structure.lines import line_end
from coatcheck.text import Rewritten, unescaped

_PATH = r"[\w~@./\\\-]{0,200}?[./][\w\-]{1,80}?"
_NUMBERED = r" {0,8}+L?\d{1,9}+"
# Each is a margin. A line that holds nothing else may have lost its last space.
_MARGINS = [
    rf"{_NUMBERED}(?:\t|→|(?=\r?$))",
    rf"{_NUMBERED} {{0,4}}[|│] ?",
    rf"{_NUMBERED}(?::|-(?!\d\d-\d\d\b))|--$",
    rf"{_PATH}(?::\d{{1,9}}:|-\d{{1,9}}-|:(?!//))|--$",
    rf"{_NUMBERED} {{1,2}}",
    r"\^?[\da-f]{7,40}+ [^)\n]{0,200}?\d\)(?: |(?=\r?$))",  # of `git blame`
    r"> ?|< ",
    r"(?:#|//|--)(?: |$)",
    r"[ +\-]|@@ [\d\-+, ]{1,60} @@ ?|\\ No newline[^\n]{0,20}",
]
_DIFF = len(_MARGINS) - 1
_AT_LINE_START = [re.compile(f"^(?:{each})", re.MULTILINE) for each in _MARGINS]
_ANY = re.compile("|".join(f"({each})" for each in _MARGINS), re.MULTILINE)
_MAY_HAVE_MARGIN = re.compile(r"\n(?=[ \d+\-<>#/@^]|[\da-f]{7}|[\w~.\-]{1,200}+[:/\\])")
_CHANGE = re.compile(r"^[+\-](?![\-=+]*+\r?$)(?!--[\-+])", re.MULTILINE)
_KEPT = _AT_LINE_START[_DIFF].pattern
_SIDES = {
    "+": re.compile(rf"^-[^\n]*+\n?|{_KEPT}", re.MULTILINE),
    "-": re.compile(rf"^\+[^\n]*+\n?|{_KEPT}", re.MULTILINE),
}
_STRING = re.compile(
    r"""(?<!\w)(?:"((?:[^"\\\n]++|\\.)*+)"?|b?'((?:[^'\\\n]++|\\.)*+)'?)"""
)

MARGIN = "|".join(_MARGINS[:4])


class Inner(NamedTuple):
    """The stretch `start` to `end`, as it was before. A diff has two versions."""

    start: int
    end: int
    versions: list[Rewritten]


def behind_margins(text: str) -> Iterator[Inner]:
    """Each run of lines with the same kind of margin."""
    at = 0
    while at < len(text):
        checkpoint()
        end = line_end(text, at)
        if margin := _ANY.match(text, at):
            kind = (margin.lastindex or 0) - 1
            first_end = end
            while _AT_LINE_START[kind].match(text, end + 1) and end < len(text):
                checkpoint()
                end = line_end(text, end + 1)
            if end > first_end and not _continues_a_table(text, at, margin[0]):
                yield Inner(at, end, _versions(text[at:end], kind))
        following = _MAY_HAVE_MARGIN.search(text, end)
        if not following:
            return
        at = following.end()


def in_strings(text: str) -> Iterator[Inner]:
    if not any(sign in text for sign in ("\\n", '\\"', '"{', '"[')):
        return
    for string in cancellable(_STRING.finditer(text)):
        start, end = string.span(string.lastindex or 0)
        if text.startswith(("{", "["), start) or text.find("\\", start, end) >= 0:
            yield Inner(start, end, [unescaped(text[start:end])])


def _continues_a_table(text: str, start: int, margin: str) -> bool:
    """A first column of numbers looks like a margin, but has a header above it."""
    separator = margin.rstrip(" ")[-1:]
    above = text[max(start - 4096, 0) : start].splitlines()[-2:]
    if separator.isdigit():  # an index, as pandas prints it
        return any("  " in line for line in above)
    if separator not in ("\t", "|", "│"):
        return False
    count = text.count(separator, start, line_end(text, start))
    return any(line.count(separator) == count for line in above)


def _versions(block: str, kind: int) -> list[Rewritten]:
    if kind != _DIFF:
        return [Rewritten(block, _AT_LINE_START[kind], _nothing)]
    signs = {change[0] for change in _CHANGE.finditer(block)}
    return [Rewritten(block, _SIDES[sign], _nothing) for sign in sorted(signs)]


def _nothing(_: re.Match[str]) -> str:
    return ""
