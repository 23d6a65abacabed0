"""Menus, footers and notices, found by how many documents show them.

The decision needs only each document's outline, so an index can take it again without
reading unchanged files.
"""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from coatcheck.formats import Block, Document

LeftOut = dict[int, int | None]  # for a block's place, the document that keeps it

_ENTRY = struct.Struct("<QIB")  # hash, place, kind
_Entry = tuple[int, int, int]
_CONTENT, _SHORT, _SENTENCE, _LINK = range(4)
_SENTENCE_BYTES = 40
_FEWEST_DOCUMENTS = 3
_SHARE_AT_AN_EDGE = 0.2
_SHARE_ANYWHERE = 0.5


def outline_of(document: Document, key: bytes) -> bytes:
    """The hash, place and kind of each block, packed.

    The hashes are keyed, since a block may be no more than a phone number.
    """
    keyed = hashlib.blake2s(key=key, digest_size=8)
    entries = []
    for place, block in enumerate(document.blocks):
        if block.kind == "heading" or block.dropped:
            continue
        kind = _kind(block)
        hashed = keyed.copy()
        if kind != _CONTENT:
            hashed.update(block.text.encode())
        entries.append(_ENTRY.pack(int.from_bytes(hashed.digest()), place, kind))
    return b"".join(entries)


def _kind(block: Block) -> int:
    """Steps, rows, code and their lead-ins are content, however often they repeat."""
    if block.is_link:
        return _LINK
    if block.kind != "text" or block.text.endswith(":"):
        return _CONTENT
    if len(block.text.encode()) < _SENTENCE_BYTES:
        return _SHORT
    return _SENTENCE


def find_repeats(outlines: Sequence[bytes]) -> Iterator[LeftOut]:
    """What to leave out of each document.

    A menu is left out everywhere. A notice stays in the first document that shows it.
    """
    distinct = set(outlines)  # copies of one page do not make its text a notice
    counts = _documents_by_hash(distinct)
    common = _shared_by(counts, _SHARE_AT_AN_EDGE * len(distinct))
    widespread = _shared_by(counts, _SHARE_ANYWHERE * len(distinct))
    keepers: dict[int, int] = {}
    for number, outline in enumerate(outlines):
        left_out: LeftOut = {}
        for digest, place, kind in _repeated(outline, common, widespread):
            if kind == _LINK:
                left_out[place] = None
            elif keepers.setdefault(digest, number) != number:
                left_out[place] = keepers[digest]
        yield left_out


def _documents_by_hash(outlines: set[bytes]) -> Counter[int]:
    counts = Counter[int]()
    for outline in outlines:
        entries = _ENTRY.iter_unpack(outline)
        counts.update({digest for digest, _, kind in entries if kind != _CONTENT})
    return counts


def _shared_by(counts: Counter[int], documents: float) -> set[int]:
    fewest = max(_FEWEST_DOCUMENTS, documents)
    return {digest for digest, count in counts.items() if count >= fewest}


def _repeated(
    outline: bytes, common: set[int], widespread: set[int]
) -> Iterator[_Entry]:
    """Common links, all that is common at the top or foot, and widespread sentences."""
    if not common:
        return

    def is_common(entry: _Entry) -> bool:
        return entry[0] in common

    entries: list[_Entry] = list(_ENTRY.iter_unpack(outline))
    edges = {*takewhile(is_common, entries), *takewhile(is_common, reversed(entries))}
    for entry in filter(is_common, entries):
        digest, _, kind = entry
        is_notice = entry in edges or (kind == _SENTENCE and digest in widespread)
        if is_notice or kind == _LINK:
            yield entry


def mark_repeats(document: Document, left_out: LeftOut) -> None:
    """Mark the blocks that `find_repeats` chose as dropped, each with its reason."""
    for place, keeper in left_out.items():
        reason = "repeated menu" if keeper is None else "repeated notice"
        block = document.blocks[place]
        document.blocks[place] = block._replace(dropped=reason, twin=keeper)
