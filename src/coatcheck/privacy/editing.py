"""Takes a person out of a scope that is somebody else's."""

import re
from collections.abc import Sequence

from coatcheck.detect import is_ordinary_word
from coatcheck.gate import tokens
from coatcheck.gate.tokens import ERASED
from coatcheck.privacy.matching import Matcher, each_string
from coatcheck.privacy.person import Footprint, is_name, is_own_name, name_parts
from coatcheck.privacy.tally import Tally
from coatcheck.text import normalised
from coatcheck.vault import ENTRIES, Entry, StoredEntry, StoredRecord, Vault

_PARTICLES = frozenset("van der den het ter ten von del".split())
_KOREAN_NAME = re.compile("[가-힣]{3,4}")


def edit_scope(vault: Vault, scope_id: str, footprint: Footprint, tally: Tally) -> None:
    """Removes the person, and seals the rest under a new key."""
    with vault.database.write():
        redaction = _Redaction(vault.entries_of([scope_id]), footprint)

        def edit(record: StoredRecord) -> StoredRecord | None:
            edited = redaction.edited(record)
            row = record.table, record.columns["id"]
            if edited is None:
                tally.deleted.add(row)
            elif edited != record:
                tally.edited.add(row)
            return edited

        changed = vault.rewrite_scope(scope_id, redaction.keeps, edit)
        tally.values[ENTRIES] += changed[ENTRIES]
        # The scope may have guarded only one file, which is now deleted.
        vault.destroy_if_orphaned(scope_id)


class _Redaction:
    """What goes from one scope: the person's values, and the tokens for them."""

    def __init__(self, held: Sequence[StoredEntry], footprint: Footprint) -> None:
        self._matcher = _matcher_for([stored.entry for stored in held], footprint)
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
        """None for a file that holds the person, and cannot be edited."""
        content = record.content
        if content is not None and self._matcher.is_in_bytes(content):
            if not _is_editable(record, content):
                return None
            text = content.decode(errors="surrogateescape")
            content = self._edited_text(text).encode(errors="surrogateescape")
            if self._matcher.is_in_bytes(content):
                return None
        fields = each_string(record.fields, self._edited_text)
        return record._replace(fields=fields, content=content)

    def _edited_text(self, text: str) -> str:
        return self._matcher.replaced(tokens.replace(text, self._edited_token), ERASED)

    def _edited_token(self, token: str) -> str:
        return ERASED if token in self._tokens else token


def _is_editable(record: StoredRecord, content: bytes) -> bool:
    """Plain text is. So is an unreadable mail, if it is known to be somebody else's."""
    if "person_id" in record.columns:
        return record.columns["person_id"] is not None
    # An attached mail may be the person's own, and a PDF counts its bytes.
    is_mail = record.fields.get("media_type", "").startswith("message/")
    is_mail |= record.fields.get("filename", "").lower().endswith(".eml")
    if is_mail or content.startswith(b"%PDF") or b"\0" in content:
        return False
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _matcher_for(held: Sequence[Entry], footprint: Footprint) -> Matcher:
    """Matches their values and names, but no name that is another's in this scope."""
    namesakes = {normalised(entry.value) for entry in held if is_own_name(entry)}
    names = [*footprint.names, *filter(is_name, footprint.values)]
    names = [name for name in names if normalised(name) not in namesakes]
    values = [value for value in footprint.values if not is_name(value)]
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
    # "Rose" and "May" are also a flower and a month.
    words = {part for part in theirs if part.isascii() and is_ordinary_word(part)}
    return (theirs & hidden) - taken - words


def _parts(name: str) -> set[str]:
    if _KOREAN_NAME.fullmatch(name):
        return {name[-2:]}  # the given name
    return name_parts(name) - _PARTICLES
