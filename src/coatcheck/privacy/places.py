"""Where in the stores a value stands."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import Table, select

from coatcheck.privacy import sweep
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import Footprint
from coatcheck.privacy.tally import Tally
from coatcheck.store import in_batches, stores
from coatcheck.vault import People, Vault

_CASES = "desk_cases"
_SAVED_REPLIES = "desk_saved_replies"
_MOST_CASES = 20
_MORE_CASES = "more cases"
_CONVERSATIONS = "conversations through the gate"
_PASSAGES = "knowledge passages"
_WITH_OWN_SCOPE = {
    "desk_articles": "articles",
    "desk_quarantine": "mails in quarantine",
    _SAVED_REPLIES: "saved replies",
}


@dataclass
class Places:
    cases: list[int]  # their numbers
    counts: dict[str, int]  # of all else, in plain words

    def __str__(self) -> str:
        cases = [f"case {number}" for number in self.cases]
        counts = [f"{words} ({count})" for words, count in self.counts.items()]
        return ", ".join([*cases, *counts])


def editable(vault: Vault, scope_ids: Iterable[str]) -> set[str]:
    """The scopes, less the staff's and those that seal a person's identities."""
    left = set(scope_ids)
    with vault.database.read() as connection:
        for store in stores():
            if store.is_staffs:
                left -= set(connection.scalars(select(store.table.c.scope_id)))
    return left - {person.scope_id for person in People(vault).sealed_in(left)}


def count_conversations(vault: Vault, scope_ids: Collection[str]) -> int:
    """How many of the scopes a program made, and not the desk."""
    return len(vault.keys_of(scope_ids).keys() - vault.kept_among(scope_ids))


def passages_with(vault: Vault, values: Iterable[str]) -> set[int]:
    """The ids of the knowledge index's passages that mention one of the values."""
    hashes = [each for value in values for each in vault.fingerprints(value)]
    passages: set[int] = set()
    with vault.database.read() as connection:
        for store in stores():
            columns = store.table.c
            if "chunk_id" in columns and "value_hash" in columns:
                query = select(columns.chunk_id).where(columns.value_hash.in_(hashes))
                passages.update(connection.scalars(query))
    return passages


def _places_in(vault: Vault, scope_ids: Collection[str]) -> Places:
    case_ids = _row_ids(vault, _CASES, scope_ids)
    counts = Counter({_MORE_CASES: len(case_ids) - _MOST_CASES})
    for table_name, word in _WITH_OWN_SCOPE.items():
        counts[word] = len(_row_ids(vault, table_name, scope_ids))
    counts[_CONVERSATIONS] = count_conversations(vault, scope_ids)
    return Places(case_ids[:_MOST_CASES], dict(+counts))


def places_of(vault: Vault, footprint: Footprint, value: str) -> Places:
    """Where a value stands, or whose contact it is, outside the person's own scopes."""
    people = People(vault)
    scope_ids = vault.scopes_holding(value) | vault.scopes_about([value])
    if writer := people.with_contact(value):
        scope_ids |= people.scopes_with([writer.id])
    # The detector never reads a saved reply, so its values have no keyed hashes.
    unread = sorted({*footprint.searched, *_saved_replies(vault)} - scope_ids)
    traces = sweep.in_scopes(vault, Matcher([value]), unread)
    scope_ids.update(trace.scope_id for trace in traces)
    if value in footprint.names:  # beside an identifier, it goes without a decision
        scope_ids -= set(footprint.other_scopes)
    places = _places_in(vault, scope_ids.difference(footprint.own_scopes))
    if passages := passages_with(vault, [value]):
        places.counts[_PASSAGES] = len(passages)
    return places


def cases_changed(vault: Vault, footprint: Footprint, tally: Tally) -> list[int]:
    """The other people's cases that an erasure changed, once it is rolled back."""
    scope_ids = People(vault).scopes_with(footprint.person_ids)
    with vault.database.read() as connection:
        for name, row_id in tally.edited | tally.deleted:
            table = _table(name)
            query = select(table.c.scope_id).where(table.c.id == row_id)
            scope_ids.update(connection.scalars(query))
    return _row_ids(vault, _CASES, scope_ids.difference(footprint.own_scopes))


def _table(name: str) -> Table:
    return next(store.table for store in stores() if store.table.name == name)


def _saved_replies(vault: Vault) -> list[str]:
    """The ids of their scopes."""
    with vault.database.read() as connection:
        return list(connection.scalars(select(_table(_SAVED_REPLIES).c.scope_id)))


def _row_ids(vault: Vault, table_name: str, scope_ids: Collection[str]) -> list[int]:
    """The ids of a table's rows in these scopes, in order."""
    columns = _table(table_name).c
    row_ids: list[int] = []
    with vault.database.read() as connection:
        for ids in in_batches(scope_ids):
            query = select(columns.id).where(columns.scope_id.in_(ids))
            row_ids += connection.scalars(query)
    return sorted(row_ids)
