"""The journal of erasures: keyed hashes only, outside the database, so that restoring a backup cannot undo one."""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from coatcheck.errors import SetupError
from coatcheck.settings import Settings
from coatcheck.store import DAY, Database, erasures


class Line(NamedTuple):
    id: str
    at: float
    subjects: list[str]
    values: list[str]
    scopes: list[str]  # the ones that were destroyed


def path_of(settings: Settings) -> Path:
    return settings.erasure_journal or settings.home / "erasures.journal"


def read(settings: Settings) -> list[Line]:
    path = path_of(settings)
    # What follows the last line break was cut off by a crash; its erasure is still pending, and writes it again.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    try:
        entries = [Line(**json.loads(line)) for line in lines]
    except (ValueError, TypeError):
        raise SetupError(
            f"The erasure journal {path} is damaged. Restore it from its own backup."
        ) from None
    return [
        line for line in entries if line.at > time.time() - settings.record_days * DAY
    ]


def note(database: Database, line: Line) -> None:
    with database.write() as connection:
        written = json.dumps(line._asdict()).encode()
        connection.execute(
            erasures.update()
            .where(erasures.c.id == line.id)
            .values(journal_line=written)
        )
        catch_up(database)


def catch_up(database: Database) -> None:
    """Each replica keeps a journal of its own, and learns the others' erasures from the database."""
    with database.write() as connection:
        noted = {line.id for line in read(database.settings)}
        is_current = erasures.c.at > time.time() - database.settings.record_days * DAY
        rows = connection.execute(
            select(erasures.c.id, erasures.c.journal_line).where(is_current)
        )
        if missing := [
            row.journal_line + b"\n"
            for row in rows
            if row.journal_line and row.id not in noted
        ]:
            _append(path_of(database.settings), missing)


def _append(path: Path, lines: list[bytes]) -> None:
    with open(
        path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)
    ) as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())
