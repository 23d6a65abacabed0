"""Keyword ranking. The full-text index proposes from the rarest terms; BM25 over all of them decides."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, select

from coatcheck.knowledge import fulltext
from coatcheck.knowledge.tables import chunks

_BUDGET = 8000  # chunks that the full-text index scores for one question; this is what bounds its time
_WORTH_REMEMBERING = 100  # chunks; counting a rarer term costs nothing
_MOST_TERMS = 48
K1, B = 1.2, 0.75
HEADING_WEIGHT = 3.0
PAIR_WEIGHT = 0.3
DOCUMENT_WEIGHT = 0.2


class Query(NamedTuple):
    weights: dict[str, float]  # rarity included, in the order of the question
    aliases: Mapping[
        str, str
    ]  # a token counts as the words that the asker wrote for it
    counts: Mapping[str, int]


class Keywords:
    """The counts of one state of the index."""

    def __init__(self, connection: Connection) -> None:
        total, mean = connection.execute(
            select(func.count(), func.avg(chunks.c.term_count))
        ).one()
        self._total, self._mean_length = total, float(mean or 1)
        self._common: dict[str, int] = {}

    def query(
        self,
        connection: Connection,
        terms: Mapping[str, float],
        aliases: Mapping[str, str],
    ) -> Query:
        counts = {
            term: self._common[term]
            for term in (*terms, *aliases)
            if term in self._common
        }
        counts |= fulltext.chunks_with(
            connection, [term for term in (*terms, *aliases) if term not in counts]
        )
        self._common.update(
            {
                term: count
                for term, count in counts.items()
                if count >= _WORTH_REMEMBERING
            }
        )
        with_hidden = Counter(counts)
        for token, words in aliases.items():
            with_hidden.update(dict.fromkeys(words.split(), counts[token]))
        weights = {
            term: weight * self._rarity(with_hidden[term])
            for term, weight in terms.items()
            if with_hidden[term]
        }
        chosen = set(
            sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_TERMS]
        )
        return Query(
            {term: weight for term, weight in weights.items() if term in chosen},
            aliases,
            counts,
        )

    def candidates(
        self,
        connection: Connection,
        query: Query,
        only: Sequence[Select[Any]],
        limit: int,
    ) -> set[int]:
        worth = query.weights | {
            token: max(
                (query.weights.get(word, 0) for word in words.split()), default=0
            )
            for token, words in query.aliases.items()
        }
        rare, common, spent = dict[str, float](), dict[str, float](), 0
        for term in sorted(
            filter(query.counts.__getitem__, worth), key=worth.__getitem__, reverse=True
        ):
            if spent + query.counts[term] <= _BUDGET:
                rare[term] = worth[term]
                spent += query.counts[term]
            else:
                common[term] = worth[term]
        found = set(
            fulltext.best(
                connection, rare, only, need_all=False, among=_BUDGET, limit=limit
            )
            if rare
            else ()
        )
        # Common terms say most when they stand together.
        if common:
            share, first = limit // 2 if rare else limit, dict(list(common.items())[:3])
            found.update(
                fulltext.best(
                    connection,
                    first,
                    only,
                    need_all=True,
                    among=_BUDGET // 4,
                    limit=share,
                )
            )
        if len(common) > 1 and len(found) < limit:
            found.update(
                fulltext.best(
                    connection,
                    common,
                    only,
                    need_all=False,
                    among=_BUDGET // 4,
                    limit=limit,
                )
            )
        return found

    def scores(
        self, connection: Connection, query: Query, ids: Collection[int]
    ) -> dict[int, float]:
        """A chunk gains from its neighbours: a document that covers the whole question is the likelier one."""
        columns = (
            chunks.c.id,
            chunks.c.document_key,
            chunks.c.term_count,
            chunks.c.heading_terms,
            chunks.c.text_terms,
        )
        rows, weights = (
            connection.execute(select(*columns).where(chunks.c.id.in_(ids))).all(),
            query.weights,
        )
        wanted = [(f" {term} ", weight) for term, weight in weights.items()]
        wanted += [
            (f" {a} {b} ", PAIR_WEIGHT * min(weights[a], weights[b]))
            for a, b in pairwise(weights)
        ]
        parts = [
            self._parts(
                _opened(row.heading_terms, query),
                _opened(row.text_terms, query),
                row.term_count,
                wanted,
            )
            for row in rows
        ]
        best: dict[bytes, list[float]] = {}
        for row, own in zip(rows, parts, strict=True):
            best[row.document_key] = list(
                map(max, own, best.get(row.document_key, own))
            )
        return {
            row.id: (1 - DOCUMENT_WEIGHT) * sum(own)
            + DOCUMENT_WEIGHT * sum(best[row.document_key])
            for row, own in zip(rows, parts, strict=True)
            if any(own)
        }

    def _rarity(self, count: int) -> float:
        return math.log(1 + (max(self._total - count, 0) + 0.5) / (count + 0.5))

    def _parts(
        self, headings: str, text: str, length: int, wanted: Sequence[tuple[str, float]]
    ) -> list[float]:
        spread = 1 - B + B * length / self._mean_length
        counts = [
            HEADING_WEIGHT * headings.count(term) + text.count(term) / spread
            for term, _ in wanted
        ]
        return [
            weight * count * (K1 + 1) / (count + K1)
            for (_, weight), count in zip(wanted, counts, strict=True)
        ]


def _opened(terms: str, query: Query) -> str:
    for token, words in query.aliases.items():
        terms = terms.replace(token, words)
    return f" {terms} "
