"""The searchable index: files from folders, and articles that come from none."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from coatcheck.errors import InputError, TooLargeError
from coatcheck.extras import needing
from coatcheck.formats import Metadata, clean
from coatcheck.gate import Gate
from coatcheck.knowledge.embedders import Embedder, configured_embedder
from coatcheck.knowledge.index import storage
from coatcheck.knowledge.index.folders import Changes, Folder
from coatcheck.knowledge.index.vectors import Embedding
from coatcheck.knowledge.masking import DocumentScope, for_reader
from coatcheck.knowledge.model import Progress
from coatcheck.knowledge.prepare.steps import Steps
from coatcheck.knowledge.questions import LONGEST_QUESTION, aliases
from coatcheck.knowledge.search.keywords import Keywords
from coatcheck.knowledge.search.nearest import Nearest
from coatcheck.knowledge.tables import chunks, facets, get_state, mentions
from coatcheck.knowledge.terms import weighted_terms
from coatcheck.text import from_text, to_text

_FEWEST_CANDIDATES = 100
MOST_HITS = 1000
_LEAD = 1e-6


@dataclass(frozen=True)
class Hit:
    """For a reader or a model: each personal value stands as `[hidden]`."""

    id: str
    source: str
    headings: list[str]
    text: str
    score: float
    metadata: Metadata


@dataclass
class _Snapshot:
    generation: str | None
    keywords: Keywords
    nearest: Nearest | None = None


class Index:
    """Threads may share one, and other processes may write meanwhile."""

    def __init__(self, gate: Gate, embedder: Embedder | None = None) -> None:
        self._gate, self._database = gate, gate.database
        embedder = embedder or configured_embedder(gate.settings)
        self._embedding = Embedding(self._database, embedder) if embedder else None
        self._lock = threading.Lock()
        self._snapshot: _Snapshot | None = None

    def sync(
        self,
        path: Path | str,
        *,
        jobs: int | None = 1,
        progress: Progress | None = None,
    ) -> Changes:
        """Makes the index hold what this folder or file holds now. `jobs=None` uses every core."""
        changes = Folder(self._gate, Path(path)).sync(jobs, progress)
        changes.embedded = self._embedding.catch_up(progress) if self._embedding else 0
        return changes

    def forget(self, path: Path | str) -> int:
        """Removes all that `sync` took from this path, which need not exist any more. Gives the number of files."""
        return Folder(self._gate, Path(path)).forget()

    def put(
        self, source: str, markdown: str, metadata: Mapping[str, str] | None = None
    ) -> None:
        """Adds or replaces an article."""
        with needing("knowledge"):
            from coatcheck.formats import as_text, parse

        if len(markdown) > (limit := self._gate.settings.knowledge.max_file_mb) * 1e6:
            raise TooLargeError(
                f"The article is over {limit:g} MB. Split it, or raise knowledge.max_file_mb."
            )
        given = {clean(name): clean(value) for name, value in (metadata or {}).items()}
        document = parse(
            as_text(markdown.encode(errors="replace").decode()), clean(source), given
        )
        document.original = ""
        finished = Steps(self._gate.settings, self._gate).finished(document)
        with self._database.write() as connection:
            storage.store(
                connection,
                storage.Record(self._article_key(source), None, b""),
                finished,
            )
            storage.forget_deleted_words(connection)
        if self._embedding:
            self._embedding.catch_up()

    def remove(self, source: str) -> bool:
        """Removes an article that was `put`. Tells whether there was one."""
        with self._database.write() as connection:
            count = storage.delete(connection, [self._article_key(source)])
            storage.forget_deleted_words(connection)
        return bool(count)

    def is_empty(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(chunks.c.id).limit(1)) is None

    def search(
        self, question: str, limit: int = 10, filters: Mapping[str, str] | None = None
    ) -> list[Hit]:
        """Best first. A filter names a metadata key or `source`; all must hold. Only a question's start is read."""
        if not 1 <= limit <= MOST_HITS:
            raise InputError(f"Ask for 1 to {MOST_HITS} hits.")
        if not (question := clean(question[:LONGEST_QUESTION])):
            return []
        scope, depth = DocumentScope(self._gate), max(_FEWEST_CANDIDATES, 3 * limit)
        masked, vector = scope.text(question, stays_here=not self._embedding), None
        if self._embedding and (maker := self._maker_of_vectors()):
            self._embedding.require_maker(maker)
            vector = self._embedding.question(masked)
        allowed = [
            self._having(name, value, scope) for name, value in (filters or {}).items()
        ]
        with self._database.read() as connection:
            snapshot = self._current(connection, with_vectors=vector is not None)
            hidden = aliases(connection, self._database, question, scope.values)
            query = snapshot.keywords.query(
                connection, weighted_terms(question), hidden
            )
            found, near = (
                snapshot.keywords.candidates(connection, query, allowed, depth),
                {},
            )
            if snapshot.nearest and vector is not None:
                near = snapshot.nearest.similarities(
                    connection, vector, allowed, found, depth
                )
            scores = snapshot.keywords.scores(connection, query, found | near.keys())
            return _hits(
                connection,
                _fused(scores, near, self._gate.settings.knowledge.vector_weight),
                limit,
            )

    def _article_key(self, source: str) -> bytes:
        return self._database.keys.lookup.digest("article", source)

    def _maker_of_vectors(self) -> Any:
        with self._database.read() as connection:
            return get_state(connection, "embedder")

    def _having(self, name: str, value: str, scope: DocumentScope) -> Select[Any]:
        value = clean(value)
        spellings = {value, *scope.spellings(value)}
        return select(facets.c.chunk_id).where(
            facets.c.name == clean(name), facets.c.value.in_(spellings)
        )

    def _current(self, connection: Connection, *, with_vectors: bool) -> _Snapshot:
        generation = get_state(connection, "generation")
        with self._lock:
            if self._snapshot is None or self._snapshot.generation != generation:
                self._snapshot = _Snapshot(generation, Keywords(connection))
            if with_vectors and self._snapshot.nearest is None:
                self._snapshot.nearest = Nearest(connection)
            return self._snapshot


