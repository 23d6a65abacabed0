"""What each subject has agreed to."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, select

from coatcheck.store import Database, Event, audit
from coatcheck.vault.tables import consents
from coatcheck.vault.vault import Vault

Purpose = Literal["model", "sensitive"]

_ANSWERS = select(consents.c.purpose, consents.c.granted).order_by(consents.c.at)


class Consent(NamedTuple):
    model: bool  # their text may go to a model, masked
    sensitive: bool  # their health and beliefs may go readable


def record_consent(
    database: Database, subject: str, purpose: Purpose, granted: bool, caller: str
) -> None:
    """Replaces the subject's answer for one purpose, and audits that."""
    earlier = _is_of(database, subject) & (consents.c.purpose == purpose)
    outcome = "granted" if granted else "withdrawn"
    with database.write() as connection:
        row = {
            "value_hash": Vault(database).fingerprint(subject),
            "purpose": purpose,
            "granted": granted,
            "at": time.time(),
        }
        connection.execute(consents.delete().where(earlier))
        connection.execute(consents.insert(), row)
        audit.record(database, [Event(caller, "consent", outcome, target=purpose)])


def consent_of(database: Database, subjects: Collection[str]) -> Consent:
    """What all of the subjects allow."""
    by_default = database.settings.consent == "opt-out"
    model = True
    sensitive = True
    with database.read() as connection:
        for subject in subjects:
            rows = connection.execute(_ANSWERS.where(_is_of(database, subject)))
            answers = {row.purpose: row.granted for row in rows}
            model &= answers.get("model", by_default)
            sensitive &= answers.get("sensitive", False)
    return Consent(model, sensitive)


def _is_of(database: Database, subject: str) -> ColumnElement[bool]:
    return consents.c.value_hash.in_(Vault(database).fingerprints(subject))
