"""Makes the audit trail tamper-evident.

Each row's link is a keyed hash of the row and of the link before it. One more row, the
anchor, holds both ends of the chain, so that neither end can be cut off unseen.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from coatcheck.errors import SetupError
from coatcheck.store.events import Event
from coatcheck.store.keys import Key
from coatcheck.store.tables import audit_anchor, audit_events

_FIELDS = ("at", "caller", "action", "target", "outcome", "counts")
_UNKNOWN = b"?"
_OLDEST_FIRST = select(audit_events).order_by(audit_events.c.id)


class _Anchor(NamedTuple):
    first: bytes  # the link before the oldest row
    last: bytes  # the newest row's link


class AuditChain:
    """The chain within one transaction, which must be a write to change it."""

    def __init__(self, connection: Connection, key: Key) -> None:
        self._connection = connection
        self._key = key

    def start(self) -> None:
        """Anchors the empty trail of a new database."""
        self._set_anchor(_Anchor(b"", b""))

    def append(self, events: Sequence[Event]) -> None:
        anchor = self._anchor()
        link = anchor.last
        rows = []
        for event in events:
            row = {field: getattr(event, field) for field in _FIELDS}
            row["counts"] = event.rows()
            link = self._link(link, row)
            rows.append(row | {"link": link})
        self._connection.execute(audit_events.insert(), rows)
        self._set_anchor(_Anchor(anchor.first, link))

    def purge(self, before: float) -> int:
        """Deletes the rows up to the last one older than `before`, and counts them.

        Rows go only if they verify. Otherwise back-dating one would delete it unseen.
        """
        newest = select(func.max(audit_events.c.id)).where(audit_events.c.at < before)
        newest_id = self._connection.scalar(newest)
        if newest_id is None:
            return 0
        expired = audit_events.c.id <= newest_id
        anchor = self._anchor()
        link = anchor.first
        for row in self._connection.execute(_OLDEST_FIRST.where(expired)):
            link = self._link(link, row._mapping)
            if link != row.link:
                return 0
        self._set_anchor(_Anchor(link, anchor.last))
        return self._connection.execute(audit_events.delete().where(expired)).rowcount

    def verify(self) -> int:
        """Counts the rows. Raises if one was changed, added or removed."""
        anchor = self._anchor()
        link = anchor.first
        count = 0
        for row in self._connection.execute(_OLDEST_FIRST):
            count += 1
            link = self._link(link, row._mapping)
            if link != row.link:
                raise SetupError(
                    "The audit trail was tampered with at or just before event "
                    f"{row.id}. Compare it with a backup."
                )
        if link != anchor.last or _UNKNOWN in anchor:
            raise SetupError(
                "The audit trail was tampered with: events are missing. "
                "Compare it with a backup."
            )
        return count

    def _link(self, previous: bytes, row: Mapping[Any, Any]) -> bytes:
        fields = json.dumps([row[field] for field in _FIELDS], sort_keys=True)
        return self._key.digest("audit", previous, fields)

    def _anchor(self) -> _Anchor:
        """A missing or forged anchor gives ends that never verify."""
        row = self._connection.execute(select(audit_anchor)).first()
        if row is None or row.seal != self._seal(row.first, row.last):
            return _Anchor(_UNKNOWN, _UNKNOWN)
        return _Anchor(row.first, row.last)

    def _set_anchor(self, anchor: _Anchor) -> None:
        row = anchor._asdict() | {"seal": self._seal(*anchor)}
        self._connection.execute(audit_anchor.delete())
        self._connection.execute(audit_anchor.insert(), row)

    def _seal(self, first: bytes, last: bytes) -> bytes:
        return self._key.digest("audit anchor", first, last)
