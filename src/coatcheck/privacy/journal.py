"""The journal of erasures, which holds keyed hashes only.

It is a file outside the database, so that restoring a backup cannot undo an erasure.
"""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from coatcheck.errors import SetupError
from coatcheck.privacy.finding import find_footprint
from coatcheck.privacy.person import Footprint
from coatcheck.privacy.places import editable
from coatcheck.privacy.receipts import Receipt
from coatcheck.settings import Settings
from coatcheck.store import DAY, Database, erasures
from coatcheck.vault import Vault


class Line(NamedTuple):
    """One erasure. `subjects` and `values` are keyed hashes, in hexadecimal."""

    id: str
    at: float
    subjects: list[str]
    values: list[str]
    scopes: list[str]  # the ones that were destroyed


def path_of(settings: Settings) -> Path:
    return settings.erasure_journal or settings.home / "erasures.journal"


def read(settings: Settings) -> list[Line]:
    """The erasures that are still on record, oldest first."""
    path = path_of(settings)
    if not path.exists():
        return []
    # What follows the last line break was cut off by a crash. Its erasure is still
    # pending, and writes it again.
    *whole, _ = path.read_bytes().split(b"\n")
    try:
        lines = [Line(**json.loads(each)) for each in whole]
    except (ValueError, TypeError):
        raise SetupError(
            f"The erasure journal {path} is damaged. Restore it from its own backup."
        ) from None
    oldest = _oldest_on_record(settings)
    return [line for line in lines if line.at > oldest]


def note(database: Database, line: Line) -> None:
    """Adds a line to the journal, and to the database for the other replicas."""
    written = json.dumps(line._asdict()).encode()
    this_erasure = erasures.update().where(erasures.c.id == line.id)
    with database.write() as connection:
        connection.execute(this_erasure, {"journal_line": written})
        catch_up(database)


def catch_up(database: Database) -> None:
    """Copies the lines that this replica's journal lacks from the database."""
    settings = database.settings
    lines = select(erasures.c.id, erasures.c.journal_line)
    current = lines.where(erasures.c.at > _oldest_on_record(settings))
    with database.write() as connection:
        noted = {line.id for line in read(settings)}
        missing = [
            row.journal_line + b"\n"
            for row in connection.execute(current)
            if row.journal_line and row.id not in noted
        ]
        if missing:
            _append(path_of(settings), missing)


def _oldest_on_record(settings: Settings) -> float:
    return time.time() - settings.record_days * DAY


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _append(path: Path, lines: list[bytes]) -> None:
    with open(path, "a+b", opener=_open_privately) as file:
        file.seek(0)
        end_of_whole_lines = file.read().rfind(b"\n") + 1
        file.truncate(end_of_whole_lines)
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())


def line_for(vault: Vault, receipt: Receipt, footprint: Footprint) -> Line:
    """What the journal keeps of an erasure."""
    contacts = footprint.contacts or footprint.identifiers
    return Line(
        receipt.id,
        receipt.at,
        subjects=sorted(each.hex() for each in vault.subject_fingerprints(contacts)),
        values=sorted(each.hex() for each in footprint.fingerprints(vault)),
        scopes=footprint.own_scopes,
    )


def footprint_of(vault: Vault, line: Line) -> Footprint:
    """Whom the line erased. It has only hashes, but a restored vault has the values."""
    hashes = [bytes.fromhex(each) for each in line.subjects + line.values]
    held = vault.entries_with(hashes)
    subjects = [entry.value for _, _, entry in held if entry.kind == "subject"]
    others = [entry.value for _, _, entry in held if entry.kind != "subject"]
    footprint = Footprint([])
    if subjects:
        # Whatever else would be linked now was kept then, or is among the others.
        kept = find_footprint(vault, subjects[0], subjects, searched=()).linked
        footprint = find_footprint(vault, subjects[0], subjects, kept, searched=())
    own = {*footprint.own_scopes, *line.scopes}
    holding = {stored.scope_id for stored in held}
    footprint.linked = list(dict.fromkeys(others))
    footprint.own_scopes = sorted(own)
    footprint.other_scopes = sorted(editable(vault, holding) - own)
    return footprint
