"""A document's blocks to chunks that follow its headings and stay within a size."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from coatcheck.extras import needing
from coatcheck.formats import Block, Document, sentences
from coatcheck.knowledge.model import Chunk
from coatcheck.knowledge.prepare.pieces import joined, pieces
from coatcheck.settings.knowledge import KnowledgeSettings

_CRUMB_BYTES = 80  # bytes, since a Korean syllable says as much as several letters
_LONGEST_HEADING = 300
_LABEL = (
    40  # a line this short above code, such as a tab's name, explains nothing by itself
)


@dataclass
class _Draft:
    headings: list[str]
    blocks: list[Block] = field(default_factory=list)
    kind: str = ""  # "code" or "comment", for what stands apart from the prose
    language: str = ""

    @property
    def is_crumb(self) -> bool:
        return (
            _length(self.blocks) < _CRUMB_BYTES + 2
            and len(joined(self.blocks).encode()) < _CRUMB_BYTES
        )


def chunks_of(document: Document, settings: KnowledgeSettings) -> list[Chunk]:
    drafts = (
        draft
        for section in _sections(document.blocks)
        for draft in _drafts(section, settings)
    )
    chunks, seen = [], Counter[str]()
    for draft in _without_crumbs(drafts, settings.chunk_size):
        text, page = (
            joined(draft.blocks),
            next((block.page for block in draft.blocks if block.page), ""),
        )
        own = {"kind": draft.kind, "code_language": draft.language, "page": str(page)}
        metadata = document.metadata | {
            name: value for name, value in own.items() if value
        }
        first_id = chunk_id(document.source, draft.headings, text)
        unique = (
            chunk_id(first_id, [], str(seen[first_id])) if seen[first_id] else first_id
        )
        seen[first_id] += 1
        chunks.append(
            Chunk(unique, document.source, draft.headings, text, metadata, draft.blocks)
        )
    return chunks


def chunk_id(source: str, headings: Sequence[str], text: str) -> str:
    """It depends on nothing else in the file. A UUID, since some vector databases take no other id."""
    digest = hashlib.sha256("\0".join([source, *headings, text]).encode()).digest()
    return str(uuid.UUID(bytes=digest[:16], version=5))


def _length(blocks: Sequence[Block]) -> int:
    return sum([len(block.text) + 2 for block in blocks]) - 2


def _sections(blocks: Sequence[Block]) -> Iterator[_Draft]:
    """A section with nothing in or under it still comes, so that its heading is not lost."""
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
        path = [*(each for each in path if each.level < block.level), block]
        section = _Draft([each.text for each in path])
    if section.blocks or path:
        yield section


def _drafts(section: _Draft, settings: KnowledgeSettings) -> Iterator[_Draft]:
    size, headings, prose = settings.chunk_size, section.headings, list[Block]()
    apart: list[_Draft] = []
    for block in section.blocks:
        if block.kind != "code" or settings.code == "combine":
            prose += pieces(block, size)
        elif settings.code == "remove":
            prose.append(
                Block(
                    "text", f"[code: {block.language}]" if block.language else "[code]"
                )
            )
        else:
            apart += _kept_code(block, headings, size)
    if prose or not apart:
        yield from (_Draft(headings, blocks) for blocks in _packed(prose, size))
    yield from apart


def _kept_code(block: Block, headings: list[str], size: int) -> Iterator[_Draft]:
    with needing("knowledge"):  # here, since Pygments is slow to import
        from coatcheck.knowledge.prepare.comments import long_comments

    yield from (
        _Draft(headings, [piece], "code", block.language)
        for piece in pieces(block, size)
    )
    for comment in long_comments(block.text, block.language):
        for piece in pieces(Block("text", comment), size):
            yield _Draft(headings, [piece], "comment", block.language)


def _packed(blocks: Sequence[Block], size: int) -> Iterator[list[Block]]:
    held: list[Block] = []
    length = -2
    for number, block in enumerate(blocks, 1):
        if held and length + 2 + len(block.text) > size:
            is_last_crumb = number == len(blocks) and len(block.text) < _CRUMB_BYTES
            wants_company = (
                block.kind == "code" or is_last_crumb or held[-1].text.endswith(":")
            )
            carried = (
                _take_lead_in(held, size - len(block.text) - 2) if wants_company else []
            )
            if held:
                yield held
            held, length = carried, _length(carried)
        held.append(block)
        length += 2 + len(block.text)
    yield held


def _take_lead_in(held: list[Block], room: int) -> list[Block]:
    """Takes from the end of a full chunk what introduces the next block: a paragraph, or its last sentences."""
    carried: list[Block] = []
    while held and held[-1].kind != "code" and len(carried) < 3:
        last = held[-1]
        if len(last.text) > room:
            parts, tail = sentences(last.text) if last.kind != "row" else [], ""
            while len(parts) > 1 and len(parts[-1]) + len(tail) <= room:
                tail = parts.pop() + tail
            if tail and len("".join(parts)) + _length(held[:-1]) > _CRUMB_BYTES:
                held[-1] = last._replace(text="".join(parts).rstrip())
                carried.insert(0, last._replace(text=tail))
            break
        carried.insert(0, held.pop())
        room -= len(last.text) + 2
        if len(last.text) > _LABEL:
            break
    return carried


def _without_crumbs(drafts: Iterator[_Draft], size: int) -> Iterator[_Draft]:
    last: _Draft | None = None
    for draft in drafts:
        if last and (merged := _merged(last, draft)) and _length(merged.blocks) <= size:
            last = merged
            continue
        if last:
            yield from _finished(last, size)
        last = draft
    if last:
        yield from _finished(last, size)


def _finished(draft: _Draft, size: int) -> list[_Draft]:
    if draft.blocks:
        return [draft]
    return [
        _Draft(draft.headings, [piece])
        for piece in pieces(Block("heading", draft.headings[-1]), size)
    ]


def _merged(first: _Draft, second: _Draft) -> _Draft | None:
    """A crumb joins a neighbour under the same parent. A heading that leaves the path becomes a line of the text."""
    if first.kind or second.kind or not (first.is_crumb or second.is_crumb):
        return None
    pairs = zip(first.headings, second.headings, strict=False)
    shared = next(
        (n for n, (a, b) in enumerate(pairs) if a != b),
        min(len(first.headings), len(second.headings)),
    )
    if first.is_crumb and shared == len(
        first.headings
    ):  # an introduction leads into its first subsection
        return _Draft(second.headings, [*first.blocks, *_lines(second, shared)])
    if second.is_crumb and (shared or not first.headings) and not first.is_crumb:
        return _Draft(first.headings, [*first.blocks, *_lines(second, shared)])
    if not shared:
        return None
    headings = first.headings[:shared] if second.is_crumb else second.headings
    return _Draft(headings, [*_lines(first, shared), *_lines(second, shared)])


def _lines(draft: _Draft, shared: int) -> list[Block]:
    return [
        *(Block("heading", heading) for heading in draft.headings[shared:]),
        *draft.blocks,
    ]
