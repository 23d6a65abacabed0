"""Keyword ranking.

The full-text index proposes chunks by the rarest terms. BM25 over all terms decides.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, select

from coatcheck.knowledge.fulltext import best_matches, chunks_with
from coatcheck.knowledge.tables import chunks

_BUDGET = 8000  # chunks that the full-text index scores, which bounds a search's time
_WORTH_CACHING = 100  # chunks; counting a rarer term costs nothing
_MOST_TERMS = 48
_MOST_TERMS_TOGETHER = 3
K1 = 1.2
B = 0.75
HEADING_WEIGHT = 3.0
PAIR_WEIGHT = 0.3
DOCUMENT_WEIGHT = 0.2

_SCORED_COLUMNS = (
    chunks.c.id,
    chunks.c.document_key,
    chunks.c.term_count,
    chunks.c.heading_terms,
    chunks.c.text_terms,
)


class Query(NamedTuple):
    """A question's terms, as one state of the index weighs them."""

    weights: dict[str, float]  # rarity included, in the order of the question
    aliases: Mapping[str, str]  # a token counts as the question's words for its value
    counts: Mapping[str, int]  # of the chunks that hold each term and token


class Keywords:
    """Keyword search over one state of the index."""

    def __init__(self, connection: Connection) -> None:
        totals = select(func.count(), func.avg(chunks.c.term_count))
        total, mean_length = connection.execute(totals).one()
        self._total = total
        self._mean_length = float(mean_length or 1)
        self._cached_counts: dict[str, int] = {}

    def query(
        self,
        connection: Connection,
        terms: Mapping[str, float],
        aliases: Mapping[str, str],
    ) -> Query:
        """Weigh the terms that the index holds by their rarity, and keep the best."""
        counts = self._counts(connection, [*terms, *aliases])
        with_hidden = Counter(counts)
        for token, words in aliases.items():
            with_hidden.update(dict.fromkeys(words.split(), counts[token]))
        weights = {
            term: weight * self._rarity(with_hidden[term])
            for term, weight in terms.items()
            if with_hidden[term]
        }
        for term in _heaviest_first(weights)[_MOST_TERMS:]:
            del weights[term]
        return Query(weights, aliases, counts)

    def candidates(
        self,
        connection: Connection,
        query: Query,
        allowed: Sequence[Select[Any]],
        limit: int,
    ) -> set[int]:
        """The ids of the chunks that are worth scoring: `limit` or a few times that."""
        rare, common = _divided_by_budget(query)
        best = partial(best_matches, connection, allowed=allowed)
        found: set[int] = set()
        if rare:
            found.update(best(rare, need_all=False, among=_BUDGET, limit=limit))
        if common:  # they say most when they stand together
            first = dict(islice(common.items(), _MOST_TERMS_TOGETHER))
            share = limit // 2 if rare else limit
            found.update(best(first, need_all=True, among=_BUDGET // 4, limit=share))
        if len(common) > 1 and len(found) < limit:
            found.update(best(common, need_all=False, among=_BUDGET // 4, limit=limit))
        return found

    def scores(
        self, connection: Connection, query: Query, ids: Collection[int]
    ) -> dict[int, float]:
        """The score of each of these chunks that holds a term.

        A chunk gains from its neighbours, since a document that covers the whole
        question is the likelier one.
        """
        chosen = select(*_SCORED_COLUMNS).where(chunks.c.id.in_(ids))
        rows = connection.execute(chosen).all()
        phrases = _phrases(query.weights)
        by_chunk = {row.id: self._bm25(row, query, phrases) for row in rows}
        by_document: dict[bytes, list[float]] = {}
        for row in rows:
            own = by_chunk[row.id]
            best = by_document.get(row.document_key, own)
            by_document[row.document_key] = list(map(max, own, best))
        scores = {}
        for row in rows:
            if any(by_chunk[row.id]):
                alone = (1 - DOCUMENT_WEIGHT) * sum(by_chunk[row.id])
                gain = DOCUMENT_WEIGHT * sum(by_document[row.document_key])
                scores[row.id] = alone + gain
        return scores

    def _counts(self, connection: Connection, terms: list[str]) -> dict[str, int]:
        cached = self._cached_counts
        counts = {term: cached[term] for term in terms if term in cached}
        unknown = [term for term in terms if term not in counts]
        for term, count in chunks_with(connection, unknown).items():
            counts[term] = count
            if count >= _WORTH_CACHING:
                cached[term] = count
        return counts

    def _rarity(self, count: int) -> float:
        return math.log(1 + (max(self._total - count, 0) + 0.5) / (count + 0.5))

    def _bm25(self, row: Any, query: Query, phrases: dict[str, float]) -> list[float]:
        """What each phrase adds to the chunk's score."""
        headings = _with_aliases(row.heading_terms, query)
        text = _with_aliases(row.text_terms, query)
        dilution = 1 - B + B * row.term_count / self._mean_length
        parts = []
        for phrase, weight in phrases.items():
            in_text = text.count(phrase) / dilution
            count = HEADING_WEIGHT * headings.count(phrase) + in_text
            parts.append(weight * count * (K1 + 1) / (count + K1))
        return parts


def _heaviest_first(weights: dict[str, float]) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)


def _divided_by_budget(query: Query) -> tuple[dict[str, float], dict[str, float]]:
    """The weights of the terms whose chunks all fit in the budget, and of the rest."""
    weights = dict(query.weights)
    for token, words in query.aliases.items():
        of_words = [query.weights.get(word, 0) for word in words.split()]
        weights[token] = max(of_words, default=0)
    rare = {}
    common = {}
    remaining = _BUDGET
    for term in _heaviest_first(weights):
        count = query.counts[term]
        if count > remaining:
            common[term] = weights[term]
        elif count:
            rare[term] = weights[term]
            remaining -= count
    return rare, common


def _phrases(weights: dict[str, float]) -> dict[str, float]:
    """The weight of each term and each pair of neighbours, padded to match whole."""
    phrases = {f" {term} ": weight for term, weight in weights.items()}
    for first, second in pairwise(weights):
        lighter = min(weights[first], weights[second])
        phrases[f" {first} {second} "] = PAIR_WEIGHT * lighter
    return phrases


def _with_aliases(terms: str, query: Query) -> str:
    for token, words in query.aliases.items():
        terms = terms.replace(token, words)
    return f" {terms} "
