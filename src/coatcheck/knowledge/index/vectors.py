"""The chunks' vectors: made after the text is stored."""

from typing import Any

import numpy as np
from propcache import cached_property
from sqlalchemy import Connection, select

from coatcheck.errors import SetupError
from coatcheck.formats import embed_text, spaced
from coatcheck.gate import Masked
from coatcheck.knowledge.embedders import Embedder, Vectors
from coatcheck.knowledge.model import Progress
from coatcheck.knowledge.tables import (
    chunks,
    get_state,
    note_change,
    set_state,
    vectors,
)
from coatcheck.store import Database, Lock

# Its vector tells when another model answers under the same name.
_PROBE = "A coat check gives a ticket for a coat. 외투를 맡기면 번호표를 줍니다."
_SAME_MODEL = 0.99

_Identity = dict[str, Any]  # a keyed hash of an embedder's name, and the probe's vector


class IndexVectors:
    """Embeds an index's chunks and questions, and never mixes two models' vectors."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._settings = database.settings.knowledge

    def of_question(self, question: Masked) -> Vectors | None:
        """None if nothing was embedded yet. Raises SetupError if another model did."""
        with self._database.read() as connection:
            stored = get_state(connection, "embedder")
        if not stored:
            return None
        self._require_same(stored)
        text = Masked(self._settings.query_prefix + spaced(question))
        vector: Vectors = self._embedder.embed([text], waits=False)[0]
        return vector

    def catch_up(self, progress: Progress | None = None) -> int:
        """Embed each chunk that has no vector from this model, and give their number.

        An interrupted run goes on where it stopped.
        """
        identity = self._identity  # asks the embedder, so not under the lock
        lacking = chunks.c.id.not_in(select(vectors.c.chunk_id))
        with self._database.write(Lock.INDEX) as connection:
            if not _are_same(get_state(connection, "embedder"), identity):
                connection.execute(vectors.delete())
                set_state(connection, "embedder", identity)
                note_change(connection)
            waiting = list(connection.scalars(select(chunks.c.id).where(lacking)))
        size = self._settings.embedding_batch
        for start in range(0, len(waiting), size):
            batch = waiting[start : start + size]
            self._embed(batch)
            if progress:
                progress("Embedding", start + len(batch), len(waiting))
        return len(waiting)

    @cached_property
    def _identity(self) -> _Identity:
        digest = self._database.keys.lookup.digest
        name = digest("embedder", self._embedder.name, self._settings.passage_prefix)
        (probe,) = self._embedder.embed([Masked(_PROBE)])
        return {"name": name.hex(), "probe": probe.tolist()}

    def _require_same(self, stored: _Identity | None) -> None:
        if not _are_same(stored, self._identity):
            raise SetupError(
                "The index's vectors were made by another embedder. "
                "Run `coatcheck index` to make them again, "
                "or put knowledge.embedding_model back."
            )

    def _embed(self, ids: list[int]) -> None:
        with self._database.read() as connection:
            rows = connection.execute(select(chunks).where(chunks.c.id.in_(ids))).all()
        if not rows:
            return
        prefix = self._settings.passage_prefix
        # Only masked text is ever stored.
        texts = [Masked(prefix + embed_text(row.headings, row.text)) for row in rows]
        made = zip(rows, self._embedder.embed(texts), strict=True)
        with self._database.write(Lock.INDEX) as connection:
            self._require_same(get_state(connection, "embedder"))
            _store(connection, {row.id: vector for row, vector in made})


def _are_same(stored: _Identity | None, own: _Identity) -> bool:
    if stored is None or stored["name"] != own["name"]:
        return False
    if len(stored["probe"]) != len(own["probe"]):
        return False
    return bool(np.dot(stored["probe"], own["probe"]) > _SAME_MODEL)


def _store(connection: Connection, made: dict[int, Vectors]) -> None:
    """Meanwhile, another process may have deleted a chunk, or embedded it too."""
    connection.execute(vectors.delete().where(vectors.c.chunk_id.in_(made)))
    remaining = connection.scalars(select(chunks.c.id).where(chunks.c.id.in_(made)))
    rows = [
        {"chunk_id": chunk_id, "vector": made[chunk_id].astype("<f4").tobytes()}
        for chunk_id in remaining
    ]
    if rows:
        connection.execute(vectors.insert(), rows)
    note_change(connection)
