"""From an identifier to a person's footprint."""

from collections.abc import Collection, Iterable, Sequence

from coatcheck.privacy import sweep
from coatcheck.privacy.doubts import USED_BY_ANOTHER, Doubts
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.names import telling_parts
from coatcheck.privacy.person import (
    Footprint,
    forms_of,
    identifier_in,
    identifies,
    is_long_enough_to_link,
    is_name,
    is_own_name,
    is_too_short,
    refuse_if_too_short,
)
from coatcheck.privacy.places import editable
from coatcheck.privacy.usage import Usage
from coatcheck.text import normalised
from coatcheck.vault import Entry, People, Person, Vault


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
        self._rejected = forms_of(keep) - forms_of(given)
        self._doubts = Doubts(vault, self._found, self._rejected)
        self._own: set[str] = set()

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
            self._doubts.add_the_rest(self._who, people)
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
                elif self._doubts.is_new(contact):
                    found.linked.append(contact)
        found.contacts = found.values
        return people

    def _find_own_scopes(self, people: Sequence[Person]) -> set[str]:
        """Gives the scopes with other subjects too, which are edited, not destroyed."""
        about = self._vault.scopes_about(self._found.contacts)
        theirs = forms_of(self._found.contacts)
        shared = set()
        for scope_id, _, entry in self._vault.entries_of(about):
            if entry.kind == "subject" and normalised(entry.value) not in theirs:
                shared.add(scope_id)
        self._own = (about - shared) | {person.scope_id for person in people}
        self._found.own_scopes = sorted(self._own)
        return shared - self._own

    def _find_names(self, people: Sequence[Person]) -> None:
        """The names that they gave, and those that an identifier of theirs spells."""
        held = self._vault.entries_of(self._own)
        names = [name for person in people for name in person.values("name")]
        names += [entry.value for _, _, entry in held if is_own_name(entry)]
        if names:  # in a case, any other name is somebody else's
            cases = self._vault.kept_among(self._own)
            held = [stored for stored in held if stored.scope_id not in cases]
        names += self._spelled_among([stored.entry for stored in held])
        listed = set(self._rejected)
        for name in names:
            if normalised(name) not in listed:
                listed.add(normalised(name))
                self._found.names.append(name)

    def _spelled_among(self, entries: Sequence[Entry]) -> list[str]:
        """The names with the most words of an identifier: a relative has fewer."""
        spelled: set[str] = set()
        for identifier in self._found.identifiers:
            spelled |= telling_parts(identifier.partition("@")[0])
        counts = {}
        for entry in entries:
            if entry.label == "PERSON" and not entry.is_part:
                counts[entry.value] = len(telling_parts(entry.value) & spelled)
        most = max([1, *counts.values()])
        return [name for name, count in counts.items() if count == most]

    def _candidates(self, people: Sequence[Person]) -> list[str]:
        """What they gave as theirs, and nobody else is on record for.

        In a scope that a program made for them, every identifying value counts.
        """
        given = [value for person in people for value in person.values("given")]
        made_by_programs = self._own - self._vault.kept_among(self._own)
        for _, _, entry in self._vault.entries_of(sorted(made_by_programs)):
            if identifies(entry):
                given.append(entry.value)
        candidates = []
        for value in given:
            if is_too_short(value) or not self._doubts.is_new(value):
                continue
            if doubt := self._doubts.on_record(value):
                self._doubts.add(value, doubt)
            elif is_long_enough_to_link(value):
                candidates.append(value)
        return candidates

    def _link(self, candidates: Sequence[str]) -> None:
        scope_ids = editable(self._vault, self._holding(candidates))
        used = Usage(self._vault, self._found, scope_ids).used_among(candidates)
        for value in candidates:
            if value in used:
                self._doubts.add(value, USED_BY_ANOTHER)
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
