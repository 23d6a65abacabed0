"""Where a Markdown text holds code, as spans that start at the line feed before it."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import pyromark

Span = tuple[int, int]

_FENCE = re.compile(
    r"\n(?P<lead>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?)"
    r"(?P<mark>`{3,}+|~{3,}+)(?P<info>[^\n]*)"
)


def fenced_code(text: str) -> Iterator[Span]:
    """Found without the parser, which does not see a fence inside a component."""
    opening = None
    for line in _FENCE.finditer(text):
        if opening is None:
            if line["mark"].startswith("~") or "`" not in line["info"]:
                opening = line
        elif _closes(line, opening):
            yield opening.start(), line.end()
            opening = None
    if opening:
        yield opening.start(), len(text)


def _closes(line: re.Match[str], opening: re.Match[str]) -> bool:
    if not line["mark"].startswith(opening["mark"]) or line["info"].strip():
        return False
    return len(line["lead"]) < len(opening["lead"]) + 4


def indented_code(text: str) -> Iterator[Span]:
    if "\n\n    " not in text and "\n\n\t" not in text:
        return
    data = text.encode()  # the parser counts bytes
    start_byte = 0
    start = 0
    for event, span in pyromark.events_with_range(text):
        if event == {"Start": {"CodeBlock": "Indented"}}:
            start += len(data[start_byte : span["start"]].decode())
            start_byte = span["start"]
            code = data[start_byte : span["end"]].decode().rstrip("\n")
            yield text.rfind("\n", 0, start), start + len(code)


def is_inside(spans: list[Span], at: int) -> bool:
    """The spans must be in order."""
    index = bisect_right(spans, at, key=lambda span: span[1])
    return index < len(spans) and spans[index][0] <= at
