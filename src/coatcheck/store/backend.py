"""What `Database` needs from SQLite or PostgreSQL."""

from collections.abc import Mapping
from typing import Protocol

from sqlalchemy import Connection, Engine

from coatcheck.settings import Settings

LOCK_SECONDS = 60


class Duty(Protocol):
    """Something that one process does at a time. It passes on when that process dies."""

    def is_ours(self) -> bool:
        """Takes it if it is free."""

    def give_up(self) -> None: ...


class Backend(Protocol):
    engine: Engine
    place: str  # for messages; it holds no password

    def begin_reading(self, connection: Connection) -> None:
        """The transaction sees one state of the data."""

    def begin_writing(self, connection: Connection) -> None:
        """The transaction is the only one that writes."""

    def empty_log(self, connection: Connection) -> None: ...

    def last_ids(self, connection: Connection) -> dict[str, int]:
        """The highest id that each table ever gave out."""

    def set_last_ids(self, connection: Connection, ids: Mapping[str, int]) -> None: ...

    def duty(self, name: str) -> Duty: ...


def backend_for(settings: Settings) -> Backend:
    if settings.database_url is None:
        from coatcheck.store.sqlite import Sqlite

        return Sqlite(settings.home)
    from coatcheck.store.postgres import Postgres

    return Postgres(settings.database_url.get_secret_value())


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
