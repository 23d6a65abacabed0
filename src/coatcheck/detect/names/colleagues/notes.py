"""Names that their place shows: in a changelog, a list of tasks or a file's name."""

import re
from collections.abc import Iterator, Sequence

from coatcheck.cancellation import cancellable
from coatcheck.detect.findings import Finding
from coatcheck.detect.names.colleagues.strength import NAME, Strength, needed_for

Span = tuple[int, int]

_CREDITED = re.compile(rf"\(({NAME})\)\.?\r?$", re.MULTILINE)  # in a changelog
# In the notes of a meeting.
_HAS_A_TASK = re.compile(
    rf"(?:\n {{0,8}}(?:[\-*•]|\d\d?[.)])(?: \[[ x]\])?|Acti(?:on|e|epunt):) ({NAME})"
    r" (?:to (?:ask|book|call|check|confirm|draft|email|find|fix|follow|investigate"
    r"|look|prepare|review|schedule|send|set|share|talk|update|write)"
    r"|belt|mailt|regelt|stuurt|plant|zoekt|maakt|vraagt)\b"
)
_HEAD_OF_AN_ITEM = re.compile(rf"[:;,] ({NAME})")
_AFTER_A_HEAD = re.compile(r" - | (?:at|om) (?=\d)")
_LINE_REACH = 200
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|hwpx?|jpe?g|png)\b")
_JOINED_NAME = re.compile(r"([A-Z][a-z]{2,19}+)[_\-]?([A-Z][a-z]{2,19}+)")


def names_in(text: str) -> list[Span]:
    return [*_credited(text), *_with_a_task(text), *_in_file_names(text)]


def like_those_found(text: str, people: Sequence[Finding]) -> Iterator[Span]:
    """The other heads of a line's items: "Zuri at 3, Mateo at 4"."""
    searched = 0
    for person in cancellable(people):
        link = _AFTER_A_HEAD.match(text, person.end)
        if not link or person.start < searched:
            continue
        near = max(person.start - _LINE_REACH, searched)
        start = max(text.rfind("\n", near, person.start), near)
        rest = text[person.end : person.end + _LINE_REACH]
        searched = person.end + len(rest.partition("\n")[0])
        for head in _HEAD_OF_AN_ITEM.finditer(text, start, searched):
            is_alike = text.startswith(link[0], head.end())
            if is_alike and needed_for(head[1]) <= Strength.FAIR:
                yield head.span(1)


def _credited(text: str) -> Iterator[Span]:
    for name in cancellable(_CREDITED.finditer(text)):
        if needed_for(name[1]) is Strength.WEAK:
            yield name.span(1)


def _with_a_task(text: str) -> Iterator[Span]:
    for name in cancellable(_HAS_A_TASK.finditer(text)):
        if needed_for(name[1]) <= Strength.FAIR:
            yield name.span(1)


def _in_file_names(text: str) -> Iterator[Span]:
    for ending in cancellable(_DOCUMENT.finditer(text)):
        end = ending.start()
        start = max(text.rfind(" ", max(end - 64, 0), end), end - 64, 0)
        for name in _JOINED_NAME.finditer(text, start, end):
            given, family = map(needed_for, name.groups())
            if given is Strength.WEAK and family <= Strength.FAIR:
                yield name.span()
