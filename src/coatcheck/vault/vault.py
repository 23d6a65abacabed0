"""A vault scope's key, for content that must live and die with the scope: mail, notes, attachments."""

import json
import os
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, select

from coatcheck.errors import NotFoundError
from coatcheck.store import DAY, Database, Key
from coatcheck.text import normalised, spellings_of
from coatcheck.vault.entry import Entry
from coatcheck.vault.tables import entries, scopes

KEPT, _NEVER = 0.0, 1e12  # as `days`: the scope lives until its owner destroys it


def value_hash(database: Database, value: str) -> bytes:
    return database.keys.lookup.digest("value", normalised(value))


def subject_hash(database: Database, subject: str) -> bytes:
    return database.keys.lookup.digest("subject", value_hash(database, subject))


def expiry(days: float) -> float:
    return _NEVER if days == KEPT else time.time() + days * DAY


def destroy_scopes(connection: Connection, ids: Collection[str] | Select[Any]) -> int:
    """Everything sealed under these scopes goes with them."""
    return connection.execute(scopes.delete().where(scopes.c.id.in_(ids))).rowcount


@dataclass(frozen=True)
class ScopeKey:
    id: str
    key: Key

    def seal(self, purpose: str, value: Any) -> bytes:
        """Any JSON value. It opens only for the same `purpose`, such as its table's name."""
        return self.seal_bytes(
            purpose,
            json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace"),
        )

    def unseal(self, purpose: str, sealed: bytes) -> Any:
        return json.loads(self.unseal_bytes(purpose, sealed))

    def seal_bytes(self, purpose: str, content: bytes) -> bytes:
        return self.key.seal(content, f"{self.id} {purpose}")

    def unseal_bytes(self, purpose: str, sealed: bytes) -> bytes:
        return self.key.unseal(sealed, f"{self.id} {purpose}")


def entry_row(
    database: Database, locker: ScopeKey, token: str, entry: Entry
) -> dict[str, object]:
    hashed = subject_hash if entry.kind == "subject" else value_hash
    return {
        "scope_id": locker.id,
        "token": token,
        "value_hash": hashed(database, entry.value),
        "sealed": locker.seal(token, entry),
    }


class Vault:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create_scope(self, days: float = KEPT) -> ScopeKey:
        locker = ScopeKey(os.urandom(16).hex(), Key.generate())
        with self.database.write() as connection:
            wrapped = self.database.keys.master.wrap(connection, locker.key, locker.id)
            connection.execute(
                scopes.insert(),
                {
                    "id": locker.id,
                    "wrapped_key": wrapped,
                    "days": days,
                    "expires_at": expiry(days),
                },
            )
        return locker

    def key_of(self, locker_id: str) -> ScopeKey:
        if locker := self.keys_of([locker_id]).get(locker_id):
            return locker
        raise NotFoundError("This was erased, or has expired.")

    def keys_of(self, ids: Iterable[str]) -> dict[str, ScopeKey]:
        with self.database.read() as connection:
            rows = connection.execute(
                select(scopes.c.id, scopes.c.wrapped_key).where(
                    scopes.c.id.in_(set(ids))
                )
            )
            return {
                row.id: ScopeKey(
                    row.id, self.database.keys.master.unwrap(row.wrapped_key, row.id)
                )
                for row in rows
            }

    def fingerprint(self, value: str) -> bytes:
        """A keyed hash that finds a value in any case and spacing, and does not reveal it."""
        return value_hash(self.database, value)

    def fingerprints(self, identifier: str) -> list[bytes]:
        """With the other forms of a phone number."""
        return [self.fingerprint(form) for form in sorted(spellings_of(identifier))]

    def holding(self, identifier: str) -> Select[Any]:
        """The ids of the scopes in which this value was hidden, as a query."""
        return select(entries.c.scope_id).where(
            entries.c.value_hash.in_(self.fingerprints(identifier))
        )
