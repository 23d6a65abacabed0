"""The chunks' vectors: made after the text is stored."""

from functools import cached_property
from typing import Any

import numpy as np
from sqlalchemy import select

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
from coatcheck.store import Database

# Its vector tells when another model answers under the same name.
_PROBE = Masked(
    "A coat check gives a ticket for a coat. 외투를 맡기면 번호표를 줍니다."
)
_SAME_MODEL = 0.99


class Embedding:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database, self._embedder, self._settings = (
            database,
            embedder,
            database.settings.knowledge,
        )

    @cached_property
    def _identity(self) -> dict[str, Any]:
        name = self._database.keys.lookup.digest(
            "embedder", self._embedder.name, self._settings.passage_prefix
        )
        return {"name": name.hex(), "probe": self._embedder.embed([_PROBE])[0].tolist()}

    def is_maker(self, stored: dict[str, Any] | None) -> bool:
        own = self._identity
        if (
            stored is None
            or stored["name"] != own["name"]
            or len(stored["probe"]) != len(own["probe"])
        ):
            return False
        return bool(np.dot(stored["probe"], own["probe"]) > _SAME_MODEL)

    def require_maker(self, stored: dict[str, Any] | None) -> None:
        if not self.is_maker(stored):
            raise SetupError(
                "The index's vectors were made by another embedder. Run `coatcheck index` to make them again, "
                "or put knowledge.embedding_model back."
            )

    def question(self, masked: Masked) -> Vectors:
        vector: Vectors = self._embedder.embed(
            [Masked(self._settings.query_prefix + spaced(masked))]
        )[0]
        return vector

    def catch_up(self, progress: Progress | None = None) -> int:
        """Embeds each chunk that has no vector from this embedder. An interrupted run goes on where it stopped."""
        identity = self._identity  # asks the embedder, so not under the write lock
        with self._database.write() as connection:
            if not self.is_maker(get_state(connection, "embedder")):
                connection.execute(vectors.delete())
                set_state(connection, "embedder", identity)
                note_change(connection)
            waiting = list(
                connection.scalars(
                    select(chunks.c.id).where(
                        chunks.c.id.not_in(select(vectors.c.chunk_id))
                    )
                )
            )
        for start in range(0, len(waiting), batch := self._settings.embedding_batch):
            self._embed(waiting[start : start + batch])
            if progress:
                progress("Embedding", min(start + batch, len(waiting)), len(waiting))
        return len(waiting)

    def _embed(self, ids: list[int]) -> None:
        with self._database.read() as connection:
            rows = connection.execute(select(chunks).where(chunks.c.id.in_(ids))).all()
        if not rows:
            return
        # Only masked text is ever stored.
        made = self._embedder.embed(
            [
                Masked(
                    self._settings.passage_prefix + embed_text(row.headings, row.text)
                )
                for row in rows
            ]
        )
        with self._database.write() as connection:
            self.require_maker(get_state(connection, "embedder"))
            remaining = set(
                connection.scalars(select(chunks.c.id).where(chunks.c.id.in_(ids)))
            )
            connection.execute(vectors.delete().where(vectors.c.chunk_id.in_(ids)))
            pairs = zip(rows, made.astype("<f4"), strict=True)
            if new := [
                {"chunk_id": row.id, "vector": each.tobytes()}
                for row, each in pairs
                if row.id in remaining
            ]:
                connection.execute(vectors.insert(), new)
            note_change(connection)
