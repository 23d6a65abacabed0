"""Reads and writes one kind of record, sealing what is not a column."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Table, func, select

from coatcheck.errors import NotFoundError
from coatcheck.vault.vault import Vault


@dataclass(kw_only=True)
class Record:
    scope_id: str
    id: int = 0


_R = TypeVar("_R", bound=Record)


class SealedTable(Generic[_R]):
    def __init__(self, vault: Vault, table: Table, kind: type[_R]) -> None:
        self.c = table.c
        self._database, self._vault, self._table, self._kind = (
            vault.database,
            vault,
            table,
            kind,
        )
        self._select = select(
            *(column for column in table.c if column.name != "content")
        )
        self._insert, self._columns = (
            table.insert().returning(table.c.id),
            frozenset(table.c.keys()),
        )

    def all(
        self,
        *conditions: ColumnElement[bool],
        order: Any = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[_R]:
        query = (
            self._select.where(*conditions)
            .order_by(*([] if order is None else [order]), self.c.id)
            .limit(limit)
            .offset(offset or None)
        )
        with self._database.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
            lockers = (
                self._vault.keys_of(row["scope_id"] for row in rows) if rows else {}
            )
        return [
            self._kind(
                **lockers[row["scope_id"]].unseal(self._table.name, row.pop("sealed")),
                **row,
            )
            for row in rows
        ]

    def first(self, *conditions: ColumnElement[bool], order: Any = None) -> _R | None:
        return next(iter(self.all(*conditions, order=order, limit=1)), None)

    def one(self, record_id: int) -> _R:
        if 0 < record_id < 1 << 31 and (record := self.first(self.c.id == record_id)):
            return record
        raise NotFoundError(
            "This does not exist. It may have been merged, erased or removed."
        )

    def count(self, *conditions: ColumnElement[bool]) -> int:
        with self._database.read() as connection:
            return connection.execute(
                select(func.count()).select_from(self._table).where(*conditions)
            ).scalar_one()

    def content(self, record_id: int) -> bytes:
        with self._database.read() as connection:
            row = connection.execute(
                select(self.c.scope_id, self.c.content).where(self.c.id == record_id)
            ).one()
            return self._vault.key_of(row.scope_id).unseal_bytes(
                self._table.name, row.content
            )

    def add(self, record: _R, content: bytes | None = None) -> _R:
        with self._database.write() as connection:
            record.id = connection.execute(
                self._insert, self._row(record, content)
            ).scalar_one()
        return record

    def save(self, record: _R, content: bytes | None = None) -> None:
        """Call this in the transaction that read the record, or it could write back what was erased meanwhile."""
        with self._database.write() as connection:
            connection.execute(
                self._table.update().where(self.c.id == record.id),
                self._row(record, content),
            )

    def move(self, record: _R, scope_id: str, **columns: Any) -> None:
        content = self.content(record.id) if "content" in self.c else None
        vars(record).update(columns, scope_id=scope_id)
        self.save(record, content)

    def set(self, record: _R, *only_if: ColumnElement[bool], **columns: Any) -> bool:
        with self._database.write() as connection:
            if changed := connection.execute(
                self._table.update().where(self.c.id == record.id, *only_if), columns
            ).rowcount:
                vars(record).update(columns)
        return bool(changed)

    def delete(self, *conditions: ColumnElement[bool]) -> None:
        with self._database.write() as connection:
            connection.execute(self._table.delete().where(*conditions))

    def _row(self, record: _R, content: bytes | None) -> dict[str, Any]:
        locker, name = self._vault.key_of(record.scope_id), self._table.name
        row = {
            key: value
            for key, value in vars(record).items()
            if key in self._columns and key != "id"
        }
        row["sealed"] = locker.seal(
            name,
            {
                key: value
                for key, value in vars(record).items()
                if key not in self._columns
            },
        )
        return (
            row
            if content is None
            else row | {"content": locker.seal_bytes(name, content)}
        )
