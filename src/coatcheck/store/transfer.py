"""Copies every store from one database to another, of either kind."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, LargeBinary, Row, Table, TableClause, func, select

from coatcheck.errors import SetupError
from coatcheck.store.catalogue import stores, undeclared_tables
from coatcheck.store.database import Database
from coatcheck.store.tables import audit_anchor, keyring, metadata

_ROWS = 500


def _tables() -> list[TableClause]:
    """Parents first."""
    indexes = [index for store in stores() for index in store.copied_with]
    return [*metadata.sorted_tables, *indexes]


def _batches(
    connection: Connection, table: TableClause
) -> Iterator[Sequence[Row[Any]]]:
    holds_files = "content" in table.c and isinstance(table.c.content.type, LargeBinary)
    query = select(table).execution_options(yield_per=1 if holds_files else _ROWS)
    yield from connection.execute(query).partitions()


def _checksum(rows: Sequence[Row[Any]]) -> int:
    """A sum, since the two databases give rows in different orders."""
    written = (
        json.dumps(list(row), default=lambda data: hashlib.sha256(data).hexdigest())
        for row in rows
    )
    return sum(
        int.from_bytes(hashlib.sha256(each.encode()).digest()) for each in written
    )


def holds_data(database: Database) -> bool:
    with database.read() as connection:
        tables = (
            table
            for table in _tables()
            if table is not keyring and table is not audit_anchor
        )
        return any(
            connection.execute(select(1).select_from(table).limit(1)).first()
            for table in tables
        )


def transfer_data(source: Database, target: Database) -> dict[str, int]:
    """Replaces all that the target holds, in one transaction, and reads it back. Gives the rows of each table."""
    counts = {}
    with source.read() as reading, target.write() as writing:
        if unknown := undeclared_tables(reading):
            raise SetupError(
                f"Nothing declares how to copy {', '.join(sorted(unknown))}. Move it out of the database."
            )
        for table in reversed(_tables()):
            writing.execute(table.delete())
        last_ids = source.backend.last_ids(reading)
        for table in _tables():
            count = checksum = 0
            for rows in _batches(reading, table):
                writing.execute(table.insert(), [row._asdict() for row in rows])
                count, checksum = count + len(rows), checksum + _checksum(rows)
            if checksum != sum(map(_checksum, _batches(writing, table))):
                raise SetupError(
                    f"The copy of {table.name} differs from its original, so nothing was changed."
                )
            counts[table.name] = count
            if (
                count
                and isinstance(table, Table)
                and "id" in table.c
                and table.autoincrement_column is not None
            ):
                highest = reading.execute(select(func.max(table.c.id))).scalar_one()
                last_ids[table.name] = max(highest, last_ids.get(table.name, 0))
        target.backend.set_last_ids(writing, last_ids)
    return counts
