"""The journal of erasures: keyed hashes only, outside the database, so that restoring a backup cannot undo one."""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from coatcheck.errors import SetupError
from coatcheck.settings import Settings
from coatcheck.store.tables import DAY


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
        raise SetupError(f"The erasure journal {path} is damaged. Restore it from its own backup.") from None
    return [line for line in entries if line.at > time.time() - settings.record_days * DAY]


def note(settings: Settings, line: Line) -> None:
    """Call this under the database's write lock."""
    if any(each.id == line.id for each in read(settings)):
        return
    with open(path_of(settings), "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
        file.write(json.dumps(line._asdict()).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
