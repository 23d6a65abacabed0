"""A vault scope's ledger: random tokens, and values encrypted under the scope's own key."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from coatcheck.errors import NotFoundError
from coatcheck.gate.ledger import Ledger
from coatcheck.store import DAY, Database
from coatcheck.vault import (
    KEPT,
    Entry,
    ScopeKey,
    Vault,
    destroy_scopes,
    entries,
    entry_row,
    expiry,
    names,
    scopes,
)

_RENEW_AFTER = (
    1e-4  # of the scope's life: a few minutes, so that most reads need no write
)
_LIVE = select(scopes).where(scopes.c.expires_at >= bindparam("now"))
_BY_NAME = _LIVE.join(names).where(names.c.name_hash == bindparam("key"))
_BY_ID = _LIVE.where(scopes.c.id == bindparam("key"))
_NEWS = (
    select(entries)
    .where(entries.c.scope_id == bindparam("scope"), entries.c.id > bindparam("seen"))
    .order_by(entries.c.id)
)


class _NotWriting(Exception):
    pass


class VaultLedger(Ledger):
    """Found by `name`, and then made on first use; or by `locker`, and then never made again once it is gone."""

    def __init__(
        self,
        database: Database,
        caller: str,
        *,
        name: str = "",
        locker: str | ScopeKey = "",
        subject: str | None = None,
        days: float | None = None,
    ) -> None:
        super().__init__(database.keys.tokens, caller, database.settings.token_style)
        self._database, self._subject, self._days = database, subject, days
        self._name, self._locker_id = (
            name,
            locker if isinstance(locker, str) else locker.id,
        )
        self._pinned = None if isinstance(locker, str) else locker
        self._locker: ScopeKey | None = None
        self._wrapped_key = b""
        self._last_seen = 0
        self._unsaved: list[tuple[str, Entry]] = []
        self._read_only = False

    def exists(self) -> bool:
        with self._database.read() as connection:
            return self._live_row(connection) is not None

    def refresh(self) -> None:
        with self._database.read() as connection:
            row = self._load(connection)
        if self._subject_is_new() or (row is not None and self._is_due(row)):
            with self.writing():
                pass

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds the write lock throughout, so that every process agrees on every token."""
        try:
            with self._database.write() as connection:
                locker = self._prepare(connection)
                yield
                if self._unsaved:
                    rows = [
                        entry_row(self._database, locker, *each)
                        for each in self._unsaved
                    ]
                    self._last_seen = max(
                        connection.execute(
                            entries.insert().returning(entries.c.id), rows
                        ).scalars()
                    )
                    self._unsaved.clear()
        except BaseException:
            self._forget()  # tokens that were not stored must not be handed out later
            raise

    def apply(self, change: Callable[[], None]) -> None:
        """The old turns of a history add nothing, and need not wait for the write lock."""
        if self._locker is not None:
            self._read_only = True
            try:
                return change()
            except _NotWriting:
                pass
            finally:
                self._read_only = False
        with self.writing():
            return change()

    def also_named(self, name: str) -> None:
        with self._database.write() as connection, self.writing():
            assert self._locker is not None
            connection.execute(
                names.delete().where(names.c.name_hash == self._hash_of(name))
            )
            connection.execute(
                names.insert().values(
                    name_hash=self._hash_of(name), scope_id=self._locker.id
                )
            )

    def _prepare(self, connection: Connection) -> ScopeKey:
        row = self._load(connection)
        days = self._days or (row.days if row else self._database.settings.vault_days)
        if row is None:
            name_hash = self._hash_of(self._name)
            destroy_scopes(
                connection,
                select(names.c.scope_id).where(names.c.name_hash == name_hash),
            )  # one that has expired
            self._locker = Vault(self._database).create_scope(days)
            connection.execute(
                names.insert().values(name_hash=name_hash, scope_id=self._locker.id)
            )
        elif self._is_due(row):
            connection.execute(
                scopes.update()
                .where(scopes.c.id == row.id)
                .values(days=days, expires_at=expiry(days))
            )
        if self._subject and self._subject_is_new():
            self._add("", Entry("subject", "", self._subject))
        assert self._locker is not None
        return self._locker

    def _live_row(self, connection: Connection) -> Row[Any] | None:
        query, key = (
            (_BY_ID, self._locker_id)
            if self._locker_id
            else (_BY_NAME, self._hash_of(self._name))
        )
        return connection.execute(query, {"now": time.time(), "key": key}).first()

    def _load(self, connection: Connection) -> Row[Any] | None:
        row = self._live_row(connection)
        if row is None:
            self._forget()
            if self._locker_id:
                raise NotFoundError("This was erased, or has expired.")
            return None
        if self._locker is None or row.wrapped_key != self._wrapped_key:
            locker = ScopeKey(
                row.id, self._database.keys.master.unwrap(row.wrapped_key, row.id)
            )
            if self._pinned not in (None, locker):
                raise NotFoundError("This was edited by an erasure. Read it again.")
            if locker != self._locker:  # an erasure has edited the scope
                self._forget()
            self._locker, self._wrapped_key = locker, row.wrapped_key
        for stored in connection.execute(
            _NEWS, {"scope": row.id, "seen": self._last_seen}
        ):
            self._remember(
                stored.token, Entry(*self._locker.unseal(stored.token, stored.sealed))
            )
            self._last_seen = stored.id
        return row

    def _is_due(self, row: Row[Any]) -> bool:
        is_stale = (
            row.days != KEPT
            and row.expires_at - time.time() < row.days * DAY * (1 - _RENEW_AFTER)
        )
        return bool(is_stale or self._days not in (None, row.days))

    def _subject_is_new(self) -> bool:
        return bool(self._subject) and self._subject not in self.subjects

    def _hash_of(self, name: str) -> bytes:
        return self._database.keys.lookup.digest("scope", self._caller, name)

    def _digest(self, entry: Entry, transcript: bytes, attempt: int) -> bytes:
        return os.urandom(32)

    def _add(self, token: str, entry: Entry) -> None:
        if self._read_only:
            raise _NotWriting
        self._remember(token, entry)
        self._unsaved.append((token, entry))

    def _forget(self) -> None:
        self._locker, self._last_seen = None, 0
        self._unsaved.clear()
        self.clear()
