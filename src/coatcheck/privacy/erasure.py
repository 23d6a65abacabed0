"""Erases a person, in steps that survive a crash.

1. One transaction removes the person, and stores a sealed plan for the other steps.
2. The erasure is noted in the journal, which is outside the database.
3. The self-check edits out what was never detected, and searches for what is left.
4. The indexes are compacted, and the plan is destroyed.

An erasure that still has its plan is pending. Steps 2 to 4 can be taken again.
"""

import os
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, select

from coatcheck.errors import InputError, NotFoundError, SetupError
from coatcheck.gate import LOCAL_CALLER, Gate
from coatcheck.privacy import journal, sweep
from coatcheck.privacy.person import Person, find_person, is_name, value_fingerprints
from coatcheck.privacy.receipts import Preview, Receipt
from coatcheck.privacy.removal import mend_indexes, remove, remove_undetected
from coatcheck.store import Event, audit, erased_values, erasures, stores
from coatcheck.vault import Vault


class _Plan(NamedTuple):
    scope_id: str  # whose key seals it
    person: Person
    bookmark: int  # the vault's, when the person was removed
    removed: Counter[str]


class _DryRunError(Exception):
    pass


def preview(gate: Gate, who: str, also: Sequence[str] = ()) -> Preview:
    """What `erase` would do. It runs the erasure's first step, and rolls that back."""
    sweep.refuse_unknown_stores(gate.database)
    person = find_person(gate.vault, who, also)
    counts: dict[str, int] = {}
    with suppress(_DryRunError), gate.database.write() as connection:
        counts = remove(gate, connection, person)
        raise _DryRunError
    return Preview(
        person.identifiers, person.linked, person.names, person.to_confirm, counts
    )


def erase(
    gate: Gate, who: str, also: Sequence[str] = (), *, caller: str = LOCAL_CALLER
) -> Receipt:
    """Erases a person from every store. `also` confirms further values as theirs.

    Raises NotFoundError if nothing is held, and SetupError if something is left.
    """
    sweep.refuse_unknown_stores(gate.database)
    resumed = finish_pending(gate)
    if is_name(who) and not also:
        raise InputError(
            "A name alone may be a namesake's. Preview it, then confirm the right "
            "identifiers, or the name itself, with `also`."
        )
    began = time.perf_counter()
    with gate.database.write() as connection:
        person = find_person(gate.vault, who, also)
        receipt = Receipt(os.urandom(8).hex(), time.time(), {})
        receipt.awaiting_confirmation = len(person.to_confirm)
        receipt.stores = remove(gate, connection, person)
        if receipt.stores:
            _begin(gate, connection, receipt, person, caller)
    if not receipt.stores:
        if sweep.is_in_database(gate.vault, person.values):
            with gate.database.write() as connection:
                _begin(gate, connection, receipt, person, caller)
        elif resumed:  # most likely this very erasure, which was interrupted
            return resumed[-1]
        else:
            raise NotFoundError(
                "Nothing is held under that identifier, so nothing was erased. "
                "Check its spelling, or try another."
            )
    receipt.seconds["erasing"] = time.perf_counter() - began
    return _finish(gate, receipt)


def finish_pending(gate: Gate) -> list[Receipt]:
    """Finishes interrupted erasures, and repeats those that only the journal has."""
    with gate.database.write() as connection:
        journal.catch_up(gate.database)
        known = set(connection.scalars(select(erasures.c.id)))
        for line in journal.read(gate.settings):
            if line.id not in known:
                _repeat(gate, connection, line)
        with_plan = select(erasures).where(erasures.c.plan.is_not(None))
        pending = connection.execute(with_plan).all()
    return [_finish(gate, Receipt(row.id, row.at, {})) for row in pending]


