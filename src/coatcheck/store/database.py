"""Opens the database: folder, migrations, keys, and the purge of what has expired."""

import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from coatcheck.errors import SetupError
from coatcheck.settings import Settings
from coatcheck.store import audit
from coatcheck.store.catalogue import stores
from coatcheck.store.keyring import open_keyring

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSION = max(path.name[1:5] for path in MIGRATIONS.glob("versions/v*.py"))
_LOCK_SECONDS = 60


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.path = settings.home / "coatcheck.db"
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except OSError as error:
            raise SetupError(
                f"Cannot write to {settings.home} ({error.strerror}). Set COATCHECK_HOME to a writable folder."
            ) from None
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _prepare_sqlite)
        self._open = threading.local()
        with self.write() as connection:
            is_new = _migrate(connection)
            self.keys = open_keyring(connection, settings)
            if is_new:
                audit.set_anchor(self, connection, b"", b"")
        self.purged_at_opening = self.purge()

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        """Takes the write lock at once, so that what the block reads still holds when it writes.

        Reads and writes that this thread opens inside the block join it, and commit with it.
        """
        return self._transaction("BEGIN IMMEDIATE")

    def purge(self) -> Counter[str]:
        with self.write() as connection:
            purged = {store.table.name: store.purge(connection, self.settings) for store in stores() if store.purge}
            return +Counter(purged | {"audit_events": audit.purge(self, connection)})

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps old pages, and with them old keys, until it is cut back."""
        with self._transaction("") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise SetupError(
                    "A long-running reader kept the database's log from being emptied. "
                    "Run `coatcheck purge` when it is done."
                )

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        if writing := getattr(self._open, "writing", None):
            yield writing
            return
        if begin == "BEGIN" and (reading := getattr(self._open, "reading", None)):
            yield reading
            return
        kind = "reading" if begin == "BEGIN" else "writing"
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                setattr(self._open, kind, connection)
                try:
                    yield connection
                finally:
                    setattr(self._open, kind, None)
        except DBAPIError as error:
            raise SetupError(f"The database {self.path} cannot be used: {error.orig}.") from None


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock by itself.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")


def _migrate(connection: Connection) -> bool:
    """Was the database empty?"""
    is_new = not inspect(connection).has_table("alembic_version")
    version = "" if is_new else connection.execute(text("SELECT version_num FROM alembic_version")).scalar_one()
    if version > SCHEMA_VERSION:
        raise SetupError(f"This data was written by a newer Coatcheck (format {version}). Upgrade to open it.")
    if version < SCHEMA_VERSION:
        from alembic import command, config  # slow to import, and rarely needed

        options = config.Config(attributes={"connection": connection})
        options.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(options, "head")
    return is_new
