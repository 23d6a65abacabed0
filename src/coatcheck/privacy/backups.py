"""Backups of the database, and restoring one without undoing an erasure. A backup is always one SQLite file."""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from pydantic import SecretStr

from coatcheck.errors import InputError, SetupError
from coatcheck.gate import LOCAL_CALLER, Gate
from coatcheck.privacy import journal
from coatcheck.privacy.erasure import finish_pending
from coatcheck.settings import Settings
from coatcheck.store import (
    FILE_NAME,
    MARK_AS_LIVE,
    Database,
    Event,
    MasterKeys,
    audit,
    transfer_data,
)


def _copy(source: Path, target: Path) -> None:
    """SQLite's own backup: a consistent copy of a database in use, written in one transaction."""
    if not target.exists():
        os.close(os.open(target, os.O_CREAT | os.O_WRONLY, 0o600))
    with (
        closing(
            sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)
        ) as reading,
        closing(sqlite3.connect(target, 60)) as writing,
    ):
        reading.backup(writing)


def _staged(settings: Settings, folder: str) -> Settings:
    """The same keys and journal, around a SQLite file in another folder."""
    master_key = SecretStr(
        ",".join(key.to_text() for key in MasterKeys(settings).known)
    )
    kept = {"master_key": master_key, "erasure_journal": journal.path_of(settings)}
    return settings.model_copy(
        update={"home": Path(folder), "database_url": None, **kept}
    )


def back_up(gate: Gate, target: Path) -> None:
    """The master key and the erasure journal are not in it."""
    if target.exists() or target.resolve().is_relative_to(gate.settings.home.resolve()):
        raise InputError(
            f"Write the backup to a new file outside {gate.settings.home}."
        )
    finish_pending(gate)
    audit.record(gate.database, [Event(LOCAL_CALLER, "backup")])
    with tempfile.TemporaryDirectory(
        dir=target.resolve().parent, prefix=".coatcheck-"
    ) as scratch:
        copy = Path(scratch, FILE_NAME)
        if gate.settings.database_url:
            with closing(Database(_staged(gate.settings, scratch))) as staged:
                transfer_data(gate.database, staged)
        else:
            _copy(gate.settings.home / FILE_NAME, copy)
        with closing(sqlite3.connect(copy)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # one file
        copy.replace(target)


def _is_sound_copy(source: Path, copy: Path) -> bool:
    try:
        _copy(source, copy)
        with closing(sqlite3.connect(copy)) as connection:
            connection.execute(
                MARK_AS_LIVE
            )  # what `migrate-to` leaves behind is a backup too
            is_whole = connection.execute("PRAGMA quick_check").fetchone() == ("ok",)
            return is_whole and bool(
                connection.execute("SELECT 1 FROM keyring").fetchone()
            )
    except sqlite3.DatabaseError:
        return False


def restore(settings: Settings, source: Path) -> int:
    """Gives the number of erasures repeated. That happens on a copy, so nobody is back even for a moment."""
    if not source.is_file():
        raise InputError(f"There is no {source}.")
    if not MasterKeys(settings).known:
        raise SetupError(
            f"A backup opens only with its master key. Put master.key in {settings.home}, or set COATCHECK_MASTER_KEY."
        )
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="coatcheck-") as scratch:
        if not _is_sound_copy(source, Path(scratch, FILE_NAME)):
            raise InputError(
                f"{source} is not a Coatcheck backup, or is damaged. Nothing was changed."
            )
        # Another replica may have erased someone. The database may also be the very thing that is broken.
        with suppress(SetupError), closing(Database(settings)) as live:
            journal.catch_up(live)
        staged = Gate(_staged(settings, scratch))
        repeated = len(finish_pending(staged))
        audit.record(
            staged.database,
            [
                Event(
                    LOCAL_CALLER,
                    "restore backup",
                    target=f"{repeated} erasures repeated",
                )
            ],
        )
        if settings.database_url:
            with closing(Database(settings)) as live:
                transfer_data(staged.database, live)
        else:
            _copy(Path(scratch, FILE_NAME), settings.home / FILE_NAME)
        staged.database.close()
    return repeated