def _begin(
    gate: Gate,
    connection: Connection,
    receipt: Receipt,
    person: Person,
    caller: str,
    hashes: Collection[bytes] = (),
) -> None:
    """Records the erasure, with its plan under a key that the last step destroys."""
    mend_indexes(gate, connection, person.other_scopes)
    scope_key = gate.vault.create_scope()
    plan = {
        "person": asdict(person),
        "newest_entry": gate.vault.bookmark(),
        "stores": receipt.stores,
    }
    row = {
        "id": receipt.id,
        "at": receipt.at,
        "locker_id": scope_key.id,
        "plan": scope_key.seal(erasures.name, plan),
    }
    connection.execute(erasures.insert(), row)
    hashes = {*hashes, *value_fingerprints(gate.vault, person)}
    values = [{"erasure_id": receipt.id, "value_hash": each} for each in hashes]
    connection.execute(erased_values.insert(), values)
    event = Event(caller, "erase", target=f"receipt {receipt.id}")
    audit.record(gate.database, [event])


def _finish(gate: Gate, receipt: Receipt) -> Receipt:
    """Takes the steps after the first, and completes the receipt."""
    began = time.perf_counter()
    with gate.database.write() as connection:
        plan = _plan_of(gate.vault, connection, receipt)
        if plan is None:
            return receipt  # another process has finished it
        journal.note(gate.database, _journal_line(gate.vault, receipt, plan.person))

    edited, undetected = remove_undetected(gate, plan.person, plan.bookmark)
    left = sweep.stores_holding(gate.vault, plan.person.values, edited)
    checked = time.perf_counter()
    receipt.seconds["self-check"] = checked - began

    _close(gate, receipt, plan, "incomplete" if left else "verified")
    receipt.seconds["compaction"] = time.perf_counter() - checked
    if left:
        raise SetupError(
            f"ERASURE INCOMPLETE (receipt {receipt.id}): the person is still in "
            f"{', '.join(left)}. Remove them there, and erase again."
        )
    receipt.stores = dict(plan.removed + undetected)
    receipt.checked = len(stores())
    return receipt


def _plan_of(vault: Vault, connection: Connection, receipt: Receipt) -> _Plan | None:
    row = connection.execute(select(erasures).where(erasures.c.id == receipt.id)).one()
    if row.plan is None:
        return None
    plan = vault.key_of(row.locker_id).unseal(erasures.name, row.plan)
    person = Person(**plan["person"])
    return _Plan(row.locker_id, person, plan["newest_entry"], Counter(plan["stores"]))


def _close(gate: Gate, receipt: Receipt, plan: _Plan, outcome: str) -> None:
    """Drops the last copies: in indexes, in the plan, and in the database's log."""
    with gate.database.write() as connection:
        for store in stores():
            if store.compact:
                store.compact(connection)
        this_erasure = erasures.update().where(erasures.c.id == receipt.id)
        connection.execute(this_erasure.values(plan=None, locker_id=None))
        gate.vault.destroy([plan.scope_id])
        event = Event("self-check", "erase", outcome, target=f"receipt {receipt.id}")
        audit.record(gate.database, [event])
    gate.database.empty_log()


def _journal_line(vault: Vault, receipt: Receipt, person: Person) -> journal.Line:
    subjects = sorted(vault.subject_fingerprints(person.identifiers))
    values = sorted(value_fingerprints(vault, person))
    return journal.Line(
        receipt.id,
        receipt.at,
        subjects=[each.hex() for each in subjects],
        values=[each.hex() for each in values],
        scopes=person.own_scopes,
    )


def _repeat(gate: Gate, connection: Connection, line: journal.Line) -> None:
    """Takes the first step again, in a database that was restored from before it."""
    person = _person_of(gate.vault, line)
    values = [bytes.fromhex(each) for each in line.values]
    receipt = Receipt(line.id, line.at, remove(gate, connection, person, values))
    _begin(gate, connection, receipt, person, "journal", values)


def _person_of(vault: Vault, line: journal.Line) -> Person:
    """The journal holds no value, but a restored vault does, under the same hashes."""
    hashes = [bytes.fromhex(each) for each in line.subjects + line.values]
    held = vault.entries_with(hashes)
    subjects = [entry.value for _, _, entry in held if entry.kind == "subject"]
    others = [entry.value for _, _, entry in held if entry.kind != "subject"]
    person = Person([])
    if subjects:
        person = find_person(vault, subjects[0], subjects)
    own = {*person.own_scopes, *line.scopes}
    person.linked = list(dict.fromkeys(others))
    person.own_scopes = sorted(own)
    person.other_scopes = sorted({stored.scope_id for stored in held} - own)
    return person
