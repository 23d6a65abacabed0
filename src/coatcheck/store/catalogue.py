"""Every table says what it holds, how long, and how a person is erased from it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points

from sqlalchemy import Connection, Table, inspect

from coatcheck.settings import Settings

_MIGRATION_STATE = "alembic_version"


@dataclass(frozen=True)
class Store:
    """A personal store needs `purge` and `erase`, or a `parent` whose deletion takes its rows along."""

    table: Table
    holds: str
    personal: bool
    retention: str
    purge: Callable[[Connection, Settings], int] | None = None
    erase: Callable[[Connection, bytes], int] | None = None  # gets the keyed hash of a normalised identifier
    parent: Table | None = None
    companions: tuple[str, ...] = ()  # tables that exist only for this one, such as a full-text index's

    def __post_init__(self) -> None:
        if self.personal and self.parent is None and not (self.purge and self.erase):
            raise TypeError(f"The personal store {self.table.name} declares no retention or no erasure path.")


def stores() -> list[Store]:
    """Parts register through the `coatcheck.stores` entry point."""
    return [store for entry in entry_points(group="coatcheck.stores") for store in entry.load()]


def undeclared_tables(connection: Connection) -> set[str]:
    return (
        set(inspect(connection).get_table_names())
        - {name for store in stores() for name in (store.table.name, *store.companions)}
        - {_MIGRATION_STATE}
    )
