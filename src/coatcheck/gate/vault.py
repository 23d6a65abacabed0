"""A vault scope's ledger: random tokens, and values encrypted under the scope's own key."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row, select

from coatcheck.detect.folding import normalised
from coatcheck.gate.ledger import Entry, Ledger
from coatcheck.gate.tables import entries, names, scopes
from coatcheck.store.database import Database
from coatcheck.store.keys import Key
from coatcheck.store.tables import DAY

_RENEW_AFTER = 1e-4  # of the scope's life: a few minutes, so that most reads need no write


def value_hash(database: Database, value: str) -> bytes:
    return database.keys.lookup.digest("value", normalised(value))


class VaultLedger(Ledger):
    def __init__(
        self, database: Database, caller: str, name: str, subject: str | None = None, days: float | None = None
    ) -> None:
        super().__init__(database.keys.tokens, caller, database.settings.token_style)
        self._database, self._subject, self._days = database, subject, days
        self._name_hash = self._hash_of(name)
        self._scope: tuple[str, Key] | None = None
        self._last_seen = 0
        self._subjects: set[str] = set()
        self._unsaved: list[tuple[str, Entry]] = []

    def exists(self) -> bool:
        with self._database.read() as connection:
            return self._live_row(connection) is not None

    def refresh(self) -> None:
        with self._database.read() as connection:
            row = self._load(connection)
        if row is not None and (self._is_due(row) or self._subject_is_new()):
            with self.writing():
                pass

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds the write lock throughout, so that every process agrees on every token."""
        try:
            with self._database.write() as connection:
                yield from self._write(connection)
        except BaseException:
            self._forget()  # tokens that were not stored must not be handed out later
            raise

    def adopt(self, other: Ledger) -> None:
        with self.writing():
            for token in other.entries.keys() - self.entries.keys():
                self._add(token, other.entries[token])
            for link in other.links:
                self.allow_link(link)

    def also_named(self, name: str) -> None:
        with self.writing():
            pass  # a scope in which nothing was found yet has no row to name
        with self._database.write() as connection:
            name_hash = self._hash_of(name)
            connection.execute(names.delete().where(names.c.name_hash == name_hash))
            connection.execute(names.insert().values(name_hash=name_hash, scope_id=self._opened[0]))

    @property
    def _opened(self) -> tuple[str, Key]:
        assert self._scope is not None
        return self._scope

    def _write(self, connection: Connection) -> Iterator[None]:
        row = self._load(connection)
        days = self._days or (row.days if row else self._database.settings.vault_days)
        if row is None:
            self._create(connection, days)
        elif self._is_due(row):
            connection.execute(
                scopes.update().where(scopes.c.id == row.id).values(days=days, expires_at=time.time() + days * DAY)
            )
        if self._subject and self._subject_is_new():
            self._add("", Entry("subject", "", self._subject))
        yield
        if self._unsaved:
            ids = connection.execute(
                entries.insert().returning(entries.c.id), [self._sealed(*each) for each in self._unsaved]
            )
            self._last_seen = max(ids.scalars())
            self._unsaved.clear()

    def _live_row(self, connection: Connection) -> Row[Any] | None:
        live = (
            select(scopes).join(names).where(names.c.name_hash == self._name_hash, scopes.c.expires_at >= time.time())
        )
        return connection.execute(live).first()

    def _load(self, connection: Connection) -> Row[Any] | None:
        row = self._live_row(connection)
        if self._scope and (row is None or row.id != self._scope[0]):
            self._forget()
        if row is None:
            return None
        self._scope = self._scope or (row.id, self._database.keys.master.unwrap(row.wrapped_key, row.id))
        news = (
            select(entries).where(entries.c.scope_id == row.id, entries.c.id > self._last_seen).order_by(entries.c.id)
        )
        for stored in connection.execute(news):
            self._remember(
                stored.token, Entry(*json.loads(self._scope[1].unseal(stored.sealed, f"{row.id} {stored.token}")))
            )
            self._last_seen = stored.id
        return row

    def _create(self, connection: Connection, days: float) -> None:
        expired = select(names.c.scope_id).where(names.c.name_hash == self._name_hash)
        connection.execute(scopes.delete().where(scopes.c.id.in_(expired)))
        scope_id, key = self._scope = os.urandom(16).hex(), Key.generate()
        wrapped = self._database.keys.master.wrap(key, scope_id)
        connection.execute(
            scopes.insert().values(id=scope_id, wrapped_key=wrapped, days=days, expires_at=time.time() + days * DAY)
        )
        connection.execute(names.insert().values(name_hash=self._name_hash, scope_id=scope_id))

    def _sealed(self, token: str, entry: Entry) -> dict[str, object]:
        scope_id, key = self._opened
        sealed = key.seal(json.dumps(entry).encode(), f"{scope_id} {token}")
        return {
            "scope_id": scope_id,
            "token": token,
            "value_hash": value_hash(self._database, entry.value),
            "sealed": sealed,
        }

    def _is_due(self, row: Row[Any]) -> bool:
        return bool(
            self._days not in (None, row.days) or row.expires_at - time.time() < row.days * DAY * (1 - _RENEW_AFTER)
        )

    def _subject_is_new(self) -> bool:
        return bool(self._subject) and self._subject not in self._subjects

    def _hash_of(self, name: str) -> bytes:
        return self._database.keys.lookup.digest("scope", self._caller, name)

    def _digest(self, entry: Entry, transcript: bytes, attempt: int) -> bytes:
        return os.urandom(32)

    def _add(self, token: str, entry: Entry) -> None:
        self._remember(token, entry)
        self._unsaved.append((token, entry))

    def _remember(self, token: str, entry: Entry) -> None:
        super()._remember(token, entry)
        if entry.kind == "subject":
            self._subjects.add(entry.value)

    def _forget(self) -> None:
        self._scope, self._last_seen = None, 0
        for held in (
            self.entries,
            self.links,
            self._by_spelling,
            self._by_value,
            self._owned,
            self._owned_later,
            self._subjects,
            self._unsaved,
        ):
            held.clear()
