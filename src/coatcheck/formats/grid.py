"""Cells, merged ones included, to a table in which every value stands under one header."""

from collections.abc import Sequence
from typing import NamedTuple

from coatcheck.errors import TooLargeError
from coatcheck.formats.document import Block

MAX_SLOTS = 1_000_000
_MAX_CHARACTERS = 20_000_000  # once merged cells and headers are repeated for each row
_LONGEST_HEADER = 200


class Cell(NamedTuple):
    row: int
    column: int
    text: str
    rows: int = 1
    columns: int = 1
    is_header: bool = False


def too_large() -> TooLargeError:
    return TooLargeError(
        f"A table is too large: over {MAX_SLOTS:,} cells or {_MAX_CHARACTERS:,} characters. Split it."
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Block]:
    names = " | ".join(filter(None, header))
    rows = [row for row in rows if any(row)]
    if not rows:
        return [Block("text", names)] if names else []
    if any(
        len(name) > _LONGEST_HEADER for name in header
    ):  # a paragraph, so the first row is data
        header, rows = [""] * len(header), [header, *rows]
    if len(rows) * len(header) > MAX_SLOTS or len(rows) * len(names) > _MAX_CHARACTERS:
        raise too_large()
    return [Block("table", "", rows=(tuple(header), *map(tuple, rows)))]


def from_cells(cells: Sequence[Cell]) -> list[Block]:
    grid = _spread(cells)
    width = len(grid[0]) if grid else 0
    if len(grid) < 2 and not any(cell.is_header for cell in cells):
        return table([cell.text for cell in cells], [])
    if width == 1 and not cells[0].is_header:  # a box around paragraphs
        return [Block("text", cell.text) for cell in cells if cell.text]
    if width == 2 and all(
        name and name.is_header and not (value and value.is_header)
        for name, value in grid
    ):
        return [block for row in grid for block in table(*_as_pair(row))]
    if (
        len(grid) > 2
        and grid[0][0]
        and grid[0][0].columns == width > 1
        and not _is_header_row(grid[1])
    ):
        below = [cell._replace(row=cell.row - 1) for cell in cells if cell.row]
        if (
            grid[0][0].rows == 1 and grid[1][0] and grid[1][0].columns < width
        ):  # a title across the top
            return [*table([grid[0][0].text], []), *from_cells(below)]
    depth = _header_depth(grid)
    header = [_joined([row[column] for row in grid[:depth]]) for column in range(width)]
    return table(header, [_values(row, header) for row in grid[depth:]])


def as_line(block: Block) -> str:
    """For what stands inside a cell or a heading."""
    if block.kind != "table":
        return block.text.replace("\n", " ").replace("\t", " ").strip()
    header, *rows = block.rows
    return "; ".join(
        ", ".join(
            f"{name}: {value}".removeprefix(": ")
            for name, value in zip(header, row, strict=True)
            if value
        )
        for row in rows
    )


def _spread(cells: Sequence[Cell]) -> list[list[Cell | None]]:
    height = max((cell.row + 1 for cell in cells), default=0)
    width = max((cell.column + cell.columns for cell in cells), default=0)
    areas = [min(cell.rows, height - cell.row) * cell.columns for cell in cells]
    written = sum(
        area * len(cell.text) for area, cell in zip(areas, cells, strict=True)
    )
    if max(height * width, sum(areas)) > MAX_SLOTS or written > _MAX_CHARACTERS:
        raise too_large()
    grid: list[list[Cell | None]] = [[None] * width for _ in range(height)]
    for cell in cells:
        for row in grid[cell.row : cell.row + cell.rows]:
            row[cell.column : cell.column + cell.columns] = [cell] * cell.columns
    return grid


def _as_pair(row: Sequence[Cell | None]) -> tuple[list[str], list[list[str]]]:
    name, value = (cell.text if cell else "" for cell in row)
    return [name], [[value]]


def _is_header_row(row: Sequence[Cell | None]) -> bool:
    return all(cell.is_header or not cell.text for cell in row if cell)


def _header_depth(grid: list[list[Cell | None]]) -> int:
    """Rows that are marked as headers; or else the first row, as far down as its cells reach."""
    marked = next(
        (number for number, row in enumerate(grid) if not _is_header_row(row)), 1
    )
    reach = max((cell.rows for cell in grid[0] if cell), default=1)
    return marked or (reach if reach < len(grid) else 1)


def _joined(cells: Sequence[Cell | None]) -> str:
    return " ".join(cell.text for cell in dict.fromkeys(cells) if cell and cell.text)


def _values(row: Sequence[Cell | None], header: Sequence[str]) -> list[str]:
    """A merged cell is repeated under each header that it spans, once."""
    return [
        ""
        if not cell or (column > cell.column and header[column] == header[column - 1])
        else cell.text
        for column, cell in enumerate(row)
    ]
