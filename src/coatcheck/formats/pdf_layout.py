"""Lines to blocks: paragraphs from their spacing, and headings from their size."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import Block

_BULLET = re.compile(r"[-•◦▪■□○●※①-⑳]|\d{1,2}[.)] ")
_PAGE_NUMBER = re.compile(
    r"^\W*+\d++\W*+$"
    r"|\b\d++ ?(?:/|of) ?\d++\b"
    r"|(?i:page|p\.|페이지) ?\d+"
    r"|(?<!\d)\d++ ?(?:쪽|페이지)"
    r"|[|-] ?\d++$"
)
# Korean wraps anywhere. Unless a particle ends the line, its last word likely goes on.
_WRAP_IN_A_WORD = re.compile(
    "(?<=[가-힣])(?<![을를은는이가의에로와과고며다및])\n(?=[가-힣])"
)
_HEADING_SCALE = 1.15  # times the body's size
_LONGEST_HEADING = 120
_LETTER_WIDTH = 0.6  # in a fixed-width font, times its size
_DEEPEST_INDENT = 200


class Line(NamedTuple):
    """A line of text, with its font size and place in points."""

    text: str
    page: int
    size: float
    left: float
    height: float  # of the baseline above the foot of the page
    is_fixed_width: bool


def blocks_of(pages: list[list[Line]]) -> list[Block]:
    """The running headers and footers, marked as dropped, and then the content."""
    running = _running_lines(pages)
    blocks = [
        Block("text", clean(line.text), page=line.page, dropped="page header or footer")
        for line in running
    ]
    lines: list[Line] = []
    for page in pages:
        lines += (line for line in page if line not in running)
    levels = _heading_levels(lines)
    is_typewritten = all(line.is_fixed_width for line in lines)  # so it is not code
    for paragraph in _paragraphs(lines):
        if paragraph[0].is_fixed_width and not is_typewritten:
            blocks.append(_code(paragraph))
        elif text := _flowed(paragraph):
            blocks.append(_prose(text, paragraph[0], levels))
    return blocks


def _heading_levels(lines: list[Line]) -> dict[float, int]:
    """The level of each font size that is clearly above the body's."""
    characters = Counter[float]()
    for line in lines:
        characters[line.size] += len(line.text)
    body = max(characters, key=characters.__getitem__, default=0)
    larger = [size for size in characters if size > body * _HEADING_SCALE]
    ranked = enumerate(sorted(larger, reverse=True), 1)
    return {size: min(rank, 6) for rank, size in ranked}


def _code(lines: list[Line]) -> Block:
    margin = min(line.left for line in lines)
    indented = []
    for line in lines:
        indent = round((line.left - margin) / (_LETTER_WIDTH * line.size))
        indented.append(" " * min(indent, _DEEPEST_INDENT) + line.text)
    return Block("code", "\n".join(indented), page=lines[0].page)


def _prose(text: str, first: Line, levels: dict[float, int]) -> Block:
    level = levels.get(first.size)
    if level and 1 < len(text) <= _LONGEST_HEADING and not text.endswith("."):
        return Block("heading", text.replace("\n", " "), level=level)
    return Block("text", text, page=first.page)


def _running_lines(pages: list[list[Line]]) -> dict[Line, None]:
    """Top and bottom lines that many pages share, as an ordered set.

    The first of each kind is not among them, unless it is only a page number.
    """
    edges: list[Line] = []
    for page in pages:
        upwards = sorted(page, key=lambda line: line.height)
        edges += dict.fromkeys(upwards[:2] + upwards[-2:])
    running: list[Line] = []
    for (words, _), group in groupby(sorted(edges, key=_shape), _shape):
        same = list(group)
        if len(same) >= max(3, len(pages) * 0.4):
            running += same[1:] if words.strip() else same
    return dict.fromkeys(running)


def _shape(line: Line) -> tuple[str, int]:
    """What a running line keeps from page to page: its words, and about its height."""
    return _PAGE_NUMBER.sub("", line.text), round(line.height / 5)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    spacing = _usual_spacing(lines)
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and not _continues(paragraph[-1], line, spacing):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _usual_spacing(lines: list[Line]) -> int:
    steps = (above.height - below.height for above, below in pairwise(lines))
    counts = Counter(round(step) for step in steps if step > 0)
    return max(counts, key=counts.__getitem__, default=0)


def _continues(last: Line, line: Line, spacing: int) -> bool:
    if line.page != last.page or line.is_fixed_width != last.is_fixed_width:
        return False
    if abs(line.size - last.size) >= 0.6:
        return False
    widest = max(1.6 * line.size, min(1.2 * spacing, 2.2 * line.size))
    return -1 <= last.height - line.height <= widest


def _flowed(lines: list[Line]) -> str:
    """A full line runs on into the next; a short one, such as a row, ends there."""
    full = max(30, 0.7 * max(len(line.text) for line in lines))
    parts = []
    for line in lines:
        if _BULLET.match(line.text):
            parts.append(BREAK)
        parts.append(line.text)
        parts.append("\n" if len(line.text) >= full else BREAK)
    return clean(_WRAP_IN_A_WORD.sub("", "".join(parts)))
