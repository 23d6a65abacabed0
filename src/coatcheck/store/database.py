"""Opens the database: folder, migrations, keys, and the purge of what has expired."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

from coatcheck.errors import SetupError
from coatcheck.settings import Settings
from coatcheck.store.audit_chain import AuditChain
from coatcheck.store.backend import Backend
from coatcheck.store.catalogue import stores
from coatcheck.store.master_keys import open_keyring
from coatcheck.store.postgres import Postgres
from coatcheck.store.sqlite import Sqlite
from coatcheck.store.tables import DAY, audit_events

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSION = max(path.name[1:5] for path in MIGRATIONS.glob("versions/v*.py"))


class _Transactions(threading.local):
    reading: Connection | None = None
    writing: Connection | None = None


class Database:
    """The migrated database and its keys. Threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._open = _Transactions()
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.backend = _backend_for(settings)
        except OSError as error:
            raise SetupError(
                f"Cannot write to {settings.home} ({error.strerror}). "
                "Set COATCHECK_HOME to a writable folder."
            ) from None
        with self.write() as connection:
            is_new = _migrate(connection)
            self.keys = open_keyring(connection, settings)
            if is_new:
                AuditChain(connection, self.keys.lookup).start()
        self.purged_at_opening = self.purge()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one state of the data, or this thread's open one."""
        joined = self._open.writing or self._open.reading
        if joined:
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
        """A transaction that holds the write lock, so what it reads stays true.

        Reads and writes that this thread opens inside it join it, and commit with it.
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

    @contextmanager
    def write_unlocked(self) -> Iterator[Connection]:
        """A transaction for `restored_values`, which does not wait for the writer."""
        if self._open.writing:
            yield self._open.writing
            return
        with self._connection() as connection:
            self.backend.begin_unlocked(connection)
            yield connection

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside `write`."""
        return self._open.writing is not None

    def purge(self) -> Counter[str]:
        """Deletes what has expired. Counts the rows of each store that lost any."""
        purged = Counter[str]()
        with self.write() as connection:
            for store in stores():
                if store.purge:
                    purged[store.table.name] = store.purge(connection, self.settings)
            chain = AuditChain(connection, self.keys.lookup)
            before = time.time() - self.settings.audit_days * DAY
            purged[audit_events.name] = chain.purge(before)
        return +purged

    def empty_log(self) -> None:
        """Drops the copies of deleted rows that SQLite's log holds."""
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
            # Further lines can quote a row.
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            raise SetupError(
                f"The database {self.backend.place} cannot be used: {cause}."
            ) from None


def _backend_for(settings: Settings) -> Backend:
    if settings.database_url is None:
        return Sqlite(settings.home)
    return Postgres(settings.database_url.get_secret_value())


def _schema_version(connection: Connection) -> str:
    """Empty for an empty database."""
    if not inspect(connection).has_table("alembic_version"):
        return ""
    stored = connection.execute(text("SELECT version_num FROM alembic_version"))
    return str(stored.scalar_one())


def _migrate(connection: Connection) -> bool:
    """Brings the tables up to date, and says whether the database was empty."""
    version = _schema_version(connection)
    if version > SCHEMA_VERSION:
        raise SetupError(
            f"This data was written by a newer Coatcheck (format {version}). "
            "Upgrade to open it."
        )
    if version < SCHEMA_VERSION:
        from alembic import command, config  # slow to import, and rarely needed

        options = config.Config(attributes={"connection": connection})
        options.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(options, "head")
    return not version
