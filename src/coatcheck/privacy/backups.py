"""Backs up the database, and restores it without undoing an erasure or a refusal.

A backup is always one SQLite file.
"""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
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
from coatcheck.vault import all_refusals, repeat_refusals

_LOCK_SECONDS = 60
_DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR_WRITE")


def back_up(gate: Gate, target: Path) -> None:
    """Writes a backup. The master key and the erasure journal are not in it."""
    home = gate.settings.home
    if target.exists() or target.resolve().is_relative_to(home.resolve()):
        raise InputError(f"Write the backup to a new file outside {home}.")
    finish_pending(gate)
    audit.record(gate.database, [Event(LOCAL_CALLER, "backup")])
    beside = target.resolve().parent
    with (
        tempfile.TemporaryDirectory(dir=beside, prefix=".coatcheck-") as scratch,
        _writing_to(target),
    ):
        copy = Path(scratch, FILE_NAME)
        if gate.settings.database_url:
            with closing(Database(_staged(gate.settings, scratch))) as staged:
                transfer_data(gate.database, staged)
        else:
            _copy(home / FILE_NAME, copy)
        with closing(sqlite3.connect(copy)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # one file
        copy.replace(target)


def restore(settings: Settings, source: Path) -> int:
    """Replaces the database with a backup, and counts the erasures that it repeated.

    They are repeated on a copy, so that nobody is back even for a moment.
    """
    if not source.is_file():
        raise InputError(f"There is no {source}.")
    if not MasterKeys(settings).known:
        raise SetupError(
            "A backup opens only with its master key. Put master.key in "
            f"{settings.home}, or set COATCHECK_MASTER_KEY."
        )
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="coatcheck-") as scratch:
        copy = Path(scratch, FILE_NAME)
        with _writing_to(copy):
            is_sound = _is_sound_copy(source, copy)
        if not is_sound:
            raise InputError(
                f"{source} is not a Coatcheck backup, or is damaged. "
                "Nothing was changed."
            )
        # Another replica may have erased someone. But the database may also be the
        # very thing that is broken.
        refusals = []
        with suppress(SetupError), closing(Database(settings)) as live:
            journal.catch_up(live)
            refusals = all_refusals(live)
        staged = Gate(_staged(settings, scratch))
        repeat_refusals(staged.database, refusals)
        repeated = len(finish_pending(staged))
        note = f"{repeated} erasures repeated"
        event = Event(LOCAL_CALLER, "restore backup", target=note)
        audit.record(staged.database, [event])
        _put_in_place(staged.database, settings)
        staged.database.close()
    return repeated


def _put_in_place(staged: Database, settings: Settings) -> None:
    if settings.database_url:
        with closing(Database(settings)) as live:
            transfer_data(staged, live)
    else:
        with _writing_to(settings.home / FILE_NAME):
            _copy(staged.settings.home / FILE_NAME, settings.home / FILE_NAME)


@contextmanager
def _writing_to(target: Path) -> Iterator[None]:
    """Reports a failure of SQLite's, such as a full disk, as that of a file."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot write {target}: {error}. Check that its disk has room."
        ) from None


def _staged(settings: Settings, folder: str) -> Settings:
    """The same keys and journal, around a SQLite file in another folder."""
    keys = [key.to_text() for key in MasterKeys(settings).known]
    changes = {
        "home": Path(folder),
        "database_url": None,
        "master_key": SecretStr(",".join(keys)),
        "erasure_journal": journal.path_of(settings),
    }
    return settings.model_copy(update=changes)


def _copy(source: Path, target: Path) -> None:
    """Copies a SQLite database that may be in use, in one transaction."""
    if not target.exists():
        os.close(os.open(target, os.O_CREAT | os.O_WRONLY, 0o600))
    read_only = f"{source.resolve().as_uri()}?mode=ro"
    with (
        closing(sqlite3.connect(read_only, uri=True)) as reading,
        closing(sqlite3.connect(target, timeout=_LOCK_SECONDS)) as writing,
    ):
        reading.backup(writing)


def _is_sound_copy(source: Path, copy: Path) -> bool:
    """Copies a backup, and says whether the copy is a whole Coatcheck database."""
    try:
        _copy(source, copy)
        with closing(sqlite3.connect(copy)) as connection:
            # What `migrate-to` leaves behind is a backup too.
            connection.execute(MARK_AS_LIVE)
            if connection.execute("PRAGMA quick_check").fetchone() != ("ok",):
                return False
            return connection.execute("SELECT 1 FROM keyring").fetchone() is not None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in _DISK_ERRORS:
            raise
        return False
