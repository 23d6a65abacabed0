"""From one identifier to a person: their scopes, their other values, and the doubts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from coatcheck.errors import InputError
from coatcheck.text import normalised, spellings_of
from coatcheck.vault import Entry, StoredEntry, Vault

_IDENTIFYING = frozenset(
    "EMAIL PHONE ADDRESS CARD BANK NATIONAL_ID VEHICLE USERNAME ONLINE_ID".split()
)
_SHORTEST_NAME = 2
_SHORTEST_IDENTIFIER = 4
_SHORTEST_LINK = 7
_MOST_STRANGERS = 10  # a value in more scopes than this is nobody's own
_MOST_CLAIMANTS = 50
_NAME = re.compile(r"[^\W\d_]++(?:(?:\.? |['\-])[^\W\d_]++)*+")
_NAME_PART = re.compile(r"[^\W\d_]{3,}")


@dataclass
class Person:
    identifiers: list[str]  # given, or confirmed
    linked: list[str] = field(default_factory=list)  # they gave these themselves
    names: list[str] = field(default_factory=list)  # erased only beside an identifier
    to_confirm: dict[str, str] = field(default_factory=dict)  # each value's doubt
    own_scopes: list[str] = field(default_factory=list)
    other_scopes: list[str] = field(default_factory=list)  # which mention them

    @property
    def values(self) -> list[str]:
        return [*self.identifiers, *self.linked]


def is_name(identifier: str) -> bool:
    """Whether it is only words, which more than one person may be called."""
    return _NAME.fullmatch(identifier.strip()) is not None


def name_parts(text: str) -> set[str]:
    """The runs of three or more letters, in lower case."""
    return set(_NAME_PART.findall(text.lower()))


def is_own_name(entry: Entry) -> bool:
    """Whether the subject of the entry's scope gave it as their name."""
    return entry.kind == "own" and entry.label == "PERSON"


def value_fingerprints(vault: Vault, person: Person) -> set[bytes]:
    """The keyed hash of every form of each of their values."""
    hashes: set[bytes] = set()
    for value in person.values:
        hashes.update(vault.fingerprints(value))
    return hashes


def find_person(vault: Vault, who: str, also: Sequence[str] = ()) -> Person:
    """`also` holds what somebody has confirmed. A name counts only if it is there."""
    person = Person(_identifiers(who, also))
    with vault.database.read():
        about = vault.scopes_about(person.identifiers)
        held = vault.entries_of(about)
        # A scope with other subjects too is edited, not destroyed.
        shared = _with_other_subjects(held, person.identifiers)
        own = about - shared
        person.own_scopes = sorted(own)

        own_entries = [stored for stored in held if stored.scope_id in own]
        person.names = _names(own_entries, person.identifiers)
        _link_values(vault, person, own_entries)

        mentioning: set[str] = set()
        for value in person.values:
            mentioning |= vault.scopes_holding(value)
        person.other_scopes = sorted((mentioning - own) | shared)

        _doubt_namesakes(vault, person, who)
        _doubt_claimants(vault, person, who)
    return person


def _identifiers(who: str, also: Sequence[str]) -> list[str]:
    if any(map(_is_too_short, [who, *also])):
        raise InputError(
            "That is too short to tell one person from another. Give an address, "
            "a phone number or another identifier."
        )
    given = list(also)
    if not is_name(who):
        given.insert(0, who)
    return [each.strip() for each in dict.fromkeys(given)]


def _is_too_short(identifier: str) -> bool:
    shortest = _SHORTEST_NAME if is_name(identifier) else _SHORTEST_IDENTIFIER
    return len(normalised(identifier)) < shortest


def _all_spellings(identifiers: Iterable[str]) -> set[str]:
    return {form for each in identifiers for form in spellings_of(each)}


def _with_other_subjects(
    held: Iterable[StoredEntry], identifiers: Iterable[str]
) -> set[str]:
    theirs = _all_spellings(identifiers)
    return {
        scope_id
        for scope_id, _, entry in held
        if entry.kind == "subject" and normalised(entry.value) not in theirs
    }


