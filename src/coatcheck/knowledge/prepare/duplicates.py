"""Chunks that say what an earlier one said. What differs is never dropped."""

import hashlib
from collections.abc import Iterator

from coatcheck.extras import needing
from coatcheck.formats import Block, sentences
from coatcheck.knowledge.model import Chunk, Drop
from coatcheck.knowledge.prepare.chunking import chunk_id
from coatcheck.knowledge.prepare.pieces import joined

with needing("knowledge"):
    from rensa import RMinHash, RMinHashLSH  # type: ignore[import-untyped,import-not-found,unused-ignore]

_PERMUTATIONS, _BANDS, _SEED = 64, 16, 1
_ALIKE = 0.6  # of their words, to be compared at all
_SHARED = 0.7  # of its text, to be a near duplicate
_SPEAKS_FOR_ITSELF = (
    100  # bytes; "Returns true." means something else under each heading
)
_MOST_CANDIDATES, _MOST_COMPARED = 64, 3


class Duplicates:
    def __init__(self) -> None:
        self.kept: list[Chunk] = []
        self.drops: list[Drop] = []
        self._exact: dict[bytes, Chunk] = {}
        self._similar = RMinHashLSH(_ALIKE, _PERMUTATIONS, _BANDS)
        self._signatures: dict[int, RMinHash] = {}
        self._said: dict[str, set[str]] = {}
        self._sources: dict[str, dict[str, None]] = {}

    def add(self, chunk: Chunk) -> None:
        data = chunk.text.encode()
        is_short = len(data) < _SPEAKS_FOR_ITSELF
        key = hashlib.sha256(
            data + "\0".join(["", *chunk.headings] if is_short else []).encode()
        ).digest()
        twin = self._exact.get(key)
        if twin and (twin.source != chunk.source or twin.headings == chunk.headings):
            self._drop(chunk, "exact duplicate", chunk.text, twin)
        elif not is_short and (near := self._near_twin(chunk)):
            self._keep_difference(chunk, near)
        else:
            self._exact.setdefault(key, chunk)
            self.kept.append(chunk)

    def finish(self) -> list[Chunk]:
        """A chunk that stands for others names every source in `sources`."""
        for chunk in self.kept:
            if len(sources := self._sources.get(chunk.id, {})) > 1:
                chunk.metadata = chunk.metadata | {"sources": list(sources)}
        return self.kept

    def _near_twin(self, chunk: Chunk) -> Chunk | None:
        signature = RMinHash(_PERMUTATIONS, _SEED)
        signature.update(chunk.text.casefold().split())
        candidates = sorted(self._similar.query(signature))
        alike = sorted(
            (-signature.jaccard(self._signatures[each]), each)
            for each in candidates[:_MOST_CANDIDATES]
        )
        for likeness, place in alike[:_MOST_COMPARED]:
            other: Chunk = self.kept[place]
            if -likeness >= _ALIKE and other.source != chunk.source:
                own = self._said_in(chunk)
                if (
                    sum(map(len, own & self._said_in(other)))
                    >= _SHARED * sum(map(len, own))
                    > 0
                ):
                    return other
        if (
            len(candidates) < _MOST_CANDIDATES
        ):  # or a folder of forms would take quadratic time
            self._signatures[len(self.kept)] = signature
            self._similar.insert(len(self.kept), signature)
        return None

    def _said_in(self, chunk: Chunk) -> set[str]:
        if chunk.id not in self._said:
            self._said[chunk.id] = {
                said for block in chunk.blocks for _, said in _parts(block)
            }
        return self._said[chunk.id]

    def _keep_difference(self, chunk: Chunk, twin: Chunk) -> None:
        known, differing, same = self._said_in(twin), list[Block](), list[Block]()
        for block, following in zip(
            chunk.blocks, [*chunk.blocks[1:], chunk.blocks[-1]], strict=True
        ):
            explains_new_code = (
                block.kind != "code"
                and following.kind == "code"
                and following.text not in known
            )
            parts = [
                (part, said in known and not explains_new_code)
                for part, said in _parts(block)
            ]
            for blocks, wanted in ((differing, False), (same, True)):
                if text := "".join(
                    part for part, is_known in parts if is_known == wanted
                ).rstrip():
                    blocks.append(block._replace(text=text))
        if same:
            self._drop(chunk, "near duplicate", joined(same), twin)
        if differing:
            text = joined(differing)
            metadata = chunk.metadata | ({"differs_from": twin.id} if same else {})
            own_id = chunk_id(chunk.id, [], text) if same else chunk.id
            self.kept.append(
                Chunk(own_id, chunk.source, chunk.headings, text, metadata, differing)
            )

    def _drop(self, chunk: Chunk, reason: str, text: str, twin: Chunk) -> None:
        self._sources.setdefault(twin.id, {twin.source: None})[chunk.source] = None
        self.drops.append(Drop(chunk.source, reason, text, twin.source, twin.id))


def _parts(block: Block) -> Iterator[tuple[str, str]]:
    """Each sentence, row or code block, and what it says. Numbers, signs and the case of names all count."""
    if block.kind in ("code", "row"):
        yield block.text, block.text
        return
    for sentence in sentences(block.text):
        yield sentence, " ".join(sentence.split()).rstrip(".")
