"""A document's blocks to chunks that follow its headings and stay within a size."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from coatcheck.extras import needing
from coatcheck.formats import Block, Document, Metadata, sentences
from coatcheck.knowledge.model import Chunk
from coatcheck.knowledge.prepare.pieces import joined, pieces
from coatcheck.settings import KnowledgeSettings

_GAP = 2  # characters between two blocks, at most
_TINY_BYTES = 80  # bytes, since a Korean syllable says as much as several letters
_LONGEST_HEADING = 300
_LONGEST_LABEL = 40  # such as a tab's name above code, which explains nothing by itself
_MOST_LEAD_IN_BLOCKS = 3


@dataclass
class _Draft:
    """A section, or a chunk that may still be merged with a neighbour."""

    headings: list[str]
    blocks: list[Block] = field(default_factory=list)
    kind: str = ""  # "code" or "comment", for what stands apart from the prose
    language: str = ""

    @property
    def is_tiny(self) -> bool:
        if _length(self.blocks) >= _TINY_BYTES + _GAP:  # the quick answer
            return False
        return len(joined(self.blocks).encode()) < _TINY_BYTES


def chunks_of(document: Document, settings: KnowledgeSettings) -> list[Chunk]:
    """The document's chunks in order, without its dropped blocks."""
    drafts: list[_Draft] = []
    for section in _sections(document.blocks):
        drafts += _drafts(section, settings)
    source = document.source
    chunks = []
    copies = Counter[str]()
    for draft in _with_tiny_ones_merged(drafts, settings.chunk_size):
        text = joined(draft.blocks)
        own_id = first_id = chunk_id(source, draft.headings, text)
        if copies[first_id]:
            own_id = chunk_id(first_id, [], str(copies[first_id]))
        copies[first_id] += 1
        metadata = document.metadata | _own_metadata(draft)
        chunks.append(
            Chunk(own_id, source, draft.headings, text, metadata, draft.blocks)
        )
    return chunks


def chunk_id(source: str, headings: Sequence[str], text: str) -> str:
    """A UUID made from these alone. Some vector databases take no other kind of id."""
    digest = hashlib.sha256("\0".join([source, *headings, text]).encode()).digest()
    return str(uuid.UUID(bytes=digest[:16], version=5))


def _own_metadata(draft: _Draft) -> Metadata:
    page = next((str(block.page) for block in draft.blocks if block.page), "")
    own = {"kind": draft.kind, "code_language": draft.language, "page": page}
    return {name: value for name, value in own.items() if value}


def _length(blocks: Sequence[Block]) -> int:
    return sum([len(block.text) + _GAP for block in blocks]) - _GAP


def _sections(blocks: Sequence[Block]) -> Iterator[_Draft]:
    """A section with nothing in or under it comes too, so that its heading is kept."""
    path: list[Block] = []
    section = _Draft([])
    for block in blocks:
        if block.dropped:
            continue
        if block.kind != "heading" or len(block.text) > _LONGEST_HEADING:
            section.blocks.append(block)
            continue
        if section.blocks or (path and path[-1].level >= block.level):
            yield section
        path = [each for each in path if each.level < block.level]
        path.append(block)
        section = _Draft([each.text for each in path])
    if section.blocks or path:
        yield section


def _drafts(section: _Draft, settings: KnowledgeSettings) -> Iterator[_Draft]:
    size = settings.chunk_size
    prose: list[Block] = []
    apart: list[_Draft] = []
    for block in section.blocks:
        if block.kind != "code" or settings.code == "combine":
            prose += pieces(block, size)
        elif settings.code == "remove":
            prose.append(_placeholder(block))
        else:
            apart += _kept_code(block, section.headings, size)
    if prose or not apart:
        for blocks in _packed(prose, size):
            yield _Draft(section.headings, blocks)
    yield from apart


def _placeholder(code: Block) -> Block:
    if code.language:
        return Block("text", f"[code: {code.language}]")
    return Block("text", "[code]")