def _fused(
    keywords: dict[int, float], near: dict[int, float], vector_weight: float
) -> dict[int, float]:
    """By scaled scores, not ranks: rank fusion lets a weak embedder overrule a clear keyword match."""
    if not near:
        return keywords
    top, low, high = (
        max(keywords.values(), default=1),
        min(near.values()),
        max(near.values()),
    )
    scaled = {
        each: (score - low) / (high - low) if high > low else 1
        for each, score in near.items()
    }
    fused = {
        each: (1 - vector_weight) * keywords.get(each, 0) / top
        + vector_weight * scaled.get(each, 0)
        for each in keywords.keys() | near.keys()
    }
    if (
        keywords and vector_weight < 0.5
    ):  # as the lesser voice, vectors do not overturn a close call for first place
        fused[max(keywords, key=lambda each: (keywords[each], -each))] = 1.0 + _LEAD
    return fused


def _hits(connection: Connection, scores: dict[int, float], limit: int) -> list[Hit]:
    """Copies of one passage make one hit, which names them all in `sources`."""
    ranked = sorted(scores, key=lambda each: (-scores[each], each))[: 3 * limit + 20]
    rows = {
        row.id: row
        for row in connection.execute(select(chunks).where(chunks.c.id.in_(ranked)))
    }
    tokens = set(
        connection.scalars(
            select(mentions.c.token).where(mentions.c.chunk_id.in_(ranked))
        )
    )
    copies: dict[tuple[str, ...], list[Row[Any]]] = {}
    for row in (rows[each] for each in ranked):
        copies.setdefault((row.text, *row.headings), []).append(row)
    return [
        _hit(same, scores[same[0].id], tokens) for same in list(copies.values())[:limit]
    ]


def _hit(copies: list[Row[Any]], score: float, tokens: set[str]) -> Hit:
    row, sources = copies[0], list(dict.fromkeys(each.source for each in copies))
    shown = [
        row.source,
        row.headings,
        row.text,
        row.metadata | ({"sources": sources} if len(sources) > 1 else {}),
    ]
    source, headings, text, metadata = (
        from_text(for_reader(to_text(shown), tokens)) if tokens else shown
    )
    return Hit(row.public_id, source, headings, text, score, metadata)
