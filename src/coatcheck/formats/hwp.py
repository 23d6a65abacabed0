"""HWP 5, the binary format of the Hangul word processor."""

from pathlib import Path

import syhwp

from coatcheck.errors import InputError
from coatcheck.formats import grid, hwpx
from coatcheck.formats.archives import ENCRYPTED
from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import Block, Document
from coatcheck.formats.hangul import document_of, paragraph
from coatcheck.settings.knowledge import KnowledgeSettings


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    if syhwp.detect_format(path) == "hwpx":  # under the other suffix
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
