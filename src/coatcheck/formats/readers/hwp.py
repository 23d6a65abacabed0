"""HWP 5, the binary format of the Hangul word processor."""

import re
from pathlib import Path

import syhwp

from coatcheck.errors import InputError
from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import Block, Document
from coatcheck.formats.readers import grid
from coatcheck.formats.readers.archives import ENCRYPTED
from coatcheck.settings.knowledge import KnowledgeSettings

# The parser gives no styles, and Korean offices number their headings in a fixed way.
_NUMBERED = tuple(
    map(
        re.compile,
        (r"제 ?\d+ ?[편장] |[Ⅰ-Ⅻ]\.", r"제 ?\d+ ?절 ", r"\d{1,2}\. ?[^\W\d]"),
    )
)
_LONGEST_HEADING = 30


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    if syhwp.detect_format(path) == "hwpx":  # under the other suffix
        from coatcheck.formats.readers import hwpx

        return hwpx.read(path, source, settings)
    try:
        parsed = syhwp.open(path)
    except syhwp.EncryptedDocumentError:
        raise InputError(ENCRYPTED) from None
    blocks: list[Block] = []
    for part in parsed.blocks:
        if isinstance(part, syhwp.Table):
            blocks += grid.from_cells(
                [
                    grid.Cell(
                        cell.row,
                        cell.col,
                        clean(cell.text),
                        max(cell.row_span, 1),
                        max(cell.col_span, 1),
                    )
                    for cell in part.cells
                ]
            )
        elif not isinstance(part, syhwp.Image) and (
            text := clean(part.text.replace("\n", BREAK))
        ):
            blocks.append(paragraph(text))
    return document_of(source, blocks)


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
