"""What a reader makes of a file."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Metadata = dict[str, str | list[str]]
Kind = Literal["heading", "text", "item", "code", "table", "row"]


class Block(NamedTuple):
    """A reader gives a `table`; chunking turns it into `row` blocks."""

    kind: Kind
    text: str
    level: int = 0  # of a heading
    language: str = ""
    rows: tuple[tuple[str, ...], ...] = ()  # the first is the header
    is_link: bool = False  # nothing but links, as a menu entry is
    page: int = 0
    dropped: str = ""  # why it is left out; it still passes the gate, for the report
    twin: int | None = None  # which document of the run shows it too


@dataclass
class Document:
    source: str
    blocks: list[Block]
    metadata: Metadata = field(default_factory=dict)
    original: str = field(default="", repr=False)  # as it was written, for the report
    unread: str = ""  # why a part of the file could not be read
