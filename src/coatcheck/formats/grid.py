"""Cells, merged ones included, to a table in which every value has one header."""

from collections.abc import Sequence
from typing import NamedTuple

from coatcheck.errors import TooLargeError
from coatcheck.formats.document import Block

MAX_SLOTS = 1_000_000
_MAX_CHARACTERS = 20_000_000  # once merged cells and headers are repeated for each row
_LONGEST_HEADER = 200


class Cell(NamedTuple):
    """A cell at its top left slot, with how many rows and columns it spans."""

    row: int
    column: int
    text: str
    rows: int = 1
    columns: int = 1
    is_header: bool = False


_Row = Sequence[Cell | None]  # a merged cell stands in each of its slots


def too_large() -> TooLargeError:
    """The error for a table that is past the limits."""
    return TooLargeError(
        f"A table is too large: over {MAX_SLOTS:,} cells "
        f"or {_MAX_CHARACTERS:,} characters. Split it."
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Block]:
    """A table block; a line of text if there is only a header; or nothing."""
    names = " | ".join(filter(None, header))
    rows = [row for row in rows if any(row)]
    if not rows:
        return [Block("text", names)] if names else []
    if any(len(name) > _LONGEST_HEADER for name in header):
        rows = [header, *rows]  # it holds a paragraph, so it is data
        header = [""] * len(header)
    if len(rows) * len(header) > MAX_SLOTS or len(rows) * len(names) > _MAX_CHARACTERS:
        raise too_large()
    return [Block("table", "", rows=(tuple(header), *map(tuple, rows)))]


def from_cells(cells: Sequence[Cell]) -> list[Block]:
    """The blocks that these cells make. A table that only frames text becomes text."""
    grid = _spread(cells)
    if len(grid) < 2 and not any(cell.is_header for cell in cells):
        return table([cell.text for cell in cells], [])
    width = len(grid[0])
    if width == 1 and not cells[0].is_header:  # a box around paragraphs
        return [Block("text", cell.text) for cell in cells if cell.text]
    if width == 2 and all(map(_is_name_and_value, grid)):
        return _pairs(grid)
    if title := _title(grid):
        below = [cell._replace(row=cell.row - 1) for cell in cells if cell.row]
        return [*table([title.text], []), *from_cells(below)]
    depth = _header_depth(grid)
    header = [_joined(column) for column in zip(*grid[:depth], strict=True)]
    return table(header, [_values(row, header) for row in grid[depth:]])


def as_line(block: Block) -> str:
    """The block on one line, for what stands inside a cell or a heading."""
    if block.kind != "table":
        return block.text.replace("\n", " ").replace("\t", " ").strip()
    header, *rows = block.rows
    return "; ".join(_row_as_line(header, row) for row in rows)


def _row_as_line(header: Sequence[str], row: Sequence[str]) -> str:
    pairs = zip(header, row, strict=True)
    cells = (f"{name}: {value}" for name, value in pairs if value)
    return ", ".join(cell.removeprefix(": ") for cell in cells)


def _spread(cells: Sequence[Cell]) -> list[list[Cell | None]]:
    height = max((cell.row + 1 for cell in cells), default=0)
    width = max((cell.column + cell.columns for cell in cells), default=0)
    _check_size(cells, height, width)
    grid: list[list[Cell | None]] = [[None] * width for _ in range(height)]
    for cell in cells:
        for row in grid[cell.row : cell.row + cell.rows]:
            row[cell.column : cell.column + cell.columns] = [cell] * cell.columns
    return grid


def _check_size(cells: Sequence[Cell], height: int, width: int) -> None:
    slots = 0
    characters = 0
    for cell in cells:
        area = min(cell.rows, height - cell.row) * cell.columns
        slots += area
        characters += area * len(cell.text)
    if max(height * width, slots) > MAX_SLOTS or characters > _MAX_CHARACTERS:
        raise too_large()


def _is_name_and_value(row: _Row) -> bool:
    name, value = row
    return bool(name and name.is_header and not (value and value.is_header))


def _pairs(grid: Sequence[_Row]) -> list[Block]:
    """Each row of a table whose headers stand on the left, as a table of its own."""
    blocks = []
    for row in grid:
        name, value = (cell.text if cell else "" for cell in row)
        blocks += table([name], [[value]])
    return blocks


def _title(grid: Sequence[_Row]) -> Cell | None:
    """The cell across the whole top, if it is a title and no part of the header."""
    if len(grid) <= 2 or _is_header_row(grid[1]):
        return None
    width = len(grid[0])
    top = grid[0][0]
    below = grid[1][0]
    if top and below and top.rows == 1 and below.columns < width == top.columns:
        return top
    return None


def _is_header_row(row: _Row) -> bool:
    return all(cell.is_header or not cell.text for cell in row if cell)


def _header_depth(grid: Sequence[_Row]) -> int:
    """The rows marked as headers; or else the first, as far down as its cells reach."""
    data_rows = (number for number, row in enumerate(grid) if not _is_header_row(row))
    marked = next(data_rows, 1)
    if marked:
        return marked
    reach = max((cell.rows for cell in grid[0] if cell), default=1)
    return reach if reach < len(grid) else 1


def _joined(cells: _Row) -> str:
    return " ".join(cell.text for cell in dict.fromkeys(cells) if cell and cell.text)


def _values(row: _Row, header: Sequence[str]) -> list[str]:
    """A merged cell is repeated under each header that it spans, once."""
    values = [""] * len(row)
    for column, cell in enumerate(row):
        if cell and (column == cell.column or header[column] != header[column - 1]):
            values[column] = cell.text
    return values
