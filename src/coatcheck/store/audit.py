"""The audit trail. Each row's keyed hash covers the row before it, and an anchor covers both ends."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, func, select

from coatcheck.errors import SetupError
from coatcheck.store.events import Count, Event
from coatcheck.store.tables import DAY, audit_anchor, audit_events

if TYPE_CHECKING:
    from coatcheck.store.database import Database

_FIELDS = ("at", "caller", "action", "target", "outcome", "counts")


def _link(database: "Database", previous: bytes, row: Mapping[Any, Any]) -> bytes:
    return database.keys.lookup.digest(
        "audit", previous, json.dumps([row[field] for field in _FIELDS], sort_keys=True)
    )


def _seal(database: "Database", first: bytes, last: bytes) -> bytes:
    return database.keys.lookup.digest("audit anchor", first, last)


def _anchor(database: "Database", connection: Connection) -> tuple[bytes, bytes]:
    """The link before the oldest row, and the newest row's. A forged anchor is not believed."""
    row = connection.execute(select(audit_anchor)).first()
    return (
        (row.first, row.last)
        if row and row.seal == _seal(database, row.first, row.last)
        else (b"?", b"?")
    )


def set_anchor(
    database: "Database", connection: Connection, first: bytes, last: bytes
) -> None:
    connection.execute(audit_anchor.delete())
    connection.execute(
        audit_anchor.insert().values(
            first=first, last=last, seal=_seal(database, first, last)
        )
    )


def record(database: "Database", events: Sequence[Event]) -> None:
    with database.write() as connection:
        first, last = _anchor(database, connection)
        rows = [
            {field: getattr(event, field) for field in _FIELDS}
            | {"counts": event.rows()}
            for event in events
        ]
        for row in rows:
            last = row["link"] = _link(database, last, row)
        connection.execute(audit_events.insert(), rows)
        set_anchor(database, connection, first, last)


def purge(database: "Database", connection: Connection) -> int:
    expired = audit_events.c.at < time.time() - database.settings.audit_days * DAY
    newest = select(func.max(audit_events.c.id)).where(expired).scalar_subquery()
    if not (
        edge := connection.execute(
            select(audit_events).where(audit_events.c.id == newest)
        ).first()
    ):
        return 0
    first, last = _anchor(database, connection)
    # Rows go only while they verify, or back-dating one would be a way to delete it unseen.
    for row in connection.execute(
        select(audit_events)
        .where(audit_events.c.id <= edge.id)
        .order_by(audit_events.c.id)
    ):
        if (first := _link(database, first, row._mapping)) != row.link:
            return 0
    set_anchor(database, connection, first, last)
    return connection.execute(
        audit_events.delete().where(audit_events.c.id <= edge.id)
    ).rowcount


def verify(database: "Database") -> int:
    """How many rows the trail has. Raises if one was changed, added or removed."""
    with database.read() as connection:
        first, last = _anchor(database, connection)
        link, count = first, 0
        for row in connection.execute(select(audit_events).order_by(audit_events.c.id)):
            count += 1
            if (link := _link(database, link, row._mapping)) != row.link:
                raise SetupError(
                    f"The audit trail was tampered with at or just before event {row.id}. Compare it with a backup."
                )
    if link != last or b"?" in (first, last):
        raise SetupError(
            "The audit trail was tampered with: events are missing. Compare it with a backup."
        )
    return count


def _event(row: Row[Any]) -> Event:
    counts = Counter(
        {
            Count(each["door"], each["label"], each["action"]): each["count"]
            for each in row.counts
        }
    )
    return Event(row.caller, row.action, row.outcome, counts, row.at, row.target)


def recent(database: "Database", caller: str, limit: int) -> list[Event]:
    query = (
        select(audit_events)
        .where(audit_events.c.caller == caller)
        .order_by(audit_events.c.id.desc())
        .limit(limit)
    )
    with database.read() as connection:
        return list(map(_event, connection.execute(query)))


def newest_first(database: "Database", since: float = 0) -> Iterator[Event]:
    before = 1 << 62
    while True:
        page = select(audit_events).where(
            audit_events.c.id < before, audit_events.c.at >= since
        )
        with database.read() as connection:
            rows = connection.execute(
                page.order_by(audit_events.c.id.desc()).limit(1000)
            ).all()
        if not rows:
            return
        yield from map(_event, rows)
        before = rows[-1].id
