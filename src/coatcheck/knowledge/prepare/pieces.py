"""Blocks as the pieces that chunks are packed from. Only what cannot fit is cut, at the best place there is."""

import re
from collections.abc import Callable, Iterator, Sequence

from coatcheck.formats import Block, sentences
from coatcheck.gate.tokens import LONGEST, TOKEN

_Splitter = Callable[[str], list[str]]
_PARAGRAPHS, _LINES, _WORDS = (
    re.compile(rf"(?<={end})").split for end in ("\n\n", "\n", " ")
)
_TICKS = re.compile("`{3,}")


def pieces(block: Block, size: int) -> Sequence[Block]:
    """Each piece's text is as it will stand in a chunk."""
    if block.kind == "table":
        return [
            Block("row", text)
            for row in block.rows[1:]
            for text in _row(block.rows[0], row, size)
        ]
    if block.kind == "code":
        return [block._replace(text=text) for text in _code(block, size)]
    if len(block.text) <= size:
        return (block,)
    parts = (
        text.strip() for text in _cut(block.text, size, (sentences, _LINES, _WORDS))
    )
    return [block._replace(text=text) for text in parts if text]


def joined(blocks: Sequence[Block]) -> str:
    parts, last = [], ""
    for block in blocks:
        parts += [
            "\n" if block.kind == last and last in ("item", "row") else "\n\n",
            block.text,
        ]
        last = block.kind
    return "".join(parts[1:])


def _row(header: Sequence[str], row: Sequence[str], size: int) -> Iterator[str]:
    cells = [
        (f"{name.rstrip(': ')}: " if name else "", value)
        for name, value in zip(header, row, strict=True)
        if value
    ]
    if len(whole := ", ".join([name + value for name, value in cells])) <= size:
        yield whole
        return
    # The first cell says what the row is about, so each piece repeats it.
    lead = "".join(cells.pop(0)) + ", " if len("".join(cells[0])) < size // 4 else ""
    room, parts = size - len(lead), []
    for name, value in cells:
        name, value = (name, value) if len(name) < room // 2 else ("", name + value)
        parts += [
            f"{name}{part.strip()}, "
            for part in _cut(value, room - len(name), (sentences, _WORDS))
        ]
    yield from (lead + part.removesuffix(", ") for part in _packed(parts, room + 2))


def _code(block: Block, size: int) -> list[str]:
    fence = "`" + max(_TICKS.findall(block.text), key=len, default="``")[: size // 8]
    room = size - 2 * len(fence) - len(block.language) - 2
    parts = _cut(block.text, room, (_PARAGRAPHS, _LINES, _WORDS))
    parts = [part.removesuffix("\n") for part in parts[:-1]] + parts[-1:]
    return [f"{fence}{block.language}\n{part}\n{fence}" for part in parts]


def _cut(text: str, size: int, splitters: Sequence[_Splitter]) -> list[str]:
    if len(text) <= size:
        return [text]
    if not splitters:
        return list(_sliced(text, size))
    return list(
        _packed(
            [
                each
                for part in splitters[0](text)
                for each in _cut(part, size, splitters[1:])
            ],
            size,
        )
    )


def _packed(parts: Sequence[str], size: int) -> Iterator[str]:
    held: list[str] = []
    length = 0
    for part in parts:
        if held and length + len(part) > size:
            yield "".join(held)
            held, length = [], 0
        held.append(part)
        length += len(part)
    if length:
        yield "".join(held)


def _sliced(text: str, size: int) -> Iterator[str]:
    """A token is never cut: erasure and search look for it whole."""
    at = 0
    while at < len(text):
        end = at + size
        for token in TOKEN.finditer(text, max(at, end - LONGEST), end + LONGEST):
            if token.start() < end < token.end():
                end = token.start() if token.start() > at else token.end()
        yield text[at:end]
        at = end
