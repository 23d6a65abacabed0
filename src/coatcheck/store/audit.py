"""The audit trail in the database."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from coatcheck.store.database import Database
from coatcheck.store.events import Count, Event
from coatcheck.store.tables import audit_events


def record(database: Database, events: Sequence[Event]) -> None:
    rows = [
        {"at": e.at, "caller": e.caller, "action": e.action, "outcome": e.outcome, "counts": e.rows()} for e in events
    ]
    with database.write() as connection:
        connection.execute(audit_events.insert(), rows)


def recent(database: Database, caller: str, limit: int) -> list[Event]:
    query = select(audit_events).where(audit_events.c.caller == caller).order_by(audit_events.c.id.desc()).limit(limit)
    with database.read() as connection:
        rows = connection.execute(query).all()
    return [
        Event(
            row.caller,
            row.action,
            row.outcome,
            Counter({Count(c["door"], c["label"], c["action"]): c["count"] for c in row.counts}),
            row.at,
        )
        for row in rows
    ]
