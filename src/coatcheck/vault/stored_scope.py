"""One vault scope's rows: finding it, making it, and reading and adding entries."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import bindparam, select

from coatcheck.errors import NotFoundError
from coatcheck.store import DAY, Database, in_batches
from coatcheck.vault.entry import Entry
from coatcheck.vault.rows import entry_row
from coatcheck.vault.scope_key import ScopeKey
from coatcheck.vault.tables import entries, names, scopes
from coatcheck.vault.vault import KEPT, Vault, destroy_scopes, expiry

# Of the scope's life. That is a few minutes, so most reads need no write.
_RENEW_AFTER = 1e-4
_LIVE = select(scopes).where(scopes.c.expires_at >= bindparam("now"))
_BY_NAME = _LIVE.join(names).where(names.c.name_hash == bindparam("key"))
_BY_ID = _LIVE.where(scopes.c.id == bindparam("key"))
_NEWER = (
    select(entries.c.id, entries.c.token, entries.c.sealed)
    .where(entries.c.scope_id == bindparam("scope"), entries.c.id > bindparam("after"))
    .order_by(entries.c.id)
)


def name_hash(database: Database, caller: str, name: str) -> bytes:
    return database.keys.lookup.digest("scope", caller, name)


class ScopeState(NamedTuple):
    key: ScopeKey  # a new key means that the entries were rewritten
    days: float
    needs_renewal: bool


class StoredScope:
    """A scope in the database.

    Found by a `name`, it is made on first use. Found by its id, it is never made again
    once it is gone. Found by its key, it also ends when an erasure changes that key.
    """

    def __init__(
        self,
        vault: Vault,
        *,
        name: bytes | None = None,
        scope: str | ScopeKey = "",
        days: float | None = None,
    ) -> None:
        self.database = vault.database
        self.name = name
        self._vault = vault
        self._scope = scope
        self._days = days

    def state(self) -> ScopeState | None:
        """None if no live scope has the name."""
        scope_id = self._scope if isinstance(self._scope, str) else self._scope.id
        query = _BY_NAME if self.name else _BY_ID
        wanted = {"now": time.time(), "key": self.name or scope_id}
        with self.database.read() as connection:
            row = connection.execute(query, wanted).first()
        if row is None:
            if self.name:
                return None
            raise NotFoundError("This was erased, or has expired.")
        unwrapped = self.database.keys.master.unwrap(row.wrapped_key, row.id)
        key = ScopeKey(row.id, unwrapped)
        if isinstance(self._scope, ScopeKey) and key != self._scope:
            raise NotFoundError("This was edited by an erasure. Read it again.")
        days = self._days or row.days
        renew_at = row.expires_at - row.days * DAY * (1 - _RENEW_AFTER)
        is_stale = row.days != KEPT and time.time() > renew_at
        return ScopeState(key, days, is_stale or days != row.days)

    def make_or_renew(self) -> ScopeKey:
        with self.database.write() as connection:
            state = self.state()
            if state is None:
                return self._make()
            if state.needs_renewal:
                update = scopes.update().where(scopes.c.id == state.key.id)
                life = {"days": state.days, "expires_at": expiry(state.days)}
                connection.execute(update, life)
            return state.key

    def entries_after(
        self, key: ScopeKey, last_id: int
    ) -> Iterator[tuple[int, str, Entry]]:
        """The id, token and entry of each row that is newer than `last_id`."""
        wanted = {"scope": key.id, "after": last_id}
        with self.database.read() as connection:
            rows = connection.execute(_NEWER, wanted).all()
        for row_id, token, sealed in rows:
            yield row_id, token, Entry(*key.unseal(token, sealed))

    def add(self, key: ScopeKey, added: Iterable[tuple[str, Entry]]) -> None:
        rows = [entry_row(self.database, key, token, entry) for token, entry in added]
        if rows:
            with self.database.write() as connection:
                connection.execute(entries.insert(), rows)

    def add_missing(self, key: ScopeKey, wanted: Iterable[tuple[str, Entry]]) -> None:
        """Adds those that the scope lacks, without decrypting what it has."""
        rows = [entry_row(self.database, key, token, entry) for token, entry in wanted]
        identity = entries.c.token, entries.c.value_hash
        with self.database.write() as connection:
            for batch in in_batches(rows):
                is_alike = entries.c.token.in_({row["token"] for row in batch})
                query = select(*identity).where(entries.c.scope_id == key.id, is_alike)
                present = set(map(tuple, connection.execute(query)))
                missing = [
                    row
                    for row in batch
                    if (row["token"], row["value_hash"]) not in present
                ]
                if missing:
                    connection.execute(entries.insert(), missing)

    def _make(self) -> ScopeKey:
        with self.database.write() as connection:
            expired = select(names.c.scope_id).where(names.c.name_hash == self.name)
            destroy_scopes(connection, expired)
            days = self._days or self.database.settings.vault_days
            key = self._vault.create_scope(days)
            row = {"name_hash": self.name, "scope_id": key.id}
            connection.execute(names.insert(), row)
        return key
