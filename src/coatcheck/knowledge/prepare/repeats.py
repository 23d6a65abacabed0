"""Menus, footers and notices, found by how many documents show them.

The decision needs only each document's outline, so an index can take it again without reading unchanged files.
"""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from coatcheck.formats import Block, Document

LeftOut = dict[int, int | None]  # for a block's place, the document that keeps it

_ENTRY = struct.Struct("<QIB")  # hash, place, kind
_CONTENT, _SHORT, _SENTENCE, _LINK = range(4)
_FEWEST_DOCUMENTS = 3
_SHARE_AT_AN_EDGE, _SHARE_ANYWHERE = 0.2, 0.5


def outline(document: Document, key: bytes) -> bytes:
    """The hashes are keyed, since a block may be no more than a phone number."""
    keyed, entries = hashlib.blake2s(key=key, digest_size=8), []
    for place, block in enumerate(document.blocks):
        if block.kind != "heading" and not block.dropped:
            kind, hashed = _kind(block), keyed.copy()
            hashed.update(block.text.encode() if kind else b"")
            entries.append(_ENTRY.pack(int.from_bytes(hashed.digest()), place, kind))
    return b"".join(entries)


def _kind(block: Block) -> int:
    """Steps, rows and code are repeated because each page needs them. So is a line that introduces them."""
    if block.is_link:
        return _LINK
    if block.kind != "text" or block.text.endswith(":"):
        return _CONTENT
    return _SENTENCE if len(block.text.encode()) >= 40 else _SHORT


def repeats(outlines: Sequence[bytes]) -> Iterator[LeftOut]:
    """What to leave out of each document. A menu goes everywhere; a notice stays in the first that shows it."""
    counts = Counter[int]()
    for each in set(outlines):  # copies of one page do not make its text a notice
        counts.update({digest for digest, _, kind in _ENTRY.iter_unpack(each) if kind})
    at_edge, anywhere = (
        max(_FEWEST_DOCUMENTS, share * len(set(outlines)))
        for share in (_SHARE_AT_AN_EDGE, _SHARE_ANYWHERE)
    )
    common = {digest for digest, count in counts.items() if count >= at_edge}
    keepers: dict[int, int] = {}
    for number, each in enumerate(outlines):
        entries, left_out = list(_ENTRY.iter_unpack(each)) if common else [], LeftOut()
        edges = {
            entry
            for end in (entries, entries[::-1])
            for entry in takewhile(lambda e: e[0] in common, end)
        }
        for entry in entries:
            digest, place, kind = entry
            if digest in common and kind == _LINK:
                left_out[place] = None
            elif entry in edges or (kind == _SENTENCE and counts[digest] >= anywhere):
                keeper = keepers.setdefault(digest, number)
                left_out |= {place: keeper} if keeper != number else {}
        yield left_out


def mark(document: Document, left_out: LeftOut) -> None:
    for place, keeper in left_out.items():
        reason = "repeated menu" if keeper is None else "repeated notice"
        document.blocks[place] = document.blocks[place]._replace(
            dropped=reason, twin=keeper
        )
