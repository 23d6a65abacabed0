"""SQLite: one file in the data folder, and a small one beside it.

SQLite locks a whole file for a writer. The table that every answer may write to has a
file of its own, so that an answer never waits for an erasure or an import.
"""

import sqlite3
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, column, create_engine, event, select, table

from coatcheck.errors import SetupError
from coatcheck.store.backend import LOCK_SECONDS
from coatcheck.store.locks import Lock

FILE_NAME = "coatcheck.db"
MARK_AS_MOVED = "PRAGMA user_version = 1"
MARK_AS_LIVE = "PRAGMA user_version = 0"
_SIDE_FILE_NAME = f"{FILE_NAME}-restored"
_SIDE_TABLE = """
    CREATE TABLE IF NOT EXISTS side.restored_values (
        digest BIGINT NOT NULL PRIMARY KEY, probe BIGINT NOT NULL,
        shift INTEGER NOT NULL, length INTEGER NOT NULL, label VARCHAR NOT NULL,
        value_hash BLOB NOT NULL, expires_at DOUBLE NOT NULL);
    CREATE INDEX IF NOT EXISTS side.ix_restored_values_probe
        ON restored_values (probe, shift, length);
    CREATE INDEX IF NOT EXISTS side.ix_restored_values_value_hash
        ON restored_values (value_hash);
    CREATE INDEX IF NOT EXISTS side.ix_restored_values_expires_at
        ON restored_values (expires_at);
"""
_sequences = table("sqlite_sequence", column("name"), column("seq"))


class Sqlite:
    def __init__(self, home: Path) -> None:
        self.path = _private(home / FILE_NAME)
        self.place = str(self.path)
        self.engine = create_engine(
            URL.create("sqlite", database=self.place),
            connect_args={"timeout": LOCK_SECONDS, "isolation_level": None},
            hide_parameters=True,
            pool_size=16,  # opening one costs more than most requests
            max_overflow=-1,
            pool_use_lifo=True,
        )
        side = _private(home / _SIDE_FILE_NAME)
        event.listen(self.engine, "connect", partial(_prepare, side))

    def begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def begin_writing(self, connection: Connection, lock: Lock) -> Lock:
        # BEGIN IMMEDIATE would lock the side file too. This locks the main one only,
        # and changes nothing.
        connection.exec_driver_sql("BEGIN")
        connection.exec_driver_sql("PRAGMA main.incremental_vacuum")
        if connection.exec_driver_sql("PRAGMA user_version").scalar():
            raise SetupError(
                f"The data in {self.path} has moved to PostgreSQL. "
                "Set database_url, and start again."
            )
        return Lock.ALL

    def lock(self, connection: Connection, lock: Lock, *, wait: bool) -> bool:
        return True  # a writer has the whole file

    def begin_unlocked(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def drop_old_copies(self, connection: Connection) -> None:
        """The write-ahead log keeps old pages, and old keys, until it is cut back."""
        checkpoint = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        if checkpoint.one().busy:
            raise SetupError(
                "A long-running reader kept the database's log from being emptied. "
                "Run `coatcheck purge` when it is done."
            )

    def last_ids(self, connection: Connection) -> dict[str, int]:
        return {row.name: row.seq for row in connection.execute(select(_sequences))}

    def set_last_ids(self, connection: Connection, ids: Mapping[str, int]) -> None:
        for name, last in ids.items():
            connection.execute(_sequences.delete().where(_sequences.c.name == name))
            connection.execute(_sequences.insert().values(name=name, seq=last))

    def duty(self, name: str) -> "_Duty":
        return _Duty(_private(self.path.with_name(f"{FILE_NAME}-{name}")))


class _Duty:
    """A lock on an empty database, since SQLite's locks work on every system."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(
            path, timeout=0, isolation_level=None, check_same_thread=False
        )

    def is_ours(self) -> bool:
        if not self._connection.in_transaction:
            try:
                self._connection.executescript(
                    "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE"
                )
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
        return self._connection.in_transaction

    def give_up(self) -> None:
        self._connection.rollback()


def _private(path: Path) -> Path:
    if not path.exists():  # opening and closing it would drop this process's locks
        path.touch(mode=0o600)
    return path


def _prepare(side: Path, connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("ATTACH ? AS side", [str(side)])
    _use_write_ahead_log(connection)
    connection.executescript(_SIDE_TABLE)
    connection.execute("PRAGMA main.synchronous = FULL")
    connection.execute("PRAGMA side.synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Tries again while the file is locked: SQLite does not wait for this lock."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            is_locked = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            if not is_locked or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
