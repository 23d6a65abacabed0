"""Finds people, and what the desk has of each."""

import re

from sqlalchemy import select

from coatcheck.desk import schema
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case
from coatcheck.privacy import identifier_in
from coatcheck.text import normalised, without_accents
from coatcheck.vault import Person

MOST_FOUND = 50
_MOST_CASES = 200
_SHOWN_IN_PART = ("CARD", "BANK", "NATIONAL_ID")
_SHOWN_OF_A_NUMBER = 4  # characters
_HONORIFIC = re.compile(r"(?<=\w\w) ?(?:고객님|님|씨)$")


def people_matching(desk: Desk, query: str) -> list[Person]:
    """By any identity, a pasted `Name <address>`, or a part of a name or an address.

    A part has no keyed hash, so for that every person is decrypted.
    """
    wanted = identifier_in(query)
    holders = desk.people.holders(wanted)
    exact = desk.people.with_ids(sorted(holders)[:MOST_FOUND])
    if exact and "name" not in holders.values():
        return exact
    words = _HONORIFIC.sub("", without_accents(wanted)).split()
    parts = [part for part in map(normalised, words) if part]
    if not parts or wanted != query.strip():
        return exact
    found = {person.id: person for person in exact}
    for person in desk.people.everyone():
        if len(found) >= MOST_FOUND:
            break
        if _has_parts(person, parts):
            found.setdefault(person.id, person)
    return list(found.values())


def _has_parts(person: Person, parts: list[str]) -> bool:
    for identity in person.identities:
        if identity.role != "given":
            value = normalised(without_accents(identity.value))
            if all(part in value for part in parts):
                return True
    return False


def cases_of(desk: Desk, person: Person) -> list[Case]:
    """Their own cases and those that they took part in, the latest first."""
    cases = desk.cases.c
    messages = schema.messages.c
    written_in = select(messages.case_id).where(messages.person_id == person.id)
    their_own = select(cases.id).where(cases.person_id == person.id)
    is_theirs = cases.id.in_(written_in.union(their_own))
    return desk.cases.all(is_theirs, order=cases.id.desc(), limit=_MOST_CASES)


def sharing_with(desk: Desk, person: Person) -> dict[str, list[Person]]:
    """The other people who have each of this person's identities."""
    sharing = {}
    for identity in person.identities:
        others = sorted(desk.people.holders(identity.value).keys() - {person.id})
        sharing[identity.value] = desk.people.with_ids(others[:MOST_FOUND])
    return sharing


def shortened(desk: Desk, value: str) -> str:
    """Only the end of a card, account or ID number, and any other value whole."""
    labels = {desk.vault.label_of(value)}
    labels.update(finding.label for finding in desk.gate.scan(value))
    if labels.isdisjoint(_SHOWN_IN_PART):
        return value
    return f"•••• {normalised(value)[-_SHOWN_OF_A_NUMBER:].upper()}"
