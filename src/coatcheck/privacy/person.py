"""From one identifier to a person: their scopes, their other identifiers, and what somebody must confirm."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import ColumnElement, select

from coatcheck.errors import InputError
from coatcheck.gate import Gate
from coatcheck.store import in_batches
from coatcheck.text import normalised, spellings_of
from coatcheck.vault import KEPT, Entry, entries, scopes, subject_hash

IDENTIFYING = frozenset(
    "EMAIL PHONE ADDRESS CARD BANK NATIONAL_ID VEHICLE USERNAME ONLINE_ID".split()
)
_SHORTEST, _MOST_STRANGERS = 7, 10
_NAME = re.compile(r"[^\W\d_]+(?:(?:\.? |['\-])[^\W\d_]+)*")


@dataclass
class Person:
    identifiers: list[str]  # given, or confirmed
    linked: list[str] = field(default_factory=list)  # they gave these themselves
    names: list[str] = field(default_factory=list)  # erased only beside an identifier
    to_confirm: dict[str, str] = field(
        default_factory=dict
    )  # value, and why it is in doubt
    own_scopes: list[str] = field(default_factory=list)
    other_scopes: list[str] = field(default_factory=list)  # which mention them

    @property
    def values(self) -> list[str]:
        return [*self.identifiers, *self.linked]


def is_name(identifier: str) -> bool:
    return _NAME.fullmatch(identifier.strip()) is not None


def read_entries(
    gate: Gate, condition: ColumnElement[bool]
) -> list[tuple[str, str, Entry]]:
    """Scope, token and entry."""
    with gate.database.read() as connection:
        rows = connection.execute(
            select(entries).where(condition).order_by(entries.c.id)
        ).all()
        lockers = {
            key: locker
            for ids in in_batches({row.scope_id for row in rows})
            for key, locker in gate.vault.keys_of(ids).items()
        }
    return [
        (
            row.scope_id,
            row.token,
            Entry(*lockers[row.scope_id].unseal(row.token, row.sealed)),
        )
        for row in rows
    ]


def entries_of(gate: Gate, scope_ids: Iterable[str]) -> list[tuple[str, str, Entry]]:
    return [
        each
        for ids in in_batches(scope_ids)
        for each in read_entries(gate, entries.c.scope_id.in_(ids))
    ]


def subject_hashes(gate: Gate, identifiers: Iterable[str]) -> list[bytes]:
    return [
        subject_hash(gate.database, form)
        for identifier in identifiers
        for form in sorted(spellings_of(identifier))
    ]


class Finder:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def find(self, who: str, also: Sequence[str] = ()) -> Person:
        """`also` holds what a person has confirmed. A name counts only if it is confirmed."""
        if any(
            len(normalised(each)) < (2 if is_name(each) else 4) for each in (who, *also)
        ):
            raise InputError(
                "That is too short to tell one person from another. Give an address, "
                "a phone number or another identifier."
            )
        person = Person(
            [
                each.strip()
                for each in dict.fromkeys([*([] if is_name(who) else [who]), *also])
            ]
        )
        with self._gate.database.read():
            self._own_scopes(person)
            self._links(person)
            own = set(person.own_scopes)
            person.other_scopes = sorted(
                {scope for value in person.values for scope in self._holders(value)}
                - own
                | self._shared
            )
            self._doubts(person, who)
        return person

    def _holders(self, value: str) -> set[str]:
        with self._gate.database.read() as connection:
            return set(connection.scalars(self._gate.vault.holding(value)))

    def _about(self, identifiers: Collection[str]) -> set[str]:
        return {
            scope
            for scope, _, _ in read_entries(
                self._gate,
                entries.c.value_hash.in_(subject_hashes(self._gate, identifiers)),
            )
        }

    def _own_scopes(self, person: Person) -> None:
        """A scope with other subjects too is edited, not destroyed."""
        about, forms = (
            self._about(person.identifiers),
            {form for each in person.identifiers for form in spellings_of(each)},
        )
        self._held = entries_of(self._gate, about)
        self._shared = {
            scope
            for scope, _, entry in self._held
            if entry.kind == "subject" and normalised(entry.value) not in forms
        }
        person.own_scopes = sorted(about - self._shared)

    def _kept(self, scope_ids: Iterable[str]) -> set[str]:
        """The owner of a kept scope marks what its subject gave. In any other scope, all of it counts as theirs."""
        with self._gate.database.read() as connection:
            return {
                each
                for ids in in_batches(scope_ids)
                for each in connection.scalars(
                    select(scopes.c.id).where(
                        scopes.c.id.in_(ids), scopes.c.days == KEPT
                    )
                )
            }

    def _links(self, person: Person) -> None:
        kept, own = self._kept(person.own_scopes), set(person.own_scopes)
        held = [(scope, entry) for scope, _, entry in self._held if scope in own]
        given = [
            entry
            for scope, entry in held
            if entry.kind == "own" or (entry.kind == "open" and scope not in kept)
        ]
        spelled = {
            part
            for each in person.identifiers
            for part in re.findall(r"[^\W\d_]{3,}", each.partition("@")[0].lower())
        }
        names = [
            entry.value
            for _, entry in held
            if entry.label == "PERSON"
            and (entry.kind == "own" or spelled & set(entry.value.lower().split()))
        ]
        person.names = list(dict.fromkeys(names))
        seen = {form for each in person.identifiers for form in spellings_of(each)}
        for entry in given:
            if (
                entry.label in IDENTIFYING
                and len(form := normalised(entry.value)) >= _SHORTEST
                and form not in seen
            ):
                seen |= spellings_of(entry.value)
                if doubt := self._doubt_about(entry, own):
                    person.to_confirm[entry.value] = doubt
                else:
                    person.linked.append(entry.value)

    def _doubt_about(self, entry: Entry, own: set[str]) -> str:
        if self._about([entry.value]) - own:
            return "It is the subject of other scopes or cases."
        others = self._holders(entry.value) - own
        if len(others) > _MOST_STRANGERS:
            return "Many other scopes or cases hold it."
        kept, forms, held = (
            self._kept(others),
            spellings_of(entry.value),
            entries_of(self._gate, others),
        )
        with_subject = {scope for scope, _, each in held if each.kind == "subject"}
        claimed = (
            scope
            for scope, _, each in held
            if normalised(each.value) in forms
            and (each.kind == "own" or scope not in kept)
        )
        return (
            "Somebody else gave it as theirs too."
            if with_subject.intersection(claimed)
            else ""
        )

    def _doubts(self, person: Person, who: str) -> None:
        reached, confirmed = (
            {*person.own_scopes, *person.other_scopes},
            {normalised(each) for each in person.identifiers},
        )
        for name in dict.fromkeys([*person.names, *[who] * is_name(who)]):
            if normalised(name) not in confirmed and (
                elsewhere := self._holders(name) - reached
            ):
                person.to_confirm[name] = (
                    f"The name stands in {len(elsewhere)} other scopes or cases, and may be a namesake's."
                )
        # Whose own phone number or name WHO is: erasing that customer's cases needs a person's word.
        held = entries_of(
            self._gate, islice(sorted(self._holders(who) - set(person.own_scopes)), 50)
        )
        claiming = {
            scope
            for scope, _, entry in held
            if entry.kind == "own" and normalised(entry.value) in spellings_of(who)
        }
        for scope, _, entry in held:
            if entry.kind == "subject" and scope in claiming:
                person.to_confirm[entry.value] = (
                    "This customer gave it as their own. Their cases go only if you confirm them."
                )
