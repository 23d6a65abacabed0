"""Exact search for the vectors nearest to a question: in memory with SQLite, by pgvector in PostgreSQL."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Double, Select, select

from coatcheck.knowledge.embedders import Vectors
from coatcheck.knowledge.tables import vectors
from coatcheck.store import is_postgres


class Nearest:
    """Over one state of the index."""

    def __init__(self, connection: Connection) -> None:
        ids, data = [], bytearray()
        if not is_postgres(connection):
            for chunk_id, vector in connection.execute(
                select(vectors).order_by(vectors.c.chunk_id)
            ):
                ids.append(chunk_id)
                data += vector
        self._ids = np.array(ids, np.int64)
        self._rows = np.frombuffer(data, "<f4").reshape(len(ids), -1 if ids else 0)

    def similarities(
        self,
        connection: Connection,
        question: Vectors,
        allowed: Sequence[Select[Any]],
        also: Collection[int],
        limit: int,
    ) -> dict[int, float]:
        """For the `limit` nearest chunks that every query in `allowed` gives, and for those in `also`."""
        if is_postgres(connection):
            return _by_pgvector(connection, question, allowed, also, limit)
        if not len(self._ids):
            return {}
        scores, is_allowed = self._rows @ question, np.ones(len(self._ids), bool)
        for each in allowed:
            is_allowed &= np.isin(self._ids, connection.scalars(each).all())
        if len(places := np.flatnonzero(is_allowed)) > limit:
            places = places[np.argpartition(-scores[places], limit)[:limit]]
        places = np.union1d(places, np.flatnonzero(np.isin(self._ids, list(also))))
        return dict(
            zip(self._ids[places].tolist(), scores[places].tolist(), strict=True)
        )


def _by_pgvector(
    connection: Connection,
    question: Vectors,
    allowed: Sequence[Select[Any]],
    also: Collection[int],
    limit: int,
) -> dict[int, float]:
    negated = vectors.c.vector.op("<#>", return_type=Double)(
        question.astype("<f4").tobytes()
    )
    scored = select(vectors.c.chunk_id, negated)
    nearest = (
        scored.where(*map(vectors.c.chunk_id.in_, allowed))
        .order_by(negated)
        .limit(limit)
    )
    queries = (nearest, scored.where(vectors.c.chunk_id.in_(also)))
    return {
        chunk_id: -value
        for query in queries
        for chunk_id, value in connection.execute(query)
    }
