"""Backups of the database, and restoring one without undoing an erasure."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from pydantic import SecretStr

from coatcheck.errors import InputError, SetupError
from coatcheck.gate.gate import LOCAL_CALLER, Gate
from coatcheck.privacy import journal
from coatcheck.privacy.erasure import finish_pending
from coatcheck.settings import Settings
from coatcheck.store import audit
from coatcheck.store.events import Event
from coatcheck.store.keyring import MasterKeys


def _copy(source: Path, target: Path) -> None:
    """SQLite's own backup: a consistent copy of a database in use, written in one transaction."""
    with (
        closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as reading,
        closing(sqlite3.connect(target, 60)) as writing,
    ):
        reading.backup(writing)


def back_up(gate: Gate, target: Path) -> None:
    """The master key and the erasure journal are not in it."""
    if target.exists() or target.resolve().is_relative_to(gate.settings.home.resolve()):
        raise InputError(f"Write the backup to a new file outside {gate.settings.home}.")
    finish_pending(gate)
    audit.record(gate.database, [Event(LOCAL_CALLER, "backup")])
    with tempfile.TemporaryDirectory(dir=target.resolve().parent, prefix=".coatcheck-") as scratch:
        (copy := Path(scratch, "backup")).touch(0o600)
        _copy(gate.database.path, copy)
        with closing(sqlite3.connect(copy)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # one file
        copy.replace(target)


def restore(settings: Settings, source: Path) -> int:
    """Gives the number of erasures repeated. That happens on a copy, so nobody is back even for a moment."""
    if not source.is_file():
        raise InputError(f"There is no {source}.")
    keys = MasterKeys(settings).known
    if not keys:
        raise SetupError(
            f"A backup opens only with its master key. Put master.key in {settings.home}, or set COATCHECK_MASTER_KEY."
        )
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="coatcheck-") as scratch:
        try:
            _copy(source, Path(scratch, "coatcheck.db"))
            with closing(sqlite3.connect(Path(scratch, "coatcheck.db"))) as connection:
                is_sound = (
                    connection.execute("PRAGMA quick_check").fetchone() == ("ok",)
                    and connection.execute("SELECT 1 FROM keyring").fetchone()
                )
        except sqlite3.DatabaseError:
            is_sound = False
        if not is_sound:
            raise InputError(f"{source} is not a Coatcheck backup, or is damaged. Nothing was changed.")
        master_key = SecretStr(",".join(key.to_text() for key in keys))
        staged = Gate(
            settings.model_copy(
                update={"home": Path(scratch), "master_key": master_key, "erasure_journal": journal.path_of(settings)}
            )
        )
        repeated = len(finish_pending(staged))
        audit.record(staged.database, [Event(LOCAL_CALLER, "restore backup", target=f"{repeated} erasures repeated")])
        live = settings.home / staged.database.path.name
        os.close(os.open(live, os.O_CREAT | os.O_WRONLY, 0o600))
        _copy(staged.database.path, live)
        staged.database.close()
    return repeated
