"""One search: keywords and vectors each propose chunks, and their scores are fused."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, select

from coatcheck.formats import clean
from coatcheck.knowledge.embedders import Vectors
from coatcheck.knowledge.masking import DocumentScope
from coatcheck.knowledge.search.aliases import aliases_in
from coatcheck.knowledge.search.hits import Hit, best_hits
from coatcheck.knowledge.search.keywords import Keywords
from coatcheck.knowledge.search.nearest import Nearest
from coatcheck.knowledge.tables import facets, get_state
from coatcheck.knowledge.terms import weighted_terms
from coatcheck.store import Database

_FEWEST_CANDIDATES = 100
_ABOVE_ALL = 1.0 + 1e-6  # a fused score is 1 at most


class Question(NamedTuple):
    """A question's text, the personal values found in it, and perhaps its vector."""

    text: str
    values: Collection[str]
    vector: Vectors | None


@dataclass
class _Snapshot:
    """What is kept in this process of one state of the index."""

    generation: str | None
    keywords: Keywords
    nearest: Nearest | None = None


class Searcher:
    """Threads may share one. It notices when any process changes the index."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._snapshot: _Snapshot | None = None

    def search(
        self, question: Question, allowed: Sequence[Select[Any]], limit: int
    ) -> list[Hit]:
        """The best hits among the chunks whose ids every query in `allowed` gives."""
        depth = max(_FEWEST_CANDIDATES, 3 * limit)
        text, values, vector = question
        with self._database.read() as connection:
            snapshot = self._current(connection, with_vectors=vector is not None)
            keywords = snapshot.keywords
            aliases = aliases_in(connection, self._database, text, values)
            query = keywords.query(connection, weighted_terms(text), aliases)
            found = keywords.candidates(connection, query, allowed, depth)
            similarities = {}
            if snapshot.nearest and vector is not None:
                similarities = snapshot.nearest.similarities(
                    connection, vector, allowed, found, depth
                )
            scores = keywords.scores(connection, query, found | similarities.keys())
            if similarities:
                weight = self._database.settings.knowledge.vector_weight
                scores = _fused(scores, similarities, weight)
            return best_hits(connection, scores, limit)

    def _current(self, connection: Connection, *, with_vectors: bool) -> _Snapshot:
        generation = get_state(connection, "generation")
        with self._lock:
            if self._snapshot is None or self._snapshot.generation != generation:
                self._snapshot = _Snapshot(generation, Keywords(connection))
            if with_vectors and self._snapshot.nearest is None:
                self._snapshot.nearest = Nearest(connection)
            return self._snapshot


def chunks_having(name: str, value: str, scope: DocumentScope) -> Select[Any]:
    """A query for the ids of the chunks that a filter allows, masked or not."""
    value = clean(value)
    spellings = {value, *scope.spellings(value)}
    return select(facets.c.chunk_id).where(
        facets.c.name == clean(name), facets.c.value.in_(spellings)
    )


def _fused(
    keywords: dict[int, float], similarities: dict[int, float], vector_weight: float
) -> dict[int, float]:
    """Mixes scaled scores. Mixing ranks lets a weak embedder overrule a clear match."""
    top = max(keywords.values(), default=1)
    scaled = _from_zero_to_one(similarities)
    fused = {}
    for chunk_id in keywords.keys() | scaled.keys():
        by_keywords = (1 - vector_weight) * keywords.get(chunk_id, 0) / top
        fused[chunk_id] = by_keywords + vector_weight * scaled.get(chunk_id, 0)
    if keywords and vector_weight < 0.5:
        # While vectors weigh less, they do not overturn a close call for first place.
        first = max(keywords, key=lambda chunk_id: (keywords[chunk_id], -chunk_id))
        fused[first] = _ABOVE_ALL
    return fused


def _from_zero_to_one(scores: dict[int, float]) -> dict[int, float]:
    low = min(scores.values())
    spread = max(scores.values()) - low
    if not spread:
        return dict.fromkeys(scores, 1)
    return {chunk_id: (score - low) / spread for chunk_id, score in scores.items()}
