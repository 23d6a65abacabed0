"""From an identifier to a person's footprint."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from coatcheck.privacy import sweep
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import (
    Footprint,
    identifier_in,
    is_name,
    is_own_name,
    name_parts,
    refuse_if_too_short,
)
from coatcheck.privacy.places import editable
from coatcheck.privacy.usage import Usage
from coatcheck.text import normalised, spellings_of
from coatcheck.vault import IDENTIFYING_LABELS, Entry, People, Person, Vault

_SHORTEST_LINK = 7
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
NAMESAKE = "The name also stands elsewhere, and may be a namesake's."
CLAIMANT = (
    "This customer gave it as their own. Their cases go only if you confirm them."
)
SAME_PERSON = "This customer has the same name, and may be the same person."
BESIDE = "It stood beside them in a conversation that has no subject."


def find_footprint(
    vault: Vault,
    who: str,
    also: Sequence[str] = (),
    keep: Sequence[str] = (),
    searched: Collection[str] | None = None,
) -> Footprint:
    """`also` has the values that somebody confirmed, and `keep` those they rejected.

    A name counts only if it is in `also`. Every scope is decrypted and searched, unless
    `searched` says which scopes such a search has found.
    """
    return _Finder(vault, identifier_in(who), also, keep).find(searched)


def _forms(values: Iterable[str]) -> set[str]:
    return {form for value in values for form in spellings_of(value)}


def _identifies(entry: Entry) -> bool:
    is_long = len(normalised(entry.value)) >= _SHORTEST_LINK
    return entry.kind == "open" and entry.label in IDENTIFYING_LABELS and is_long


class _Finder:
    def __init__(
        self, vault: Vault, who: str, also: Sequence[str], keep: Sequence[str]
    ) -> None:
        given = [identifier_in(each) for each in also]
        for identifier in [who, *given]:
            refuse_if_too_short(identifier)
        if not is_name(who):
            given.insert(0, who)
        self._vault = vault
        self._people = People(vault)
        self._who = who
        self._found = Footprint(list(dict.fromkeys(given)))
        self._rejected = _forms(keep) - _forms(given)
        self._seen = _forms(given) | self._rejected
        self._own: set[str] = set()
        self._labels: dict[str, str] = {}  # of values in their scopes, by form

    def find(self, searched: Collection[str] | None) -> Footprint:
        found = self._found
        with self._vault.database.read():
            people = self._find_people()
            shared = self._find_own_scopes(people)
            self._find_names(people)
            candidates = self._candidates(people)
        if searched is None:
            matcher = Matcher([*found.values, *candidates])
            searched = {each.scope_id for each in sweep.in_scopes(self._vault, matcher)}
        found.searched = sorted(searched)
        with self._vault.database.read():
            self._link(candidates)
            self._find_other_scopes(shared)
            self._offer_what_stood_beside()
            self._doubt_namesakes()
            self._doubt_claimants()
            self._doubt_likely_same(people)
            self._list_mentioned()
        return found

    def _find_people(self) -> list[Person]:
        """Those who write from an identifier. Their other contacts are linked."""
        found = self._found
        writers = filter(None, map(self._people.with_contact, found.identifiers))
        people = list({person.id: person for person in writers}.values())
        found.person_ids = [person.id for person in people]
        for person in people:
            for contact in person.values("contact"):
                if normalised(contact) in self._rejected:
                    found.disowned.append(contact)
                elif self._is_new(contact):
                    found.linked.append(contact)
        found.contacts = found.values
        return people

    def _find_own_scopes(self, people: Sequence[Person]) -> set[str]:
        """Gives the scopes with other subjects too, which are edited, not destroyed."""
        about = self._vault.scopes_about(self._found.contacts)
        theirs = _forms(self._found.contacts)
        shared = set()
        for scope_id, _, entry in self._vault.entries_of(about):
            if entry.kind == "subject" and normalised(entry.value) not in theirs:
                shared.add(scope_id)
            if entry.label:
                self._labels[normalised(entry.value)] = entry.label
        self._own = (about - shared) | {person.scope_id for person in people}
        self._found.own_scopes = sorted(self._own)
        return shared - self._own

    def _find_names(self, people: Sequence[Person]) -> None:
        """The names that they gave, and those that share a word with an identifier."""
        names = [name for person in people for name in person.values("name")]
        spelled: set[str] = set()
        for identifier in self._found.identifiers:
            spelled |= name_parts(identifier.partition("@")[0])
        kept = self._vault.kept_among(self._own)
        for scope_id, _, entry in self._vault.entries_of(self._own):
            is_spelled = not spelled.isdisjoint(entry.value.lower().split())
            may_be_theirs = entry.label == "PERSON" and is_spelled
            # In a case, a relative with the same family name is not them.
            if is_own_name(entry) or (
                may_be_theirs and not (names and scope_id in kept)
            ):
                names.append(entry.value)
        names = [name for name in names if normalised(name) not in self._rejected]
        self._found.names = list(dict.fromkeys(names))

    def _candidates(self, people: Sequence[Person]) -> list[str]:
        """What they gave as theirs, and nobody else is on record for.

        In a scope that a program made for them, every identifying value counts.
        """
        given = [value for person in people for value in person.values("given")]
        made_by_programs = self._own - self._vault.kept_among(self._own)
        for _, _, entry in self._vault.entries_of(sorted(made_by_programs)):
            if _identifies(entry):
                given.append(entry.value)
        candidates = []
        for value in given:
            if len(normalised(value)) < _SHORTEST_LINK or not self._is_new(value):
                continue
            if doubt := self._doubt_on_record(value):
                self._doubt(value, doubt)
            else:
                candidates.append(value)
        return candidates

    def _doubt_on_record(self, value: str) -> str | None:
        if self._vault.scopes_about([value]) - self._own:
            return ANOTHERS_CONTACT
        if self._people.holders(value).keys() - self._found.person_ids:
            return GIVEN_BY_ANOTHER
        elsewhere = self._vault.scopes_holding(value) - self._own
        if len(elsewhere) > _MOST_STRANGERS:
            with_them = self._people.scopes_with(self._found.person_ids)
            if len(elsewhere - with_them) > _MOST_STRANGERS:
                return WIDESPREAD
        return None

    def _link(self, candidates: Sequence[str]) -> None:
        scope_ids = editable(self._vault, self._holding(candidates))
        used = Usage(self._vault, self._found, scope_ids).used_among(candidates)
        for value in candidates:
            if value in used:
                self._doubt(value, USED_BY_ANOTHER)
            else:
                self._found.linked.append(value)

    def _find_other_scopes(self, shared: set[str]) -> None:
        """A stored response that holds them, and has no subject, becomes their own."""
        found = self._found
        candidates = editable(self._vault, self._holding(found.values)) - self._own
        traces = sweep.in_scopes(self._vault, Matcher(found.values), sorted(candidates))
        mentioning = shared | {trace.scope_id for trace in traces}
        responses = self._vault.with_stored_responses(mentioning)
        for scope_id, _, entry in self._vault.entries_of(responses):
            if entry.kind == "subject":
                responses.discard(scope_id)
        self._own |= responses
        found.own_scopes = sorted(self._own)
        found.other_scopes = sorted(mentioning - responses)

    def _holding(self, values: Iterable[str]) -> set[str]:
        """The scopes that may hold one of the values, detected or not."""
        scope_ids = set(self._found.searched)
        for value in values:
            scope_ids |= self._vault.scopes_holding(value)
        return scope_ids

    def _offer_what_stood_beside(self) -> None:
        """In a scope without a subject, nothing says which other values are theirs."""
        reached = {*self._own, *self._found.other_scopes}
        made_by_programs = reached - self._vault.kept_among(reached)
        held = self._vault.entries_of(sorted(made_by_programs))
        held.sort(key=lambda stored: stored.scope_id)
        self._seen |= _forms(self._found.names)
        offered = 0
        for _, stored in groupby(held, lambda stored: stored.scope_id):
            for entry in self._beside_them([each.entry for each in stored]):
                if offered < _MOST_OFFERED and self._is_new(entry.value):
                    offered += 1
                    self._labels[normalised(entry.value)] = entry.label
                    stays = bool(self._vault.scopes_holding(entry.value) - self._own)
                    self._doubt(entry.value, BESIDE, stays=stays)

    def _beside_them(self, entries: Sequence[Entry]) -> list[Entry]:
        if any(entry.kind == "subject" for entry in entries):
            return []
        them = Matcher(self._found.values)
        beside: list[Entry] = []
        for place, entry in enumerate(entries):
            if them.is_in(entry.value):
                beside += entries[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
        return [entry for entry in beside if entry.kind == "open"]

    def _doubt_namesakes(self) -> None:
        """Asks about each name that also stands where no identifier of theirs does."""
        found = self._found
        reached = {*self._own, *found.other_scopes}
        reached |= self._people.scopes_with(found.person_ids)
        names = list(found.names)
        if is_name(self._who):
            names.append(self._who)
        decided = _forms(found.identifiers) | self._rejected
        for name in dict.fromkeys(names):
            if normalised(name) in decided:
                continue
            if self._vault.scopes_holding(name) - reached:
                self._labels[normalised(name)] = "PERSON"
                self._doubt(name, NAMESAKE)

    def _doubt_claimants(self) -> None:
        """Asks about each other customer who gave one of these as their own."""
        ids: set[int] = set()
        for value in [self._who, *filter(_is_no_name, self._found.contacts)]:
            ids.update(self._people.holders(value))
        others = sorted(ids - set(self._found.person_ids))[:_MOST_OFFERED]
        for person in self._people.with_ids(others):
            contact = person.values("contact")[0]
            if self._is_new(contact):
                self._doubt(contact, CLAIMANT)

    def _doubt_likely_same(self, people: Sequence[Person]) -> None:
        """Asks about a namesake who shares a value too, or whose address is unknown."""
        ids = {
            each for name in self._found.names for each in self._people.holders(name)
        }
        others = sorted(ids - set(self._found.person_ids))[:_MOST_OFFERED]
        for other in self._people.with_ids(others):
            contact = other.values("contact")[0]
            given = other.values("given")
            shares = any(each.identity(value) for each in people for value in given)
            if (shares or other.has_no_address) and self._is_new(contact):
                self._doubt(contact, SAME_PERSON)

    def _list_mentioned(self) -> None:
        """Values in their cases that a few others hold, and that are nobody's."""
        mentioned = self._found.mentioned
        cases = self._vault.kept_among(self._own)
        for _, _, entry in self._vault.entries_of(sorted(cases)):
            if len(mentioned) == _MOST_OFFERED:
                break
            if not _identifies(entry) or entry.label == "EMAIL":
                continue
            if self._is_new(entry.value) and not self._people.holders(entry.value):
                elsewhere = self._vault.scopes_holding(entry.value) - self._own
                if 0 < len(elsewhere) <= _MOST_STRANGERS:
                    mentioned.append(entry.value)

    def _is_new(self, value: str) -> bool:
        """True the first time, for a value that nobody has confirmed or rejected."""
        is_new = normalised(value) not in self._seen
        self._seen |= spellings_of(value)
        return is_new

    def _doubt(self, value: str, reason: str, *, stays: bool = True) -> None:
        self._found.to_confirm[value] = reason
        if stays:
            label = "EMAIL" if "@" in value else self._labels.get(normalised(value), "")
            self._found.staying.append(_KINDS.get(label, "other values"))


def _is_no_name(value: str) -> bool:
    return not is_name(value)
