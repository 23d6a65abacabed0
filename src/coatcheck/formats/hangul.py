"""What the two formats of the Hangul word processor, HWP and HWPX, share."""

import re

from coatcheck.errors import InputError
from coatcheck.formats.document import Block, Document

# The parser gives no styles, and Korean offices number their headings in a fixed way.
_NUMBERED = tuple(
    map(
        re.compile,
        (r"제 ?\d+ ?[편장] |[Ⅰ-Ⅻ]\.", r"제 ?\d+ ?절 ", r"\d{1,2}\. ?[^\W\d]"),
    )
)
_LONGEST_HEADING = 30


def document_of(source: str, blocks: list[Block]) -> Document:
    if not blocks:
        raise InputError(
            "No text found: it is scanned, empty or broken. If it holds pictures, run OCR on it first."
        )
    original = "\n".join(
        block.text or "\n".join(map("\t".join, block.rows)) for block in blocks
    )
    return Document(source, blocks, original=original)


def paragraph(text: str) -> Block:
    if (
        len(text) <= _LONGEST_HEADING
        and not text.endswith((".", "다", "요"))
        and not re.search("[:\n]", text)
    ):
        for level, pattern in enumerate(_NUMBERED, 1):
            if pattern.match(text):
                return Block("heading", text, level=level)
    return Block("text", text)
