"""Removes a person from the stores, within the caller's write transaction."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import Connection, select

from coatcheck.gate import Gate
from coatcheck.privacy import sweep
from coatcheck.privacy.editing import edit_scope
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import Person, value_fingerprints
from coatcheck.store import stores


def remove(
    gate: Gate, connection: Connection, person: Person, hashes: Collection[bytes] = ()
) -> dict[str, int]:
    """Removes what is on record for a person, and counts the rows of each store.

    `hashes` are the fingerprints of further values, of which only that is known.
    """
    counts = gate.vault.destroy(person.own_scopes)
    for scope_id in person.other_scopes:
        counts += edit_scope(gate.vault, scope_id, person)
    hashes = {*hashes, *value_fingerprints(gate.vault, person)}
    for store in stores():
        # Entries were edited above, which also gave their scopes new keys.
        if store.erase and not store.holds_entries:
            for each in hashes:
                counts[store.table.name] += store.erase(connection, each)
    return dict(+counts)


def remove_undetected(
    gate: Gate, person: Person, bookmark: int
) -> tuple[list[str], Counter[str]]:
    """Edits out the mentions that were never detected, and so are on no record.

    It spares a namesake's own scopes, and those begun since the vault's `bookmark`,
    where the person has written again. Gives the edited scopes, and counts their rows.
    """
    traces = list(sweep.in_scopes(gate.vault, Matcher(person.values)))
    found = {trace.scope_id for trace in traces}
    namesakes = {trace.scope_id for trace in traces if trace.is_own_name}
    counts = Counter[str]()
    with gate.database.write() as connection:
        spared = namesakes | gate.vault.begun_since(bookmark, found)
        edited = sorted(found - spared)
        for scope_id in edited:
            counts += edit_scope(gate.vault, scope_id, person)
        mend_indexes(gate, connection, edited)
    return edited, counts


def mend_indexes(gate: Gate, connection: Connection, edited: Collection[str]) -> None:
    """Lets each part that is in use update what it derived from the edited scopes."""
    hooks = set()
    for store in stores():
        any_row = select(store.table).limit(1)
        if store.after_erasure and connection.execute(any_row).first():
            hooks.add(store.after_erasure)
    for hook in hooks:
        hook(gate, edited)
