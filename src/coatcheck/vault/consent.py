"""What each person has agreed to.

An answer is stored under the keyed hash of an identifier, since a subject need not be a
known person. For one who is, a refusal under any of their identities holds for all.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Row, select

from coatcheck.errors import InputError
from coatcheck.store import Database, Event, audit
from coatcheck.vault.people import People
from coatcheck.vault.tables import consents, identities
from coatcheck.vault.vault import Vault

Purpose = Literal["model", "sensitive"]


class Consent(NamedTuple):
    model: bool  # their text may go to a model, masked
    sensitive: bool  # their health and beliefs may go readable


class _Hashes(NamedTuple):
    """Where one person's answers are stored."""

    granting: set[bytes]
    refusing: set[bytes]  # more, since anybody can claim a number that has a grant
    # Of those who may be the same person. Their refusal holds until this one's grant.
    nearby: Collection[bytes] = ()


def record_consent(
    database: Database, subject: str, purpose: Purpose, granted: bool, caller: str
) -> None:
    """Replaces the answer of the person with this identity, and audits that.

    A refusal under a number that several people share holds for them all. Any other
    answer that could be several people's raises InputError.
    """
    vault = Vault(database)
    outcome = "granted" if granted else "withdrawn"
    with database.write():
        _refuse_if_ambiguous(People(vault), subject, granted)
        for hashes in _hashes_of(vault, subject):
            _replace(database, hashes, purpose, granted)
        audit.record(database, [Event(caller, "consent", outcome, target=purpose)])


def consent_of(database: Database, subjects: Collection[str]) -> Consent:
    """What all of the subjects allow."""
    vault = Vault(database)
    with database.read():
        everyone = [each for subject in subjects for each in _hashes_of(vault, subject)]
        return _allowed_by_all(database, everyone)


def consent_of_people(database: Database, person_ids: Iterable[int | None]) -> Consent:
    """What all of these people allow."""
    vault = Vault(database)
    with database.read():
        everyone = [_with_person(vault, each, ()) for each in set(person_ids) if each]
        return _allowed_by_all(database, everyone)


def extend_refusals(database: Database, subject: str, values: Iterable[str]) -> None:
    """Stores the subject's refusals under these values too, to outlast their link."""
    vault = Vault(database)
    extended = {each for value in values for each in vault.fingerprints(value)}
    with database.write():
        theirs = set[bytes]()
        for hashes in _hashes_of(vault, subject):
            theirs |= hashes.refusing
        refusals = [each for each in _answers(database, theirs) if not each.granted]
        for purpose in {each.purpose for each in refusals if extended}:
            _replace(database, _Hashes(extended, extended), purpose, granted=False)


def all_refusals(database: Database) -> list[Row[Any]]:
    with database.read() as connection:
        return list(connection.execute(select(consents).where(~consents.c.granted)))


def repeat_refusals(database: Database, refusals: Iterable[Row[Any]]) -> None:
    """Stores another database's refusals, where this one has no later answer."""
    with database.write() as connection:
        for refusal in refusals:
            is_same = (consents.c.value_hash == refusal.value_hash) & (
                consents.c.purpose == refusal.purpose
            )
            answered_at = connection.scalar(select(consents.c.at).where(is_same))
            if answered_at is None or answered_at < refusal.at:
                connection.execute(consents.delete().where(is_same))
                connection.execute(consents.insert(), refusal._asdict())


def _refuse_if_ambiguous(people: People, subject: str, granted: bool) -> None:
    if len(people.meant_by(subject)) < 2:
        return
    if granted or "name" in people.holders(subject).values():
        raise InputError(
            "Several people go by that. Give the address of the one who answered."
        )


def _hashes_of(vault: Vault, subject: str) -> list[_Hashes]:
    """One for each person whom the subject may mean, or for the subject alone."""
    own = set(vault.fingerprints(subject))
    ids = People(vault).meant_by(subject)
    meant = [_with_person(vault, each, own) for each in ids]
    return meant or [_Hashes(own, own)]


def _with_person(vault: Vault, person_id: int, own: Collection[bytes]) -> _Hashes:
    people = People(vault)
    roles = people.own_hashes(person_id)
    contacts = [each for each, role in roles.items() if role == "contact"]
    # An answer under their name would be a later namesake's too.
    no_names = [each for each in own if roles.get(each) != "name"]
    nearby = people.hashes_of_likely_same(person_id)
    nearby |= _refusals_by_name(vault, person_id)
    return _Hashes({*no_names, *contacts}, {*own, *roles}, nearby)


def _refusals_by_name(vault: Vault, person_id: int) -> set[bytes]:
    """The hashes of the refusals that only a name could tie to the person.

    Of a group's member only the name may be known. Any refusal may then be theirs,
    unless it is that of a person with another name. And theirs may be a namesake's.
    """
    is_held = identities.c.value_hash == consents.c.value_hash
    refusals = select(consents.c.value_hash, identities.c.person_id)
    refusals = refusals.outerjoin(identities, is_held).where(~consents.c.granted)
    people = People(vault)
    with vault.database.read() as connection:
        person = next(iter(people.with_ids([person_id])), None)
        if person is None:
            return set()
        if not person.has_no_address:
            is_namesakes = identities.c.person_id.in_(people.namesakes_of(person))
            refusals = refusals.where(is_namesakes)
        rows = connection.execute(refusals).all()
        refusers = people.with_ids(row.person_id for row in rows)
    ruled_out = {each.id for each in refusers if not person.may_be(each)}
    return {row.value_hash for row in rows if row.person_id not in ruled_out}


def _allowed_by_all(database: Database, everyone: Collection[_Hashes]) -> Consent:
    by_default = database.settings.consent == "opt-out"
    model = True
    sensitive = True
    for hashes in everyone:
        answers = _answers(database, {*hashes.refusing, *hashes.nearby})
        model &= _allows(answers, hashes, "model", by_default)
        sensitive &= _allows(answers, hashes, "sensitive", by_default=False)
    return Consent(model, sensitive)


def _allows(
    answers: Iterable[Row[Any]], hashes: _Hashes, purpose: Purpose, by_default: bool
) -> bool:
    granted_at = 0.0
    refused_nearby_at = 0.0
    for answer in answers:
        if answer.purpose != purpose:
            continue
        if answer.granted and answer.value_hash in hashes.granting:
            granted_at = max(granted_at, answer.at)
        elif not answer.granted and answer.value_hash in hashes.refusing:
            return False
        elif not answer.granted:
            refused_nearby_at = max(refused_nearby_at, answer.at)
    if granted_at or refused_nearby_at:
        return granted_at > refused_nearby_at
    return by_default


def _answers(database: Database, hashes: Collection[bytes]) -> Sequence[Row[Any]]:
    query = select(consents).where(consents.c.value_hash.in_(hashes))
    with database.read() as connection:
        return connection.execute(query).all()


def _replace(
    database: Database, hashes: _Hashes, purpose: Purpose, granted: bool
) -> None:
    earlier = consents.delete().where(
        consents.c.value_hash.in_(hashes.refusing), consents.c.purpose == purpose
    )
    answer = {"purpose": purpose, "granted": granted, "at": time.time()}
    rows = [answer | {"value_hash": each} for each in hashes.granting]
    with database.write() as connection:
        connection.execute(earlier)
        connection.execute(consents.insert(), rows)
