"""People, and the identities that each has shown to be theirs.

An identity has one of three roles:

contact   an address or number that they write from. It belongs to one person only
given     a value that they stated as theirs. Others may have stated it too
name      what they call themselves

So a claim never makes two people one: only an admin joins them.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, exists, select

from coatcheck.store import in_batches
from coatcheck.text import folded, lowered, normalised, spellings_of
from coatcheck.vault.entry import Entry
from coatcheck.vault.records import Record, SealedTable
from coatcheck.vault.stored_scope import StoredScope
from coatcheck.vault.tables import identities, people, tables_about_people
from coatcheck.vault.vault import Vault

Role = Literal["contact", "given", "name"]
Evidence = Literal["sender", "header", "own words", "records", "admin"]

# The labels of values that can point to one person.
IDENTIFYING_LABELS = frozenset(
    """EMAIL PHONE ADDRESS CARD BANK NATIONAL_ID VEHICLE USERNAME ONLINE_ID CUSTOMER_ID
    """.split()
)
VIA = " via "  # in the contact of a group's member, of whom only the name is known
_MOST_OF_A_ROLE = 100  # of what mail can add
_PAGE = 500
_NAME_WORD = re.compile(r"\w+")


class Identity(NamedTuple):
    role: Role
    value: str
    evidence: Evidence


@dataclass(kw_only=True)
class Person(Record):
    """It is sealed in a scope of its own, whose subjects are its contacts."""

    identities: list[Identity] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)  # by hand, from every model
    is_verified: bool = False  # some message is known to have come from them

    def __post_init__(self) -> None:
        self.identities = [Identity(*each) for each in self.identities]

    @property
    def has_no_address(self) -> bool:
        return all(VIA in contact for contact in self.values("contact"))

    @property
    def title(self) -> str:
        """The name that they first went by, or else their first contact."""
        return [*self.values("name"), *self.values("contact")][0]

    def values(self, role: Role) -> list[str]:
        return [each.value for each in self.identities if each.role == role]

    def identity(self, value: str) -> Identity | None:
        """Their identity that is this value, in any spelling."""
        forms = spellings_of(value)
        for identity in self.identities:
            if normalised(identity.value) in forms:
                return identity
        return None

    def has_contact(self, value: str) -> bool:
        identity = self.identity(value)
        return identity is not None and identity.role == "contact"

    def may_be(self, other: "Person") -> bool:
        """Whether just one of the two has an address, and no name tells them apart."""
        if self.has_no_address == other.has_no_address:
            return False
        pairs = list(product(self.values("name"), other.values("name")))
        return not pairs or any(_is_same_name(*pair) for pair in pairs)


def _is_same_name(one: str, other: str) -> bool:
    """Whether they differ only in order, initials or parts that one leaves out."""
    words = [_NAME_WORD.findall(lowered(folded(name))) for name in (one, other)]
    fewer, more = sorted(words, key=len)
    for word in fewer:
        if not any(word.startswith(each) or each.startswith(word) for each in more):
            return False
    return True


class People:
    """Each method joins the transaction that its thread has open, or opens its own."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._database = vault.database
        self._table = SealedTable(vault, people, Person)

    # Finding people

    def one(self, person_id: int) -> Person:
        """Raises NotFoundError if there is no such person."""
        return self._table.one(person_id)

    def with_ids(self, ids: Iterable[int | None]) -> list[Person]:
        """Those who still exist."""
        found = []
        for batch in in_batches({each for each in ids if each}):
            found += self._table.all(people.c.id.in_(batch))
        return found

    def everyone(self) -> Iterator[Person]:
        last_id = 0
        while page := self._table.all(people.c.id > last_id, limit=_PAGE):
            yield from page
            last_id = page[-1].id

    def with_contact(self, value: str) -> Person | None:
        """The person who writes from this address or number."""
        is_contact = self._is_identity(value) & (identities.c.role == "contact")
        ids = select(identities.c.person_id).where(is_contact)
        return self._table.first(people.c.id.in_(ids))

    def holders(self, value: str) -> dict[int, Role]:
        """The id of each person who has this identity, and its role for them."""
        query = select(identities.c.person_id, identities.c.role)
        with self._database.read() as connection:
            rows = connection.execute(query.where(self._is_identity(value)))
            return {row.person_id: row.role for row in rows}

    def namesakes_of(self, person: Person) -> Select[Any]:
        """The ids of all who go by one of the person's names, as a query."""
        names = identities.alias()
        hashes = list(map(self._vault.fingerprint, person.values("name")))
        return select(names.c.person_id).where(names.c.value_hash.in_(hashes))

    def meant_by(self, value: str) -> list[int]:
        """Whoever writes from it; or if nobody does, all who gave it as theirs."""
        holders = self.holders(value)
        writers = [each for each, role in holders.items() if role == "contact"]
        return sorted(writers or holders)

    def own_hashes(self, person_id: int) -> dict[bytes, Role]:
        """The keyed hashes of their contacts, and of what nobody else has."""
        other = identities.alias()
        is_shared = exists().where(
            other.c.value_hash == identities.c.value_hash,
            other.c.person_id != person_id,
        )
        query = select(identities.c.value_hash, identities.c.role).where(
            identities.c.person_id == person_id,
            (identities.c.role == "contact") | ~is_shared,
        )
        with self._database.read() as connection:
            return {row.value_hash: row.role for row in connection.execute(query)}

    def hashes_of_likely_same(self, person_id: int) -> set[bytes]:
        """The keyed hashes of the contacts of those who may be the same person.

        One of the two writes from a value that the other, and nobody else, has given.
        """
        mine, theirs, third = (identities.alias() for _ in range(3))
        has_a_third = exists().where(
            third.c.value_hash == mine.c.value_hash,
            third.c.person_id.not_in([mine.c.person_id, theirs.c.person_id]),
        )
        others = select(theirs.c.person_id).where(
            mine.c.person_id == person_id,
            theirs.c.value_hash == mine.c.value_hash,
            theirs.c.role != mine.c.role,
            (theirs.c.role == "contact") | (mine.c.role == "contact"),
            ~has_a_third,
        )
        query = select(identities.c.value_hash).where(
            identities.c.person_id.in_(others), identities.c.role == "contact"
        )
        with self._database.read() as connection:
            return set(connection.scalars(query))

    def scopes_with(self, person_ids: Collection[int]) -> set[str]:
        """The ids of the scopes that hold a record by, to or about these people."""
        found: set[str] = set()
        with self._database.read() as connection:
            for table in tables_about_people():
                if "scope_id" in table.c:
                    is_theirs = table.c.person_id.in_(person_ids)
                    query = select(table.c.scope_id).where(is_theirs)
                    found.update(connection.scalars(query))
        return found

    def in_scopes(self, scope_ids: Iterable[str]) -> set[int]:
        """The ids of the people whom a record in these scopes is by, to or about."""
        found: set[int] = set()
        tables = [table for table in tables_about_people() if "scope_id" in table.c]
        with self._database.read() as connection:
            for ids in in_batches(scope_ids):
                for table in tables:
                    query = select(table.c.person_id).where(table.c.scope_id.in_(ids))
                    found.update(filter(None, connection.scalars(query)))
        return found

    def sealed_in(self, scope_ids: Iterable[str]) -> list[Person]:
        """The people whose own scope is among these."""
        found = []
        for ids in in_batches(scope_ids):
            found += self._table.all(people.c.scope_id.in_(ids))
        return found

    # Changing people

    def create(self, contact: Identity, *, is_verified: bool) -> Person:
        with self._database.write():
            scope_key = self._vault.create_scope()
            subject = Entry("subject", "", contact.value)
            StoredScope(self._vault, scope=scope_key).add(scope_key, [("", subject)])
            person = Person(
                scope_id=scope_key.id, identities=[contact], is_verified=is_verified
            )
            self._table.add(person)
            self._index(person)
        return person

    def learn(self, person: Person, new: Iterable[Identity]) -> None:
        """Adds the names and given values that they do not have yet."""
        count = len(person.identities)
        for identity in new:
            has_room = len(person.values(identity.role)) < _MOST_OF_A_ROLE
            if has_room and person.identity(identity.value) is None:
                person.identities.append(identity)
        if len(person.identities) > count:
            self.save(person)

    def save(self, person: Person) -> None:
        """Call this in the write that read the person."""
        with self._database.write():
            self._table.save(person)
            self._index(person)

    def add_contact(self, person: Person, contact: Identity) -> None:
        """Call this only with a value that is nobody else's contact."""
        known = person.identity(contact.value)
        person.identities = [each for each in person.identities if each != known]
        person.identities.append(contact)
        with self._database.write():
            self.save(person)
            scope_key = self._vault.key_of(person.scope_id)
            subject = Entry("subject", "", contact.value)
            stored = StoredScope(self._vault, scope=scope_key)
            stored.add_missing(scope_key, [("", subject)])

    def drop(self, person: Person, identity: Identity) -> None:
        """Takes an identity away, and seals the rest under a new key."""
        others = [each for each in person.identities if each != identity]
        self.keep_only(person, others, person.hidden)

    def keep_only(
        self, person: Person, kept: list[Identity], hidden: list[str]
    ) -> None:
        """Replaces their identities and hidden values, under a new key."""
        person.identities = kept
        person.hidden = hidden
        with self._database.write():
            self.save(person)
            self._vault.rewrite_scope(
                person.scope_id, lambda _, entry: person.has_contact(entry.value)
            )

    def absorb(self, person: Person, other: Person) -> None:
        """Gives the person the other's identities and records, and ends the other."""
        with self._database.write() as connection:
            for table in tables_about_people():
                is_the_others = table.c.person_id == other.id
                connection.execute(
                    table.update().where(is_the_others), {"person_id": person.id}
                )
            self._vault.destroy([other.scope_id])
            person.hidden = list(dict.fromkeys([*person.hidden, *other.hidden]))
            person.is_verified |= other.is_verified
            for identity in other.identities:
                if identity.role == "contact":
                    self.add_contact(person, identity)
            self.learn(person, other.identities)

    def _is_identity(self, value: str) -> ColumnElement[bool]:
        return identities.c.value_hash.in_(self._vault.fingerprints(value))

    def _index(self, person: Person) -> None:
        roles: dict[bytes, Role] = {}
        for identity in person.identities:
            for value_hash in self._vault.fingerprints(identity.value):
                if roles.get(value_hash) != "contact":
                    roles[value_hash] = identity.role
        rows = [
            {"value_hash": value_hash, "person_id": person.id, "role": role}
            for value_hash, role in roles.items()
        ]
        is_theirs = identities.c.person_id == person.id
        with self._database.write() as connection:
            connection.execute(identities.delete().where(is_theirs))
            connection.execute(identities.insert(), rows)
