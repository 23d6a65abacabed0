"""Moves an installation from SQLite to PostgreSQL."""

from contextlib import closing

from pydantic import SecretStr

from coatcheck.errors import InputError
from coatcheck.gate import LOCAL_CALLER, Gate
from coatcheck.privacy.erasure import finish_pending
from coatcheck.settings import Settings
from coatcheck.store import (
    FILE_NAME,
    MARK_AS_MOVED,
    Database,
    Event,
    audit,
    holds_data,
    transfer_data,
)


def move_to_postgres(settings: Settings, url: str) -> dict[str, int]:
    """Gives the rows of each table. The old file then refuses writes, so a server left running loses nothing."""
    if not (settings.home / FILE_NAME).exists():
        raise InputError(
            f"There is no SQLite database in {settings.home}. Set COATCHECK_HOME to the folder with it."
        )
    gate = Gate(settings.model_copy(update={"database_url": None}))
    finish_pending(gate)
    with (
        closing(gate.database) as source,
        closing(
            Database(settings.model_copy(update={"database_url": SecretStr(url)}))
        ) as target,
        source.write() as old,
        target.write(),
    ):
        if holds_data(target):
            raise InputError(
                f"The database {target.backend.place} already holds data. Give an empty one."
            )
        audit.record(source, [Event(LOCAL_CALLER, "move to PostgreSQL")])
        counts = transfer_data(source, target)
        old.exec_driver_sql(MARK_AS_MOVED)
    return counts
