"""What preparing and indexing give: chunks, drops, problems and progress."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from coatcheck.formats import Block, Metadata, embed_text

Progress = Callable[[str, int, int], None]  # stage, done, of how many
RECORD_FIELDS = ("id", "source", "headings", "text", "embed_text", "metadata")


@dataclass
class Chunk:
    """A passage of one document, small enough to embed."""

    id: str
    source: str
    headings: list[str]
    text: str
    metadata: Metadata
    blocks: list[Block] = field(default_factory=list, repr=False, compare=False)

    @property
    def embed_text(self) -> str:
        """The headings and the text, as an embedding model should get them."""
        return embed_text(self.headings, self.text)

    def as_record(self) -> dict[str, object]:
        """The fields that an output file holds."""
        return {name: getattr(self, name) for name in RECORD_FIELDS}


class Drop(NamedTuple):
    """Text that was left out of the chunks, and why."""

    source: str
    reason: str
    text: str
    twin: str = ""  # the source where the same text stands; a page's own menu has none
    twin_id: str = ""


class Problem(NamedTuple):
    """A file that could not be taken in, wholly or in part."""

    source: str
    cause: str
