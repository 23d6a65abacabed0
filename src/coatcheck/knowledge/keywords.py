"""Keyword ranking. The full-text index proposes from the rarest terms; BM25 over all of them decides."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from coatcheck.knowledge import fulltext
from coatcheck.knowledge.tables import chunks

_BUDGET = 10_000  # chunks that the full-text index scores for one question; this is what bounds its time
_REMEMBERED_TERMS = 100_000
_MOST_TERMS = 48
K1, B = 1.2, 0.75
HEADING_WEIGHT = 3.0
PAIR_WEIGHT = 0.3
DOCUMENT_WEIGHT = 0.4


class Keywords:
    """The counts of one state of the index."""

    def __init__(self, connection: Connection) -> None:
        total, mean = connection.execute(select(func.count(), func.avg(chunks.c.term_count))).one()
        self._total, self._mean_length = total, float(mean or 1)
        self._counts: dict[str, int] = {}

    def weigh(self, connection: Connection, terms: Mapping[str, float]) -> dict[str, float]:
        """The terms that occur at all, in order, with their weights times their rarity."""
        if new := [term for term in terms if term not in self._counts]:
            counted = fulltext.chunks_with(connection, new)
            has_room = len(self._counts) < _REMEMBERED_TERMS
            self._counts.update({term: count for term, count in counted.items() if count and has_room})
        counts = {term: self._counts.get(term) or counted[term] for term in terms}
        weights = {
            term: terms[term] * math.log(1 + (self._total - count + 0.5) / (count + 0.5))
            for term, count in counts.items()
            if count
        }
        chosen = set(sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_TERMS])
        return {term: weight for term, weight in weights.items() if term in chosen}

    def candidates(
        self, connection: Connection, weights: Mapping[str, float], only: Sequence[ColumnElement[bool]], limit: int
    ) -> set[int]:
        rare, common, spent = list[str](), list[str](), 0
        for term in sorted(weights, key=weights.__getitem__, reverse=True):
            count = self._counts.get(term, 1)
            (common if spent + count > _BUDGET else rare).append(term)
            spent += count if rare[-1:] == [term] else 0
        found: set[int] = set()
        # Common terms say most when they stand together.
        for terms, need_all, among in ((rare, False, _BUDGET), (common[:3], True, _BUDGET // 4)):
            if terms:
                found.update(fulltext.best(connection, terms, only, need_all=need_all, among=among, limit=limit))
        if len(common) > 1 and len(found) < limit:
            found.update(fulltext.best(connection, common, only, need_all=False, among=_BUDGET // 4, limit=limit))
        return found

    def scores(self, connection: Connection, weights: Mapping[str, float], ids: Collection[int]) -> dict[int, float]:
        """A chunk gains from its neighbours: a document that covers the whole question is the likelier one."""
        columns = (chunks.c.id, chunks.c.document_key, chunks.c.term_count, chunks.c.heading_terms, chunks.c.text_terms)
        rows = connection.execute(select(*columns).where(chunks.c.id.in_(ids))).all()
        wanted = [(f" {term} ", weight) for term, weight in weights.items()]
        wanted += [(f" {a} {b} ", PAIR_WEIGHT * min(weights[a], weights[b])) for a, b in pairwise(weights)]
        parts = [self._parts(row, wanted) for row in rows]
        best: dict[bytes, list[float]] = {}
        for row, own in zip(rows, parts, strict=True):
            best[row.document_key] = list(map(max, own, best.get(row.document_key, own)))
        return {
            row.id: (1 - DOCUMENT_WEIGHT) * sum(own) + DOCUMENT_WEIGHT * sum(best[row.document_key])
            for row, own in zip(rows, parts, strict=True)
            if any(own)
        }

    def _parts(self, row: Row[*tuple[Any, ...]], wanted: Sequence[tuple[str, float]]) -> list[float]:
        in_headings, in_text = f" {row.heading_terms} ".count, f" {row.text_terms} ".count
        length = 1 - B + B * row.term_count / self._mean_length
        counts = [HEADING_WEIGHT * in_headings(term) + in_text(term) / length for term, _ in wanted]
        return [weight * count * (K1 + 1) / (count + K1) for (_, weight), count in zip(wanted, counts, strict=True)]
