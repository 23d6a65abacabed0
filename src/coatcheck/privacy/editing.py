"""Takes a person out of a scope that is somebody else's."""

import re
from collections import Counter
from collections.abc import Sequence

from coatcheck.gate import tokens
from coatcheck.gate.tokens import ERASED
from coatcheck.privacy.matching import Matcher, each_string
from coatcheck.privacy.person import Person, is_name, is_own_name, name_parts
from coatcheck.text import normalised
from coatcheck.vault import Entry, StoredEntry, StoredRecord, Vault

_PARTICLES = frozenset("van der den het ter ten von del".split())
_KOREAN_NAME = re.compile("[가-힣]{3,4}")


def edit_scope(vault: Vault, scope_id: str, person: Person) -> Counter[str]:
    """Removes the person, and seals the rest under a new key. Counts changed rows."""
    with vault.database.write():
        redaction = _Redaction(vault.entries_of([scope_id]), person)
        changed = vault.rewrite_scope(scope_id, redaction.keeps, redaction.edited)
        # The scope may have guarded only one file, which is now deleted.
        vault.destroy_if_orphaned(scope_id)
    return changed


class _Redaction:
    """What goes from one scope: the person's values, and the tokens for them."""

    def __init__(self, held: Sequence[StoredEntry], person: Person) -> None:
        self._matcher = _matcher_for([stored.entry for stored in held], person)
        self._tokens = {
            token
            for _, token, entry in held
            if token and self._matcher.is_in(entry.value)
        }

    def keeps(self, _token: str, entry: Entry) -> bool:
        if self._matcher.is_in(entry.value):
            return False
        return self._tokens.isdisjoint(tokens.find(entry.value))

    def edited(self, record: StoredRecord) -> StoredRecord | None:
        """A file that holds the person cannot be edited, so its record goes."""
        if record.content is not None and self._matcher.is_in_bytes(record.content):
            return None
        return record._replace(fields=each_string(record.fields, self._edited_text))

    def _edited_text(self, text: str) -> str:
        return self._matcher.replaced(tokens.replace(text, self._edited_token), ERASED)

    def _edited_token(self, token: str) -> str:
        return ERASED if token in self._tokens else token


def _matcher_for(held: Sequence[Entry], person: Person) -> Matcher:
    """Matches their values and names, but no name that is another's in this scope."""
    namesakes = {normalised(entry.value) for entry in held if is_own_name(entry)}
    names = [*person.names, *filter(is_name, person.values)]
    names = [name for name in names if normalised(name) not in namesakes]
    values = [value for value in person.values if not is_name(value)]
    return Matcher([*values, *names, *_parts_standing_alone(held, names)])


def _parts_standing_alone(held: Sequence[Entry], names: Sequence[str]) -> set[str]:
    """The parts of `names` that were hidden by themselves, and are nobody else's."""
    people = [entry for entry in held if entry.label == "PERSON"]
    whole_names = Matcher(names)
    taken: set[str] = set()
    for entry in people:
        is_somebody = entry.kind == "own" or len(_parts(entry.value)) > 1
        if is_somebody and not whole_names.is_in(entry.value):
            taken |= _parts(entry.value)
    theirs = {part for name in names for part in _parts(name)}
    hidden = {entry.value.lower() for entry in people}
    return (theirs & hidden) - taken


def _parts(name: str) -> set[str]:
    if _KOREAN_NAME.fullmatch(name):
        return {name[-2:]}  # the given name
    return name_parts(name) - _PARTICLES
