"""Scored chunks as the hits that a reader gets."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from coatcheck.formats import Metadata
from coatcheck.knowledge.masking import for_reader
from coatcheck.knowledge.tables import chunks, mentions
from coatcheck.text import from_text, to_text


@dataclass(frozen=True)
class Hit:
    """A chunk for a reader or a model: each personal value stands as `[hidden]`."""

    id: str
    source: str
    headings: list[str]
    text: str
    score: float
    metadata: Metadata


def best_hits(
    connection: Connection, scores: dict[int, float], limit: int
) -> list[Hit]:
    """Best first. Copies of a passage make one hit, which names them in `sources`."""
    ranked = sorted(scores, key=lambda chunk_id: (-scores[chunk_id], chunk_id))
    ranked = ranked[: 3 * limit + 20]  # with room for copies
    found = connection.execute(select(chunks).where(chunks.c.id.in_(ranked)))
    rows = {row.id: row for row in found}
    mentioned = select(mentions.c.token).where(mentions.c.chunk_id.in_(ranked))
    tokens = set(connection.scalars(mentioned))

    passages: dict[tuple[str, ...], list[Row[Any]]] = {}
    for chunk_id in ranked:
        row = rows[chunk_id]
        passages.setdefault((row.text, *row.headings), []).append(row)
    best = list(passages.values())[:limit]
    return [_hit(copies, scores[copies[0].id], tokens) for copies in best]


def _hit(copies: list[Row[Any]], score: float, tokens: set[str]) -> Hit:
    row = copies[0]
    metadata = row.metadata
    sources = list(dict.fromkeys(copy.source for copy in copies))
    if len(sources) > 1:
        metadata = metadata | {"sources": sources}
    shown = [row.source, row.headings, row.text, metadata]
    if tokens:
        shown = from_text(for_reader(to_text(shown), tokens))
    source, headings, text, metadata = shown
    return Hit(row.public_id, source, headings, text, score, metadata)
