"""The vault's tables."""

import time

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    LargeBinary,
    String,
    Table,
)

from coatcheck.settings import Settings
from coatcheck.store import DAY, LONG_ID, Store, metadata

scopes = Table(
    "vault_scopes",
    metadata,
    Column("id", String, primary_key=True),
    Column("wrapped_key", LargeBinary, nullable=False),
    Column("days", Double, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
)

names = Table(
    "vault_names",
    metadata,
    Column("name_hash", LargeBinary, primary_key=True),
    Column(
        "scope_id",
        String,
        ForeignKey(scopes.c.id, ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
)

entries = Table(
    "vault_entries",
    metadata,
    Column("id", LONG_ID, primary_key=True),
    Column(
        "scope_id",
        String,
        ForeignKey(scopes.c.id, ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("token", String, nullable=False),
    Column("value_hash", LargeBinary, nullable=False, index=True),
    Column("sealed", LargeBinary, nullable=False),
    sqlite_autoincrement=True,  # readers ask for the rows after the last one they saw
)

consents = Table(
    "consents",
    metadata,
    Column("value_hash", LargeBinary, primary_key=True),
    Column("purpose", String, primary_key=True),
    Column("granted", Boolean, nullable=False),
    Column("at", Double, nullable=False),
)


def _purge(connection: Connection, _settings: Settings) -> int:
    return connection.execute(
        scopes.delete().where(scopes.c.expires_at < time.time())
    ).rowcount


def _erase_entries(connection: Connection, value_hash: bytes) -> int:
    return connection.execute(
        entries.delete().where(entries.c.value_hash == value_hash)
    ).rowcount


def _purge_consents(connection: Connection, settings: Settings) -> int:
    return connection.execute(
        consents.delete().where(
            consents.c.at < time.time() - settings.record_days * DAY
        )
    ).rowcount


def _erase_consents(connection: Connection, value_hash: bytes) -> int:
    """A refusal stays: forgetting it would send the person's next message to a model."""
    return connection.execute(
        consents.delete().where(consents.c.value_hash == value_hash, consents.c.granted)
    ).rowcount


STORES = (
    Store(
        scopes,
        "one wrapped key for each vault scope",
        False,
        "{vault_days:g} days after last use, or with its case",
        _purge,
    ),
    Store(names, "keyed hashes of scope names", True, "with its scope", parent=scopes),
    Store(
        entries,
        "hidden values and subjects, encrypted",
        True,
        "with its scope",
        erase=_erase_entries,
        parent=scopes,
    ),
    Store(
        consents,
        "what a subject allows, under a keyed hash",
        True,
        "{record_days:g} days",
        _purge_consents,
        _erase_consents,
    ),
)
