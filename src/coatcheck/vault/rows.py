"""The rows that a scope's key seals: its entries, and the records of other parts."""

from typing import Any, NamedTuple

from sqlalchemy import Row, Table

from coatcheck.store import Database, stores
from coatcheck.text import normalised
from coatcheck.vault.entry import Entry
from coatcheck.vault.scope_key import ScopeKey
from coatcheck.vault.tables import entries

ENTRIES = entries.name  # their store's name, as receipts give it


class StoredEntry(NamedTuple):
    scope_id: str
    token: str  # empty for an entry that no token stands for, such as a subject
    entry: Entry


class StoredRecord(NamedTuple):
    """A row of any sealed table, opened."""

    table: str
    columns: dict[str, Any]  # those that are stored in the clear
    fields: dict[str, Any]
    content: bytes | None  # a file, if the table holds files

    @property
    def scope_id(self) -> str:
        return str(self.columns["scope_id"])


def value_hash(database: Database, value: str) -> bytes:
    """A keyed hash that finds a value in any case and spacing, and hides it."""
    return database.keys.lookup.digest("value", normalised(value))


def subject_hash(database: Database, subject: str) -> bytes:
    """Finds the scopes that are about a person, and not those that mention them."""
    return database.keys.lookup.digest("subject", value_hash(database, subject))


def entry_row(
    database: Database, scope_key: ScopeKey, token: str, entry: Entry
) -> dict[str, object]:
    """The columns that store an entry."""
    hashed = subject_hash if entry.kind == "subject" else value_hash
    return {
        "scope_id": scope_key.id,
        "token": token,
        "value_hash": hashed(database, entry.value),
        "sealed": scope_key.seal(token, entry),
    }


def open_entry(scope_key: ScopeKey, row: Row[Any]) -> StoredEntry:
    entry = Entry(*scope_key.unseal(row.token, row.sealed))
    return StoredEntry(scope_key.id, row.token, entry)


def sealed_tables() -> list[Table]:
    """The tables that hold records under a scope's key, in the catalogue's order."""
    return [store.table for store in stores() if store.is_sealed]


def open_record(scope_key: ScopeKey, table: Table, row: Row[Any]) -> StoredRecord:
    columns = row._asdict()
    fields = scope_key.unseal(table.name, columns.pop("sealed"))
    content = None
    if "content" in columns:
        content = scope_key.unseal_bytes(table.name, columns.pop("content"))
    return StoredRecord(table.name, columns, fields, content)


def sealed_columns(scope_key: ScopeKey, record: StoredRecord) -> dict[str, bytes]:
    """The columns that store a record's fields and file."""
    columns = {"sealed": scope_key.seal(record.table, record.fields)}
    if record.content is not None:
        columns["content"] = scope_key.seal_bytes(record.table, record.content)
    return columns
