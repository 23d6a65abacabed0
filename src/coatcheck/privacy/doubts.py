"""The values that may be a person's, and that somebody must confirm."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.names import is_part_of_any
from coatcheck.privacy.person import (
    Footprint,
    forms_of,
    identifies,
    is_long_enough_to_link,
    is_name,
)
from coatcheck.text import normalised, spellings_of
from coatcheck.vault import Entry, People, Person, Vault

_MOST_STRANGERS = 10  # a value in more scopes than this is nobody's own
_MOST_OFFERED = 50
_NEIGHBOURS = 10  # values on either side that stand beside one

_KINDS = {
    "PERSON": "names",
    "EMAIL": "e-mail addresses",
    "PHONE": "phone numbers",
    "ADDRESS": "street addresses",
    "BANK": "bank accounts",
    "CARD": "card numbers",
}

ANOTHERS_CONTACT = "It is the subject of other scopes or cases."
GIVEN_BY_ANOTHER = "Somebody else gave it as theirs too."
WIDESPREAD = "Many other scopes or cases hold it."
USED_BY_ANOTHER = "Staff or somebody else used it too."
NAMESAKE = (
    "The name also stands elsewhere, and may be a namesake's. Until you decide, it is "
    "erased only beside their other values."
)
CLAIMANT = (
    "This customer gave it as their own. Their cases go only if you confirm them."
)
SAME_PERSON = "This customer has the same name, and may be the same person."
BESIDE = "It stood beside them in a conversation that has no subject."


class Doubts:
    """Fills in a footprint's doubts, and sees that no value is listed twice."""

    def __init__(self, vault: Vault, found: Footprint, rejected: set[str]) -> None:
        self._vault = vault
        self._people = People(vault)
        self._found = found
        self._decided = forms_of(found.identifiers) | rejected
        self._listed = set(self._decided)

    def is_new(self, value: str) -> bool:
        """True the first time, for a value that nobody has confirmed or rejected."""
        is_new = normalised(value) not in self._listed
        self._listed |= spellings_of(value)
        return is_new

    def add(self, value: str, reason: str, *, stays: bool = True) -> None:
        """`stays` says whether an erasure without a decision would leave the value."""
        self._found.to_confirm[value] = reason
        if stays:
            self._found.staying.append(self._kind_of(value, reason))

    def on_record(self, value: str) -> str | None:
        """The reason to doubt a value that they gave, if its keyed hash shows one."""
        found = self._found
        if self._vault.scopes_about([value]).difference(found.own_scopes):
            return ANOTHERS_CONTACT
        if self._people.holders(value).keys() - found.person_ids:
            return GIVEN_BY_ANOTHER
        elsewhere = self._elsewhere(value)
        if elsewhere:
            elsewhere -= self._people.scopes_with(found.person_ids)
        if len(elsewhere) > _MOST_STRANGERS:
            return WIDESPREAD
        if elsewhere and not is_long_enough_to_link(value):
            return USED_BY_ANOTHER  # perhaps by chance, as with a short customer number
        return None

    def add_the_rest(self, who: str, people: Sequence[Person]) -> None:
        """Call this once the footprint has all of its values and scopes."""
        self._listed |= forms_of(self._found.names)
        self._add_what_stood_beside()
        self._add_namesakes(who)
        self._add_claimants(who)
        self._add_likely_same(people)
        self._list_mentioned()

    def _add_what_stood_beside(self) -> None:
        """In a scope without a subject, nothing says which other values are theirs."""
        reached = {*self._found.own_scopes, *self._found.other_scopes}
        made_by_programs = reached - self._vault.kept_among(reached)
        held = self._vault.entries_of(sorted(made_by_programs))
        held.sort(key=lambda stored: stored.scope_id)
        confirmed_names = list(filter(is_name, self._found.identifiers))
        offered = 0
        for _, stored in groupby(held, lambda stored: stored.scope_id):
            wholes = [each.entry for each in stored if not each.entry.is_part]
            for entry in self._beside_them(wholes):
                if is_part_of_any(entry.value, confirmed_names):
                    continue
                if offered < _MOST_OFFERED and self.is_new(entry.value):
                    offered += 1
                    stays = bool(self._elsewhere(entry.value))
                    self.add(entry.value, BESIDE, stays=stays)

    def _beside_them(self, entries: Sequence[Entry]) -> list[Entry]:
        if any(entry.kind == "subject" for entry in entries):
            return []
        them = Matcher(self._found.values)
        beside: list[Entry] = []
        for place, entry in enumerate(entries):
            if them.is_in(entry.value):
                beside += entries[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
        others = [entry for entry in beside if not them.is_in(entry.value)]
        return [entry for entry in others if entry.kind == "open"]

    def _add_namesakes(self, who: str) -> None:
        """Asks about each name that also stands where no identifier of theirs does."""
        found = self._found
        reached = {*found.own_scopes, *found.other_scopes}
        reached |= self._people.scopes_with(found.person_ids)
        names = list(found.names)
        if is_name(who) and normalised(who) not in forms_of(names):
            names.append(who)
        for name in names:
            if normalised(name) in self._decided:
                continue
            held = self._vault.entries_with(self._vault.fingerprints(name))
            if {each.scope_id for each in held if not each.entry.is_part} - reached:
                self.add(name, NAMESAKE)

    def _add_claimants(self, who: str) -> None:
        """Asks about each customer who gave such a value, or whose contact has it."""
        found = self._found
        contacts = [value for value in found.contacts if not is_name(value)]
        ids: set[int] = set()
        for value in [who, *contacts]:
            ids.update(self._people.holders(value))
        them = Matcher(value for value in found.values if not is_name(value))
        for other in self._people.sealed_in(found.searched):
            if any(map(them.is_in, other.values("contact"))):
                ids.add(other.id)
        for other in self._others_among(ids):
            self._add_person(other, CLAIMANT)

    def _add_likely_same(self, people: Sequence[Person]) -> None:
        """Asks about a namesake who shares a value too, or whose address is unknown."""
        local_parts = [each.partition("@")[0] for each in self._found.contacts]
        ids: set[int] = set()
        for name in [*self._found.names, *local_parts]:
            ids.update(self._people.holders(name))
        for other in self._others_among(ids):
            given = other.values("given")
            shares = any(each.identity(value) for each in people for value in given)
            if shares or other.has_no_address:
                self._add_person(other, SAME_PERSON)

    def _others_among(self, person_ids: Iterable[int]) -> list[Person]:
        others = sorted(set(person_ids).difference(self._found.person_ids))
        return self._people.with_ids(others[:_MOST_OFFERED])

    def _add_person(self, other: Person, reason: str) -> None:
        contact = other.values("contact")[0]
        if self.is_new(contact):
            self.add(contact, reason)

    def _list_mentioned(self) -> None:
        """Values in their cases that a few others hold, and that are nobody's."""
        mentioned = self._found.mentioned
        cases = self._vault.kept_among(self._found.own_scopes)
        for _, _, entry in self._vault.entries_of(sorted(cases)):
            if len(mentioned) == _MOST_OFFERED:
                break
            if not identifies(entry) or entry.label == "EMAIL":
                continue
            if not self.is_new(entry.value) or self._people.holders(entry.value):
                continue
            if 0 < len(self._elsewhere(entry.value)) <= _MOST_STRANGERS:
                mentioned.append(entry.value)

    def _elsewhere(self, value: str) -> set[str]:
        """The scopes that hold the value, and are not their own."""
        return self._vault.scopes_holding(value).difference(self._found.own_scopes)

    def _kind_of(self, value: str, reason: str) -> str:
        label = self._vault.label_of(value)
        if reason == NAMESAKE:
            label = "PERSON"
        elif "@" in value:
            label = "EMAIL"
        return _KINDS.get(label, "other values")