def _names(own_entries: Iterable[StoredEntry], identifiers: Iterable[str]) -> list[str]:
    """The names that they gave, and those that share a word with an identifier."""
    spelled: set[str] = set()
    for identifier in identifiers:
        spelled |= name_parts(identifier.partition("@")[0])
    names = []
    for _, _, entry in own_entries:
        is_spelled = not spelled.isdisjoint(entry.value.lower().split())
        if is_own_name(entry) or (entry.label == "PERSON" and is_spelled):
            names.append(entry.value)
    return list(dict.fromkeys(names))


def _link_values(
    vault: Vault, person: Person, own_entries: Iterable[StoredEntry]
) -> None:
    """Adds each identifying value that they gave to `linked`, or to `to_confirm`.

    The owner of a kept scope marks what its subject gave. In any other scope, every
    value counts as theirs.
    """
    own = set(person.own_scopes)
    kept = vault.kept_among(own)
    seen = _all_spellings(person.identifiers)
    for scope_id, _, entry in own_entries:
        is_unmarked = entry.kind == "open" and scope_id not in kept
        is_given = entry.kind == "own" or is_unmarked
        if not is_given or not _identifies(entry) or normalised(entry.value) in seen:
            continue
        seen |= spellings_of(entry.value)
        doubt = _doubt_about(vault, entry.value, own)
        if doubt:
            person.to_confirm[entry.value] = doubt
        else:
            person.linked.append(entry.value)


def _identifies(entry: Entry) -> bool:
    is_long = len(normalised(entry.value)) >= _SHORTEST_LINK
    return entry.label in _IDENTIFYING and is_long


def _doubt_about(vault: Vault, value: str, own: set[str]) -> str | None:
    """Why a value from the scopes `own` may be somebody else's."""
    if vault.scopes_about([value]) - own:
        return "It is the subject of other scopes or cases."
    others = vault.scopes_holding(value) - own
    if len(others) > _MOST_STRANGERS:
        return "Many other scopes or cases hold it."
    if _is_claimed_in(vault, value, others):
        return "Somebody else gave it as theirs too."
    return None


def _is_claimed_in(vault: Vault, value: str, scope_ids: set[str]) -> bool:
    """Whether the value counts as the subject's own in one of these scopes."""
    kept = vault.kept_among(scope_ids)
    forms = spellings_of(value)
    with_subject = set()
    claiming = set()
    for scope_id, _, entry in vault.entries_of(scope_ids):
        if entry.kind == "subject":
            with_subject.add(scope_id)
        is_given = entry.kind == "own" or scope_id not in kept
        if is_given and normalised(entry.value) in forms:
            claiming.add(scope_id)
    return bool(with_subject & claiming)


def _doubt_namesakes(vault: Vault, person: Person, who: str) -> None:
    """Asks about each name that also stands where none of their identifiers does."""
    reached = {*person.own_scopes, *person.other_scopes}
    confirmed = {normalised(each) for each in person.identifiers}
    names = list(person.names)
    if is_name(who):
        names.append(who)
    for name in dict.fromkeys(names):
        if normalised(name) in confirmed:
            continue
        elsewhere = vault.scopes_holding(name) - reached
        if elsewhere:
            person.to_confirm[name] = (
                f"The name stands in {len(elsewhere)} other scopes or cases, "
                "and may be a namesake's."
            )


def _doubt_claimants(vault: Vault, person: Person, who: str) -> None:
    """Asks about each customer who gave `who` as their own phone number or name."""
    holders = sorted(vault.scopes_holding(who) - set(person.own_scopes))
    held = vault.entries_of(holders[:_MOST_CLAIMANTS])
    forms = spellings_of(who)
    claiming = {
        scope_id
        for scope_id, _, entry in held
        if entry.kind == "own" and normalised(entry.value) in forms
    }
    for scope_id, _, entry in held:
        if entry.kind == "subject" and scope_id in claiming:
            person.to_confirm[entry.value] = (
                "This customer gave it as their own. "
                "Their cases go only if you confirm them."
            )
