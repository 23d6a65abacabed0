"""The vault's tables."""

import time

from sqlalchemy import Column, Connection, Double, ForeignKey, Integer, LargeBinary, String, Table, select

from coatcheck.settings import Settings
from coatcheck.store.catalogue import Store
from coatcheck.store.tables import metadata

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
    Column("scope_id", String, ForeignKey(scopes.c.id, ondelete="CASCADE"), nullable=False, index=True),
)

entries = Table(
    "vault_entries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("scope_id", String, ForeignKey(scopes.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("token", String, nullable=False),
    Column("value_hash", LargeBinary, nullable=False, index=True),
    Column("sealed", LargeBinary, nullable=False),
    sqlite_autoincrement=True,  # readers ask for the rows after the last one they saw
)


def _purge(connection: Connection, _settings: Settings) -> int:
    return connection.execute(scopes.delete().where(scopes.c.expires_at < time.time())).rowcount


def _erase(connection: Connection, value_hash: bytes) -> int:
    """Destroys the key of each scope that holds the value, or names it as its subject."""
    holders = select(entries.c.scope_id).where(entries.c.value_hash == value_hash)
    return connection.execute(scopes.delete().where(scopes.c.id.in_(holders))).rowcount


STORES = (
    Store(scopes, "one wrapped key for each vault scope", True, "vault_days after its last use", _purge, _erase),
    Store(names, "keyed hashes of scope names", True, "with its scope", parent=scopes),
    Store(entries, "hidden values and subjects, encrypted", True, "with its scope", parent=scopes),
)
