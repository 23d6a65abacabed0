"""Finds the stretches that a caller marked as others' text with `<context>` tags."""

import re
from collections.abc import Sequence

Span = tuple[int, int]

_TAG = re.compile(r"<(/?)context(?:\s[^<>]{0,400})?>", re.IGNORECASE)


def context_spans(texts: Sequence[str]) -> list[list[Span]]:
    """For each text of one message, the marked stretches that reach into it."""
    spans = _in_message(texts)
    result = []
    offset = first = 0
    for text in texts:
        while first < len(spans) and spans[first][1] <= offset:
            first += 1
        last = first
        while last < len(spans) and spans[last][0] < offset + len(text):
            last += 1
        result.append(
            [(start - offset, end - offset) for start, end in spans[first:last]]
        )
        offset += len(text)
    return result


def _in_message(texts: Sequence[str]) -> list[Span]:
    """An unclosed tag runs to the end. A stray closing tag extends the last stretch."""
    spans: list[Span] = []
    is_open = False
    offset = 0
    for text in texts:
        for tag in _TAG.finditer(text):
            closes = bool(tag[1])
            if not closes and not is_open:
                spans.append((offset + tag.end(), 0))
            elif closes and spans:
                spans[-1] = spans[-1][0], offset + tag.start()
            is_open = not closes
        offset += len(text)
    if is_open:
        spans[-1] = spans[-1][0], offset
    return spans
