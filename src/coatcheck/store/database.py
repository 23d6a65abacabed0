"""Opens the database: folder, migrations, keys, and the purge of what has expired."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

from coatcheck.errors import SetupError
from coatcheck.settings import Settings
from coatcheck.store import audit
from coatcheck.store.backend import backend_for
from coatcheck.store.catalogue import stores
from coatcheck.store.master_keys import open_keyring

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSION = max(path.name[1:5] for path in MIGRATIONS.glob("versions/v*.py"))


class _Open(threading.local):
    reading: Connection | None = None
    writing: Connection | None = None


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings, self._open = settings, _Open()
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.backend = backend_for(settings)
        except OSError as error:
            raise SetupError(
                f"Cannot write to {settings.home} ({error.strerror}). Set COATCHECK_HOME to a writable folder."
            ) from None
        with self.write() as connection:
            is_new = _migrate(connection)
            self.keys = open_keyring(connection, settings)
            if is_new:
                audit.set_anchor(self, connection, b"", b"")
        self.purged_at_opening = self.purge()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if joined := self._open.writing or self._open.reading:
            yield joined
            return
        try:
            with self._connection() as self._open.reading:
                self.backend.begin_reading(self._open.reading)
                yield self._open.reading
        finally:
            self._open.reading = None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Takes the write lock at once, so that what the block reads still holds when it writes.

        Reads and writes that this thread opens inside the block join it, and commit with it.
        """
        if self._open.writing:
            yield self._open.writing
            return
        try:
            with self._connection() as self._open.writing:
                self.backend.begin_writing(self._open.writing)
                yield self._open.writing
        finally:
            self._open.writing = None

    def purge(self) -> Counter[str]:
        with self.write() as connection:
            purged = {
                store.table.name: store.purge(connection, self.settings)
                for store in stores()
                if store.purge
            }
            return +Counter(purged | {"audit_events": audit.purge(self, connection)})

    def empty_log(self) -> None:
        with self._connection() as connection:
            self.backend.empty_log(connection)

    def close(self) -> None:
        self.backend.engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.backend.engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            cause = (
                str(error.orig).partition("\n")[0].rstrip(".")
            )  # further lines can quote a row
            raise SetupError(
                f"The database {self.backend.place} cannot be used: {cause}."
            ) from None


def _migrate(connection: Connection) -> bool:
    """Was the database empty?"""
    is_new = not inspect(connection).has_table("alembic_version")
    version = (
        ""
        if is_new
        else connection.execute(
            text("SELECT version_num FROM alembic_version")
        ).scalar_one()
    )
    if version > SCHEMA_VERSION:
        raise SetupError(
            f"This data was written by a newer Coatcheck (format {version}). Upgrade to open it."
        )
    if version < SCHEMA_VERSION:
        from alembic import command, config  # slow to import, and rarely needed

        options = config.Config(attributes={"connection": connection})
        options.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(options, "head")
    return is_new
