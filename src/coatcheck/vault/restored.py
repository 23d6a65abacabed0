"""The table of restored values, which holds keyed hashes and never a value."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from sqlalchemy import Row, text

from coatcheck.errors import SetupError
from coatcheck.store import DAY, Database, in_batches, is_postgres
from coatcheck.vault.entry import Mark
from coatcheck.vault.rows import value_hash

_T = TypeVar("_T")
_PATIENCE_SECONDS = 2
_MOST_UNSAVED = 100_000
_BATCH = 20_000
# The hashes go in as one JSON parameter, since a long history has thousands.
_LISTED = {
    "sqlite": "SELECT value FROM json_each(:hashes)",
    "postgresql": "SELECT json_array_elements_text(CAST(:hashes AS json))::bigint",
}
# It steps through the index from one shape to the next. DISTINCT would read every mark
# of a probe, and all of a country's phone numbers share one. A subquery gives only one
# number, so a shape has its shift in the upper half and its length in the lower.
_SHAPES = """
    WITH RECURSIVE listed (probe) AS ({listed}), shapes (probe, shape) AS (
        SELECT probe, CAST(-1 AS bigint) << 60 FROM listed
        UNION ALL
        SELECT probe, (
            SELECT (CAST(shift AS bigint) << 32) + length FROM restored_values
            WHERE probe = shapes.probe
                AND (shift, length) >= (shape >> 32, (shape & 4294967295) + 1)
            ORDER BY shift, length LIMIT 1
        ) FROM shapes WHERE shape IS NOT NULL
    )
    SELECT probe, shape >> 32 AS shift, shape & 4294967295 AS length
    FROM shapes WHERE (shape & 4294967295) > 0
"""
_LABELS = """
    SELECT digest, label FROM restored_values
    WHERE expires_at > :now AND digest IN ({listed})
"""
# A plan that was made while the table was small would read all of it for each hash.
_BY_INDEX_ONLY = "SET LOCAL enable_seqscan = off"
_SAVE = text(
    "INSERT INTO restored_values "
    "(digest, probe, shift, length, label, value_hash, expires_at) "
    "VALUES (:digest, :probe, :shift, :length, :label, :value_hash, :expires_at) "
    "ON CONFLICT (digest) DO UPDATE SET expires_at = excluded.expires_at"
)


class StoredMarks:
    """The marks of every worker. Neither reading nor writing takes a lock.

    While a database server is away, new marks wait here, and a lookup that is
    `required` fails. Other calls give up on the server soon.
    """

    is_shared = True

    def __init__(self, database: Database) -> None:
        self.key = database.keys.lookup
        self._database = database
        self._unsaved: dict[int, dict[str, Any]] = {}
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(16)
        self._hanging: Future[Any] | None = None

    def add(self, marks: Mapping[Mark, str]) -> None:
        """Takes each mark with its value, which is hashed so that erasure finds it."""
        expires_at = time.time() + self._database.settings.vault_days * DAY
        if len(self._unsaved) > _MOST_UNSAVED:
            raise SetupError("The database has been away too long. Bring it back.")
        rows = {}
        for mark, value in marks.items():
            rows[mark.digest] = mark._asdict() | {
                "value_hash": value_hash(self._database, value),
                "expires_at": expires_at,
            }

        def work() -> bool:
            self.save()
            self._write(rows)
            return True

        # They wait only after a failure, or each thread would write all the others'.
        if not self._if_reachable(work):
            with self._lock:
                self._unsaved.update(rows)

    def save(self) -> None:
        """Writes the marks that are waiting."""
        with self._lock:
            rows = dict(self._unsaved)
        self._write(rows)
        with self._lock:
            for digest in rows:
                self._unsaved.pop(digest, None)

    def _write(self, rows: Mapping[int, dict[str, Any]]) -> None:
        if not rows:
            return
        in_order = [rows[digest] for digest in sorted(rows)]  # or writers deadlock
        with self._database.write_unlocked() as connection:
            connection.execute(_SAVE, in_order)

    def shapes(
        self, probes: Sequence[int], *, required: bool
    ) -> list[tuple[int, int, int]]:
        """The probe, shift and length of the marks that have one of these probes."""
        rows = self._look_up(_SHAPES, probes, required)
        return [(row.probe, row.shift, row.length) for row in rows]

    def labels(self, digests: Sequence[int], *, required: bool) -> dict[int, str]:
        """The label of each of these digests that is a mark's."""
        rows = self._look_up(_LABELS, digests, required)
        return {row.digest: row.label for row in rows}

    def _look_up(
        self, query: str, hashes: Sequence[int], required: bool
    ) -> list[Row[Any]]:
        def work() -> list[Row[Any]]:
            self.save()
            return list(self._rows(query, hashes))

        if required:
            return work()
        return self._if_reachable(work) or []

    def _rows(self, query: str, hashes: Sequence[int]) -> Iterator[Row[Any]]:
        with self._database.read() as connection:
            if is_postgres(connection):
                connection.exec_driver_sql(_BY_INDEX_ONLY)
            statement = text(query.format(listed=_LISTED[connection.dialect.name]))
            for batch in in_batches(hashes, _BATCH):
                wanted = {"hashes": json.dumps(batch), "now": time.time()}
                yield from connection.execute(statement, wanted)

    def _if_reachable(self, work: Callable[[], _T]) -> _T | None:
        """None if the server is down or silent. A local file is always waited for."""
        if self._database.settings.database_url is None:
            return work()
        if self._hanging and not self._hanging.done():
            return None
        attempt = self._threads.submit(work)
        try:
            with suppress(SetupError):
                return attempt.result(_PATIENCE_SECONDS)
        except TimeoutError:
            self._hanging = attempt
        return None
