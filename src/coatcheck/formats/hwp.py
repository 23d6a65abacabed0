"""HWP 5, the binary format of the Hangul word processor."""

from pathlib import Path

import syhwp

from coatcheck.errors import InputError
from coatcheck.formats import grid, hwpx
from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import ENCRYPTED, Block, Document, ReadOptions
from coatcheck.formats.hangul import document_of, paragraph


def read(path: Path, source: str, options: ReadOptions) -> Document:
    if syhwp.detect_format(path) == "hwpx":  # under the other suffix
        return hwpx.read(path, source, options)
    try:
        parsed = syhwp.open(path)
    except syhwp.EncryptedDocumentError:
        raise InputError(ENCRYPTED) from None
    blocks: list[Block] = []
    for part in parsed.blocks:
        if isinstance(part, syhwp.Table):
            blocks += _table(part)
        elif not isinstance(part, syhwp.Image):
            text = clean(part.text.replace("\n", BREAK))
            if text:
                blocks.append(paragraph(text))
    return document_of(source, blocks)


def _table(table: syhwp.Table) -> list[Block]:
    cells = []
    for cell in table.cells:
        rows = max(cell.row_span, 1)
        columns = max(cell.col_span, 1)
        cells.append(grid.Cell(cell.row, cell.col, clean(cell.text), rows, columns))
    return grid.from_cells(cells)
