"""The self-check: reads every store, decrypted."""

import json
import mmap
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    Dialect,
    Row,
    String,
    Table,
    Text,
    TypeDecorator,
    cast,
    select,
)

from coatcheck.errors import SetupError
from coatcheck.gate import Gate
from coatcheck.privacy.matching import Matcher, all_text
from coatcheck.store import FILE_NAME, in_batches, stores, undeclared_tables
from coatcheck.vault import Entry, ScopeKey, entries, scopes

_LONGER_THAN_CHANCE = 8


class Trace(NamedTuple):
    store: str
    scope_id: str | None = None
    is_own_name: bool = False  # of the scope's subject


class _JsonText(TypeDecorator[Any]):
    """PostgreSQL can tell texts apart, but not JSON values."""

    impl, cache_ok = Text, True

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return json.loads(value)


def refuse_unknown_stores(gate: Gate) -> None:
    with gate.database.read() as connection:
        unknown = sorted(undeclared_tables(connection))
    unknown += sorted(
        f"{path.name}/" for path in gate.settings.home.iterdir() if path.is_dir()
    )
    if unknown:
        raise SetupError(
            f"Nothing declares how to erase {', '.join(unknown)}. Declare it in the catalogue of stores, "
            "or move it out of the data folder."
        )
    if gate.settings.database_url and (old := gate.settings.home / FILE_NAME).exists():
        raise SetupError(
            f"Erasure cannot reach the old database {old}. Delete it, or keep it with your backups."
        )


def in_scopes(
    gate: Gate, matcher: Matcher, only: list[str] | None = None
) -> Iterator[Trace]:
    """A batch of scopes at a time, so that memory stays flat and writers are never held up."""
    sealed = [store.table for store in stores() if store.is_sealed]
    with gate.database.read() as connection:
        scope_ids = (
            list(connection.scalars(select(scopes.c.id))) if only is None else only
        )
    for ids in in_batches(scope_ids):
        with gate.database.read() as connection:
            lockers = gate.vault.keys_of(ids)
            rows = (
                (table, row)
                for table in (entries, *sealed)
                for row in connection.execute(
                    select(table).where(table.c.scope_id.in_(ids))
                )
            )
            found = {
                trace
                for table, row in rows
                if (trace := _trace(table, row, lockers[row.scope_id], matcher))
            }
        yield from found


def _trace(
    table: Table, row: Row[tuple[object, ...]], locker: ScopeKey, matcher: Matcher
) -> Trace | None:
    if table is entries:
        entry = Entry(*locker.unseal(row.token, row.sealed))
        return (
            Trace(
                table.name, locker.id, entry.kind == "own" and entry.label == "PERSON"
            )
            if matcher.is_in(entry.value)
            else None
        )
    is_there = matcher.is_in(all_text(locker.unseal(table.name, row.sealed)))
    is_there = is_there or (
        "content" in table.c
        and matcher.is_in_bytes(locker.unseal_bytes(table.name, row.content))
    )
    return Trace(table.name, locker.id) if is_there else None


def in_clear_columns(gate: Gate, matcher: Matcher) -> Iterator[Trace]:
    for table in (store.table for store in stores()):
        columns = [
            cast(column, _JsonText) if isinstance(column.type, JSON) else column
            for column in table.c
            if isinstance(column.type, String | JSON)
            and not column.name.endswith(("id", "token"))
        ]
        if columns:
            query = select(*columns).distinct().execution_options(yield_per=200)
            with gate.database.read() as connection, connection.execute(query) as rows:
                is_there = any(
                    matcher.is_in(all_text(list(map(list, batch))))
                    for batch in rows.partitions()
                )
            if is_there:
                yield Trace(table.name)


def in_files(gate: Gate, matcher: Matcher, values: list[str]) -> Iterator[Trace]:
    """A stray file in the data folder is a store too."""
    wanted = {
        each.encode()
        for each in [*values, *matcher.forms]
        if len(each.encode()) > _LONGER_THAN_CHANCE
    }
    for path in gate.settings.home.iterdir():
        # Closing a descriptor of SQLite's files would drop this process's locks on them.
        if (
            path.is_file()
            and path.stat().st_size
            and not path.name.startswith(FILE_NAME)
        ):
            with (
                path.open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            ):
                if any(data.find(each) >= 0 for each in wanted):
                    yield Trace(path.name)
