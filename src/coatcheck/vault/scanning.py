"""Decrypts all that scopes hold, for a search that must miss nothing.

A large vault has millions of rows, so this makes no object for each: it reads only the
sealed columns, and parses many rows at once.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Executable, Table, func, select

from coatcheck.store import Database
from coatcheck.vault.entry import Entry
from coatcheck.vault.rows import sealed_tables
from coatcheck.vault.scope_key import ScopeKey
from coatcheck.vault.tables import entries, scopes

_SCOPES_AT_ONCE = 500
_ENTRIES_AT_ONCE = 256
_RECORDS_AT_ONCE = 64
_WRAPPED_KEYS = select(scopes.c.id, scopes.c.wrapped_key).order_by(scopes.c.id)
_VALUE = Entry._fields.index("value")


class EntryBatch(NamedTuple):
    """Some entries, and the scope of each."""

    scope_ids: Sequence[str]
    fields: list[list[Any]]

    @property
    def values(self) -> list[str]:
        return [each[_VALUE] for each in self.fields]

    def entry(self, index: int) -> Entry:
        return Entry(*self.fields[index])


class RecordBatch(NamedTuple):
    """The sealed fields of some records of one table, and the scope of each."""

    table: str
    scope_ids: Sequence[str]
    fields: list[dict[str, Any]]


class StoredFile(NamedTuple):
    table: str
    scope_id: str
    content: bytes


class ScopeBatch:
    """Some scopes. Find and read them in one transaction: keys can change."""

    def __init__(self, database: Database, wrapped_keys: Executable) -> None:
        self._database = database
        self._keys: dict[str, ScopeKey] = {}
        master = database.keys.master
        with database.read() as connection:
            rows = connection.execute(wrapped_keys).all()
        for scope_id, wrapped in rows:
            self._keys[scope_id] = ScopeKey(scope_id, master.unwrap(wrapped, scope_id))
        self.ids = list(self._keys)  # in the database's order

    def entries(self) -> Iterator[EntryBatch]:
        keys = self._keys
        for rows in self._rows(entries, ["token", "sealed"], _ENTRIES_AT_ONCE):
            opened = [
                keys[scope_id].unseal_bytes(token, sealed)
                for scope_id, token, sealed in rows
            ]
            yield EntryBatch([row[0] for row in rows], _parse_all(opened))

    def records(self) -> Iterator[RecordBatch]:
        keys = self._keys
        for table in sealed_tables():
            name = str(table.name)
            for rows in self._rows(table, ["sealed"], _RECORDS_AT_ONCE):
                opened = [
                    keys[scope_id].unseal_bytes(name, sealed)
                    for scope_id, sealed in rows
                ]
                yield RecordBatch(name, [row[0] for row in rows], _parse_all(opened))

    def files(self) -> Iterator[StoredFile]:
        """Reads one at a time, since each may be large."""
        for table in sealed_tables():
            if "content" not in table.c:
                continue
            for [(scope_id, sealed)] in self._rows(table, ["content"], 1):
                content = self._keys[scope_id].unseal_bytes(table.name, sealed)
                yield StoredFile(table.name, scope_id, content)

    def _rows(
        self, table: Table, columns: list[str], at_once: int
    ) -> Iterator[Sequence[Any]]:
        """The scope's id and these columns, of each of the table's rows."""
        if not self.ids:
            return
        query = select(table.c.scope_id, *(table.c[name] for name in columns))
        query = query.where(self._includes(table.c.scope_id))
        query = query.execution_options(yield_per=at_once)
        with self._database.read() as connection, connection.execute(query) as rows:
            yield from rows.partitions()

    def _includes(self, scope_id: ColumnElement[str]) -> ColumnElement[bool]:
        return scope_id.in_(self.ids)


class _ScopeRange(ScopeBatch):
    """Scopes with no other between them, which a database finds far sooner."""

    def _includes(self, scope_id: ColumnElement[str]) -> ColumnElement[bool]:
        return scope_id.between(self.ids[0], self.ids[-1])


def scopes_among(database: Database, scope_ids: Sequence[str]) -> ScopeBatch:
    """Those of a batch of scopes that still exist."""
    return ScopeBatch(database, _WRAPPED_KEYS.where(scopes.c.id.in_(scope_ids)))


def scopes_after(database: Database, scope_id: str) -> ScopeBatch:
    """The next scopes in the order of their ids. An empty id gives the first."""
    later = _WRAPPED_KEYS.where(scopes.c.id > scope_id)
    return _ScopeRange(database, later.limit(_SCOPES_AT_ONCE))


def count_scopes(database: Database) -> int:
    with database.read() as connection:
        return connection.execute(select(func.count(scopes.c.id))).scalar_one()


def _parse_all(documents: list[bytes]) -> list[Any]:
    array = b"[" + b",".join(documents) + b"]"
    try:
        return list(from_json(array, cache_strings="keys"))
    except ValueError:  # it is quicker, but takes no lone surrogate or deep nesting
        return list(json.loads(array))
