"""What a reader is given, and what it makes of a file."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Metadata = dict[str, str | list[str]]
Kind = Literal["heading", "text", "item", "code", "table", "row"]

ENCRYPTED = "Encrypted: it needs a password. Save a copy without one."


class ReadOptions(NamedTuple):
    """How large a file may be, and the encoding of text that is not Unicode."""

    max_file_mb: float
    encoding: str | None = None

    @property
    def max_bytes(self) -> float:
        return self.max_file_mb * 1e6


class Block(NamedTuple):
    """A heading, paragraph, list item, code block or table.

    A reader gives a `table`; chunking turns it into `row` blocks.
    """

    kind: Kind
    text: str
    level: int = 0  # of a heading
    language: str = ""
    rows: tuple[tuple[str, ...], ...] = ()  # the first is the header
    is_link: bool = False  # nothing but links, as a menu entry is
    page: int = 0
    dropped: str = ""  # why it is left out; it still passes the gate, for the report
    twin: int | None = None  # which document of the run shows it too

    def plain_text(self, between_cells: str) -> str:
        """Its text; or for a table, a line for each row."""
        return self.text or "\n".join(map(between_cells.join, self.rows))


@dataclass
class Document:
    """The content of one file, in reading order. `source` is its name for readers."""

    source: str
    blocks: list[Block]
    metadata: Metadata = field(default_factory=dict)
    original: str = field(default="", repr=False)  # as it was written, for the report
    unread: str = ""  # why a part of the file could not be read