def _kept_code(block: Block, headings: list[str], size: int) -> Iterator[_Draft]:
    with needing("knowledge"):  # here, since Pygments is slow to import
        from coatcheck.knowledge.prepare.comments import long_comments

    for piece in pieces(block, size):
        yield _Draft(headings, [piece], "code", block.language)
    for comment in long_comments(block.text, block.language):
        for piece in pieces(Block("text", comment), size):
            yield _Draft(headings, [piece], "comment", block.language)


def _packed(blocks: Sequence[Block], size: int) -> Iterator[list[Block]]:
    held: list[Block] = []
    length = _length(held)
    for number, block in enumerate(blocks, 1):
        room = size - len(block.text) - _GAP
        if held and length > room:
            carried = []
            if _needs_lead_in(block, held[-1], is_last=number == len(blocks)):
                carried = _take_lead_in(held, room)
            if held:
                yield held
            held = carried
            length = _length(carried)
        held.append(block)
        length += _GAP + len(block.text)
    yield held


def _needs_lead_in(block: Block, before: Block, *, is_last: bool) -> bool:
    """Whether the block would say little at the start of a chunk."""
    if block.kind == "code" or before.text.endswith(":"):
        return True
    return is_last and len(block.text) < _TINY_BYTES


def _take_lead_in(held: list[Block], room: int) -> list[Block]:
    """Take what introduces the next block off the end of a full chunk.

    That is a paragraph or its last sentences, with any labels after it.
    """
    carried: list[Block] = []
    while held and held[-1].kind != "code" and len(carried) < _MOST_LEAD_IN_BLOCKS:
        length = len(held[-1].text)
        if length > room:
            return _take_last_sentences(held, room) + carried
        carried.insert(0, held.pop())
        room -= length + _GAP
        if length > _LONGEST_LABEL:
            break
    return carried


def _take_last_sentences(held: list[Block], room: int) -> list[Block]:
    """As many as fit in `room`, unless that would leave a tiny chunk behind."""
    last = held[-1]
    if last.kind == "row":
        return []
    parts = sentences(last.text)
    tail = ""
    while len(parts) > 1 and len(parts[-1]) + len(tail) <= room:
        tail = parts.pop() + tail
    head = "".join(parts)
    if not tail or len(head) + _length(held[:-1]) <= _TINY_BYTES:
        return []
    held[-1] = last._replace(text=head.rstrip())
    return [last._replace(text=tail)]


def _with_tiny_ones_merged(drafts: Iterable[_Draft], size: int) -> Iterator[_Draft]:
    last: _Draft | None = None
    for draft in drafts:
        if last:
            merged = _merged(last, draft)
            if merged and _length(merged.blocks) <= size:
                last = merged
                continue
            yield from _filled(last, size)
        last = draft
    if last:
        yield from _filled(last, size)


def _filled(draft: _Draft, size: int) -> list[_Draft]:
    """An empty draft gets its heading for text."""
    if draft.blocks:
        return [draft]
    heading = Block("heading", draft.headings[-1])
    return [_Draft(draft.headings, [piece]) for piece in pieces(heading, size)]


def _merged(first: _Draft, second: _Draft) -> _Draft | None:
    """Both as one, if either is tiny and they stand under the same parent.

    A heading that leaves the path becomes a line of the text.
    """
    if first.kind or second.kind or not (first.is_tiny or second.is_tiny):
        return None
    shared = _shared_depth(first.headings, second.headings)
    added = _with_headings(second, shared)
    if first.is_tiny and shared == len(first.headings):
        return _Draft(second.headings, first.blocks + added)  # an introduction leads in
    if not first.is_tiny and (shared or not first.headings):
        return _Draft(first.headings, first.blocks + added)
    if not shared:
        return None
    headings = first.headings[:shared] if second.is_tiny else second.headings
    return _Draft(headings, _with_headings(first, shared) + added)


def _shared_depth(first: Sequence[str], second: Sequence[str]) -> int:
    for depth, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return depth
    return min(len(first), len(second))


def _with_headings(draft: _Draft, depth: int) -> list[Block]:
    """The draft's blocks, after a line for each of its headings below `depth`."""
    lines = [Block("heading", heading) for heading in draft.headings[depth:]]
    return lines + draft.blocks
