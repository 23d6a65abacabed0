"""Chunks that say what an earlier one said. What differs is never dropped."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from coatcheck.extras import needing
from coatcheck.formats import Block, sentences
from coatcheck.knowledge.model import Chunk, Drop
from coatcheck.knowledge.prepare.chunking import chunk_id
from coatcheck.knowledge.prepare.pieces import joined

with needing("knowledge"):
    import rensa  # type: ignore[import-untyped,import-not-found,unused-ignore]

_PERMUTATIONS = 64
_BANDS = 16
_SEED = 1
_ALIKE = 0.6  # of their words, to be compared at all
_SHARED = 0.7  # of its text, to be a near duplicate
_SHORT_BYTES = 100  # "Returns true." means something else under each heading
_MOST_CANDIDATES = 64
_MOST_COMPARED = 3


def deduplicated(chunks: Iterable[Chunk]) -> tuple[list[Chunk], list[Drop]]:
    """The chunks to keep, and what was dropped.

    A chunk that stands for others names every source in its metadata's `sources`.
    """
    duplicates = _Duplicates()
    for chunk in chunks:
        duplicates.add(chunk)
    for chunk in duplicates.kept:
        sources = duplicates.sources.get(chunk.id, {})
        if len(sources) > 1:
            chunk.metadata = chunk.metadata | {"sources": list(sources)}
    return duplicates.kept, duplicates.drops


class _Duplicates:
    def __init__(self) -> None:
        self.kept: list[Chunk] = []
        self.drops: list[Drop] = []
        self.sources: dict[str, dict[str, None]] = {}  # an ordered set for each id
        self._exact: dict[bytes, Chunk] = {}
        self._similar = rensa.RMinHashLSH(_ALIKE, _PERMUTATIONS, _BANDS)
        self._signatures: dict[int, rensa.RMinHash] = {}  # by place in `kept`
        self._statements: dict[str, set[str]] = {}

    def add(self, chunk: Chunk) -> None:
        is_short = len(chunk.text.encode()) < _SHORT_BYTES
        key = _digest(chunk, with_headings=is_short)
        twin = self._exact.get(key)
        if twin and (twin.source != chunk.source or twin.headings == chunk.headings):
            self._drop(chunk, "exact duplicate", chunk.text, twin)
        elif not is_short and (near := self._near_twin(chunk)):
            self._keep_difference(chunk, near)
        else:
            self._exact.setdefault(key, chunk)
            self.kept.append(chunk)

    def _near_twin(self, chunk: Chunk) -> Chunk | None:
        """If there is none, the chunk is noted as the next one in `kept`."""
        signature = rensa.RMinHash(_PERMUTATIONS, _SEED)
        signature.update(chunk.text.casefold().split())
        candidates = sorted(self._similar.query(signature))
        for other in self._most_alike(signature, candidates[:_MOST_CANDIDATES]):
            if other.source != chunk.source and self._mostly_repeats(chunk, other):
                return other
        # Without this bound, a folder of forms would take quadratic time.
        if len(candidates) < _MOST_CANDIDATES:
            self._signatures[len(self.kept)] = signature
            self._similar.insert(len(self.kept), signature)
        return None

    def _most_alike(self, signature: rensa.RMinHash, places: list[int]) -> list[Chunk]:
        likeness = {at: signature.jaccard(self._signatures[at]) for at in places}
        best = sorted(places, key=likeness.__getitem__, reverse=True)[:_MOST_COMPARED]
        return [self.kept[at] for at in best if likeness[at] >= _ALIKE]

    def _mostly_repeats(self, chunk: Chunk, other: Chunk) -> bool:
        own = self._statements_in(chunk)
        shared = own & self._statements_in(other)
        length = sum(map(len, own))
        return length > 0 and sum(map(len, shared)) >= _SHARED * length

    def _statements_in(self, chunk: Chunk) -> set[str]:
        if chunk.id not in self._statements:
            self._statements[chunk.id] = {
                statement for block in chunk.blocks for _, statement in _parts(block)
            }
        return self._statements[chunk.id]

    def _keep_difference(self, chunk: Chunk, twin: Chunk) -> None:
        same, differing = _divided(chunk.blocks, self._statements_in(twin))
        if same:
            self._drop(chunk, "near duplicate", joined(same), twin)
        if not differing:
            return
        rest = replace(chunk, text=joined(differing), blocks=differing)
        if same:
            rest.id = chunk_id(chunk.id, [], rest.text)
            rest.metadata = chunk.metadata | {"differs_from": twin.id}
        self.kept.append(rest)

    def _drop(self, chunk: Chunk, reason: str, text: str, twin: Chunk) -> None:
        self.sources.setdefault(twin.id, {twin.source: None})[chunk.source] = None
        self.drops.append(Drop(chunk.source, reason, text, twin.source, twin.id))


def _digest(chunk: Chunk, *, with_headings: bool) -> bytes:
    parts = [chunk.text]
    if with_headings:
        parts += chunk.headings
    return hashlib.sha256("\0".join(parts).encode()).digest()


def _divided(blocks: list[Block], known: set[str]) -> tuple[list[Block], list[Block]]:
    """The blocks cut down to what is known, and cut down to what is new."""
    same = []
    differing = []
    for block, following in zip_longest(blocks, blocks[1:]):
        stays_whole = _explains_new_code(block, following, known)
        old = ""
        new = ""
        for text, statement in _parts(block):
            if statement in known and not stays_whole:
                old += text
            else:
                new += text
        if old.rstrip():
            same.append(block._replace(text=old.rstrip()))
        if new.rstrip():
            differing.append(block._replace(text=new.rstrip()))
    return same, differing


def _explains_new_code(block: Block, following: Block | None, known: set[str]) -> bool:
    if following is None or block.kind == "code":
        return False
    return following.kind == "code" and following.text not in known


def _parts(block: Block) -> Iterator[tuple[str, str]]:
    """Each sentence, row or code block as it is written, and what it states.

    Only spacing and a final stop are set aside: numbers, signs and case all count.
    """
    if block.kind in ("code", "row"):
        yield block.text, block.text
        return
    for sentence in sentences(block.text):
        yield sentence, " ".join(sentence.split()).rstrip(".")
