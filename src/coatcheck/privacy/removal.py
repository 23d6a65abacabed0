"""Removes a person from the stores."""

from collections.abc import Collection

from sqlalchemy import Connection

from coatcheck.gate import Gate
from coatcheck.privacy import sweep
from coatcheck.privacy.editing import edit_scope
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import Footprint, is_name
from coatcheck.privacy.places import editable
from coatcheck.privacy.tally import Tally
from coatcheck.store import stores, stores_in_use
from coatcheck.vault import People, Vault, extend_refusals


def remove(
    gate: Gate,
    connection: Connection,
    footprint: Footprint,
    hashes: Collection[bytes] = (),
) -> Tally:
    """Removes a footprint, within the caller's write transaction.

    `hashes` are the fingerprints of further values, of which only that is known.
    """
    vault = gate.vault
    tally = Tally()
    for store in stores_in_use(connection):
        if store.before_erasure:
            store.before_erasure(gate, footprint, tally)
    _end_identities(vault, footprint)

    tally.conversations_destroyed = _count_conversations(vault, footprint.own_scopes)
    tally.destroyed += vault.destroy(footprint.own_scopes)
    _edit(vault, footprint.other_scopes, footprint, tally)
    hashes = {*hashes, *footprint.fingerprints(vault)}
    for store in stores():
        # Entries were edited above, which also gave their scopes new keys.
        if store.erase and not store.holds_entries:
            for each in hashes:
                tally.values[store.table.name] += store.erase(connection, each)
    return tally


def _end_identities(vault: Vault, footprint: Footprint) -> None:
    """Their refusals stay. Whoever else claimed one of their values loses it."""
    people = People(vault)
    values = [value for value in footprint.values if not is_name(value)]
    for person in people.with_ids(footprint.person_ids):
        extend_refusals(vault.database, person.values("contact")[0], values)
    for value in values:
        others = people.holders(value).keys() - footprint.person_ids
        for person in people.with_ids(others):
            identity = person.identity(value)
            if identity and identity.role == "given":
                people.drop(person, identity)


def _count_conversations(vault: Vault, scope_ids: Collection[str]) -> int:
    return len(vault.keys_of(scope_ids).keys() - vault.kept_among(scope_ids))


def _edit(
    vault: Vault, scope_ids: Collection[str], footprint: Footprint, tally: Tally
) -> None:
    tally.conversations_edited += _count_conversations(vault, scope_ids)
    for scope_id in scope_ids:
        edit_scope(vault, scope_id, footprint, tally)


def remove_undetected(
    gate: Gate, footprint: Footprint, bookmark: int, on_progress: sweep.OnProgress
) -> tuple[list[str], Tally]:
    """Searches every scope, and edits out the mentions that are still there.

    It spares a namesake's own scopes, and those begun since the vault's `bookmark`,
    where the person has written again. Gives the edited scopes, and what it did.
    """
    vault = gate.vault
    matcher = Matcher(footprint.values)
    traces = list(sweep.in_scopes(vault, matcher, on_progress=on_progress))
    namesakes = {trace.scope_id for trace in traces if trace.is_own_name}
    tally = Tally()
    with gate.database.write() as connection:
        found = editable(vault, {trace.scope_id for trace in traces})
        spared = namesakes | vault.begun_since(bookmark, found)
        edited = sorted(found - spared)
        _edit(vault, edited, footprint, tally)
        mend_indexes(gate, connection, edited)
    return edited, tally


def mend_indexes(gate: Gate, connection: Connection, edited: Collection[str]) -> None:
    """Lets each part that is in use update what it derived from the edited scopes."""
    for hook in {store.after_erasure for store in stores_in_use(connection)}:
        if hook:
            hook(gate, edited)
