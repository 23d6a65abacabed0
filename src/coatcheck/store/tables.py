"""The tables that every installation has."""

import time

from sqlalchemy import JSON, Column, Connection, Double, Integer, LargeBinary, MetaData, String, Table

from coatcheck.settings import Settings
from coatcheck.store.catalogue import Store

DAY = 86_400

metadata = MetaData()

keyring = Table(
    "keyring",
    metadata,
    Column("name", String, primary_key=True),
    Column("wrapped", LargeBinary, nullable=False),
)

audit_events = Table(
    "audit_events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("caller", String, nullable=False),
    Column("action", String, nullable=False),
    Column("outcome", String, nullable=False),
    Column("counts", JSON, nullable=False),
)


def _purge_events(connection: Connection, settings: Settings) -> int:
    return connection.execute(
        audit_events.delete().where(audit_events.c.at < time.time() - settings.audit_days * DAY)
    ).rowcount


STORES = (
    Store(keyring, "lasting keys, wrapped by the master key", personal=False, retention="as long as the installation"),
    Store(
        audit_events,
        "counts per door and label, no values",
        personal=False,
        retention="audit_days",
        purge=_purge_events,
    ),
)
