"""Every table says what it holds, how long, and how a person is erased from it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from sqlalchemy import Connection, Table, TableClause, inspect

from coatcheck.settings import Settings

_MIGRATION_STATE = "alembic_version"


@dataclass(frozen=True)
class Store:
    """A personal store needs `purge` and `erase`, or a `parent` whose deletion takes its rows along.

    A table with the columns `id`, `scope_id` and `sealed` holds JSON under its scope's key, sealed for its name;
    `content`, if it has one, holds bytes in the same way. Erasure and export read and edit those by themselves.
    """

    table: Table
    holds: str
    personal: bool
    retention: str  # may name settings, as in "{vault_days:g} days"
    purge: Callable[[Connection, Settings], int] | None = None
    erase: Callable[[Connection, bytes], int] | None = (
        None  # gets the keyed hash of a normalised identifier
    )
    parent: Table | None = None
    companions: tuple[
        str, ...
    ] = ()  # tables that exist only for this one, such as a full-text index's
    copied_with: tuple[TableClause, ...] = ()  # companions that no trigger fills
    compact: Callable[[Connection], None] | None = (
        None  # drops what deleted rows left in an index
    )
    after_erasure: Callable[[Any, Collection[str]], None] | None = (
        None  # gets the gate, and the scopes that were edited
    )

    @property
    def is_sealed(self) -> bool:
        return {"id", "scope_id", "sealed"} <= set(
            self.table.c.keys()
        ) and "token" not in self.table.c

    def __post_init__(self) -> None:
        if self.personal and self.parent is None and not (self.purge and self.erase):
            raise TypeError(
                f"The personal store {self.table.name} declares no retention or no erasure path."
            )


@cache
def stores() -> list[Store]:
    """Parts register through the `coatcheck.stores` entry point."""
    return [
        store
        for entry in entry_points(group="coatcheck.stores")
        for store in entry.load()
    ]


def undeclared_tables(connection: Connection) -> set[str]:
    return (
        set(inspect(connection).get_table_names())
        - {name for store in stores() for name in (store.table.name, *store.companions)}
        - {_MIGRATION_STATE}
    )
