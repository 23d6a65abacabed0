"""What the steps hand to each other: documents of blocks, then chunks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from coatcheck.formats import Block, Metadata, embed_text

Progress = Callable[[str, int, int], None]  # stage, done, of how many


@dataclass
class Chunk:
    id: str
    source: str
    headings: list[str]
    text: str
    metadata: Metadata
    blocks: list[Block] = field(default_factory=list, repr=False, compare=False)

    @property
    def embed_text(self) -> str:
        return embed_text(self.headings, self.text)

    def as_record(self) -> dict[str, object]:
        return {
            name: getattr(self, name)
            for name in ("id", "source", "headings", "text", "embed_text", "metadata")
        }


class Drop(NamedTuple):
    source: str
    reason: str
    text: str
    twin: str = ""  # the source where the same text stands; a page's own menu has none
    twin_id: str = ""


class Problem(NamedTuple):
    source: str
    cause: str
