"""What each subject has agreed to."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import select

from coatcheck.store import Database, Event, audit
from coatcheck.vault.tables import consents
from coatcheck.vault.vault import Vault

Purpose = Literal["model", "sensitive"]


class Consent(NamedTuple):
    model: bool  # their text may go to a model, masked
    sensitive: bool  # their health and beliefs may go readable


def record_consent(
    database: Database, subject: str, purpose: Purpose, granted: bool, caller: str
) -> None:
    lockers = Vault(database)
    with database.write() as connection:
        connection.execute(
            consents.delete().where(
                consents.c.value_hash.in_(lockers.fingerprints(subject)),
                consents.c.purpose == purpose,
            )
        )
        connection.execute(
            consents.insert().values(
                value_hash=lockers.fingerprint(subject),
                purpose=purpose,
                granted=granted,
                at=time.time(),
            )
        )
        audit.record(
            database,
            [
                Event(
                    caller,
                    "consent",
                    "granted" if granted else "withdrawn",
                    target=purpose,
                )
            ],
        )


def consent_of(database: Database, subjects: Collection[str]) -> Consent:
    """What all of them allow."""
    lockers, model, sensitive = Vault(database), True, True
    with database.read() as connection:
        for subject in subjects:
            theirs = select(consents.c.purpose, consents.c.granted).where(
                consents.c.value_hash.in_(lockers.fingerprints(subject))
            )
            said = {
                row.purpose: row.granted
                for row in connection.execute(theirs.order_by(consents.c.at))
            }
            model &= said.get("model", database.settings.consent == "opt-out")
            sensitive &= said.get("sensitive", False)
    return Consent(model, sensitive)
