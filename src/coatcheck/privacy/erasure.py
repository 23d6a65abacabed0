"""Erasure: one transaction that removes the person, then compaction, then a search for what is left."""

import os
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, func, select

from coatcheck.errors import InputError, NotFoundError, SetupError
from coatcheck.gate import LOCAL_CALLER, Gate
from coatcheck.privacy import journal, sweep
from coatcheck.privacy.editing import edit_scope
from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import (
    Finder,
    Person,
    is_name,
    read_entries,
    subject_hashes,
)
from coatcheck.store import Event, audit, erased_values, erasures, in_batches, stores
from coatcheck.vault import destroy_scopes, entries

BEYOND_REACH = (
    "the mail server, which still has the mail",
    "source files, and output written by `mask` or `prepare`",
    "the model provider, which received masked text",
    "old backups and PostgreSQL's own log, until `keys rotate` retires their master key",
    "pictures and compressed files attached to other people's cases, which cannot be searched",
)


@dataclass
class Preview:
    identifiers: list[str]
    linked: list[str]
    names: list[str]
    to_confirm: dict[str, str]
    stores: dict[str, int]  # rows to delete or edit


@dataclass
class Receipt:
    """It holds no personal value."""

    id: str
    at: float
    stores: dict[str, int]
    checked: int = 0  # stores searched afterwards
    awaiting_confirmation: int = 0
    seconds: dict[str, float] = field(default_factory=dict)
    beyond_reach: Sequence[str] = BEYOND_REACH


class _DryRunError(Exception):
    pass


def preview(gate: Gate, who: str, also: Sequence[str] = ()) -> Preview:
    """Runs the erasure's own first step, and rolls it back."""
    sweep.refuse_unknown_stores(gate)
    person, counts = Finder(gate).find(who, also), Counter[str]()
    with suppress(_DryRunError), gate.database.write() as connection:
        counts = _remove(gate, connection, person)
        raise _DryRunError
    return Preview(
        person.identifiers,
        person.linked,
        person.names,
        person.to_confirm,
        dict(+counts),
    )


def erase(
    gate: Gate, who: str, also: Sequence[str] = (), *, caller: str = LOCAL_CALLER
) -> Receipt:
    """`also` confirms further values. Raises NotFoundError if nothing is held, SetupError if something is left."""
    sweep.refuse_unknown_stores(gate)
    resumed = finish_pending(gate)
    if is_name(who) and not also:
        raise InputError(
            "A name alone may be a namesake's. Preview it, then confirm the right identifiers, "
            "or the name itself, with `also`."
        )
    began = time.perf_counter()
    with gate.database.write() as connection:
        person = Finder(gate).find(who, also)
        receipt = Receipt(
            os.urandom(8).hex(),
            time.time(),
            dict(+_remove(gate, connection, person)),
            awaiting_confirmation=len(person.to_confirm),
        )
        if receipt.stores:
            _begin(gate, connection, receipt, person, caller)
    if not receipt.stores:
        if not any(sweep.in_scopes(gate, Matcher(person.values))) and not any(
            sweep.in_clear_columns(gate, Matcher(person.values))
        ):
            if resumed:  # most likely this very erasure, which was interrupted
                return resumed[-1]
            raise NotFoundError(
                "Nothing is held under that identifier, so nothing was erased. Check its spelling, or try another."
            )
        with gate.database.write() as connection:
            _begin(gate, connection, receipt, person, caller)
    receipt.seconds["erasing"] = time.perf_counter() - began
    return _finish(gate, receipt)


def _hashes(gate: Gate, person: Person) -> set[bytes]:
    return {
        fingerprint
        for value in person.values
        for fingerprint in gate.vault.fingerprints(value)
    }


def _remove(
    gate: Gate, connection: Connection, person: Person, hashes: Collection[bytes] = ()
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for ids in in_batches(person.own_scopes):
        for table in (
            store.table
            for store in stores()
            if store.personal and "scope_id" in store.table.c
        ):
            counts[table.name] += connection.execute(
                select(func.count()).where(table.c.scope_id.in_(ids))
            ).scalar_one()
        destroy_scopes(connection, ids)
    for scope_id in person.other_scopes:
        counts += edit_scope(gate, scope_id, person.values, person.names)
    hashes = {*hashes, *_hashes(gate, person)}
    for store in stores():
        if store.erase and store.table is not entries:
            counts[store.table.name] += sum(
                store.erase(connection, each) for each in hashes
            )
    return counts


def mend_indexes(gate: Gate, connection: Connection, edited: Collection[str]) -> None:
    in_use = (
        store
        for store in stores()
        if store.after_erasure
        and connection.execute(select(store.table).limit(1)).first()
    )
    for mend in {store.after_erasure for store in in_use if store.after_erasure}:
        mend(gate, edited)


def _begin(
    gate: Gate,
    connection: Connection,
    receipt: Receipt,
    person: Person,
    caller: str,
    hashes: Collection[bytes] = (),
) -> None:
    """What the later steps need is sealed under a key of its own, which the last step destroys."""
    mend_indexes(gate, connection, person.other_scopes)
    locker, hashes = gate.vault.create_scope(), {*hashes, *_hashes(gate, person)}
    newest = connection.scalar(select(func.max(entries.c.id))) or 0
    plan = locker.seal(
        erasures.name,
        {"person": asdict(person), "newest_entry": newest, "stores": receipt.stores},
    )
    connection.execute(
        erasures.insert().values(
            id=receipt.id, at=receipt.at, locker_id=locker.id, plan=plan
        )
    )
    connection.execute(
        erased_values.insert(),
        [{"erasure_id": receipt.id, "value_hash": each} for each in hashes],
    )
    audit.record(
        gate.database, [Event(caller, "erase", target=f"receipt {receipt.id}")]
    )


def _finish(gate: Gate, receipt: Receipt) -> Receipt:
    """Every step can be taken again, so a crash anywhere in here loses nothing."""
    database, began = gate.database, time.perf_counter()
    with database.write() as connection:
        row = connection.execute(
            select(erasures).where(erasures.c.id == receipt.id)
        ).one()
        if row.plan is None:
            return receipt  # another process has finished it
        plan = gate.vault.key_of(row.locker_id).unseal(erasures.name, row.plan)
        person, counts = Person(**plan["person"]), Counter[str](plan["stores"])
        subjects, values = (
            [each.hex() for each in sorted(hashes)]
            for hashes in (
                subject_hashes(gate, person.identifiers),
                _hashes(gate, person),
            )
        )
        journal.note(
            database,
            journal.Line(receipt.id, row.at, subjects, values, person.own_scopes),
        )

    left = _sweep_up(gate, person, plan["newest_entry"], counts)
    receipt.seconds["self-check"], began = (
        time.perf_counter() - began,
        time.perf_counter(),
    )
    with database.write() as connection:
        for store in stores():
            if store.compact:
                store.compact(connection)
        connection.execute(
            erasures.update()
            .where(erasures.c.id == receipt.id)
            .values(plan=None, locker_id=None)
        )
        destroy_scopes(connection, [row.locker_id])
        audit.record(
            database,
            [
                Event(
                    "self-check",
                    "erase",
                    "incomplete" if left else "verified",
                    target=f"receipt {receipt.id}",
                )
            ],
        )
    database.empty_log()
    receipt.seconds["compaction"] = time.perf_counter() - began
    if left:
        raise SetupError(
            f"ERASURE INCOMPLETE (receipt {receipt.id}): the person is still in {', '.join(left)}. "
            "Remove them there, and erase again."
        )
    receipt.stores, receipt.checked = dict(+counts), len(stores())
    return receipt


def _sweep_up(
    gate: Gate, person: Person, newest_entry: int, counts: Counter[str]
) -> list[str]:
    """Edits out mentions that were never detected, and gives the stores in which something is left all the same."""
    matcher = Matcher(person.values)
    traces = list(sweep.in_scopes(gate, matcher))
    spared = {
        trace.scope_id for trace in traces if trace.is_own_name
    }  # a namesake's own scope
    with gate.database.write() as connection:
        for ids in in_batches({trace.scope_id for trace in traces if trace.scope_id}):
            is_new = (
                func.min(entries.c.id) > newest_entry
            )  # the person has written again since
            spared.update(
                connection.scalars(
                    select(entries.c.scope_id)
                    .where(entries.c.scope_id.in_(ids))
                    .group_by(entries.c.scope_id)
                    .having(is_new)
                )
            )
        found = sorted(
            {
                trace.scope_id
                for trace in traces
                if trace.scope_id and trace.scope_id not in spared
            }
        )
        for scope_id in found:
            counts += edit_scope(gate, scope_id, person.values, person.names)
        mend_indexes(gate, connection, found)
    left = [
        *sweep.in_scopes(gate, matcher, found),
        *sweep.in_clear_columns(gate, matcher),
        *sweep.in_files(gate, matcher, person.values),
    ]
    return sorted({trace.store for trace in left})


def finish_pending(gate: Gate) -> list[Receipt]:
    """Finishes erasures that were interrupted, and repeats those that the journal has and the database has not."""
    with gate.database.write() as connection:
        journal.catch_up(gate.database)
        known = set(connection.scalars(select(erasures.c.id)))
        for line in (
            line for line in journal.read(gate.settings) if line.id not in known
        ):
            _repeat(gate, connection, line)
        pending = connection.execute(
            select(erasures.c.id, erasures.c.at).where(erasures.c.plan.is_not(None))
        ).all()
    return [_finish(gate, Receipt(row.id, row.at, {})) for row in pending]


def _repeat(gate: Gate, connection: Connection, line: journal.Line) -> None:
    """The journal holds no value, but a restored database does, under the same hashes."""
    subjects, values = (
        [bytes.fromhex(each) for each in hashes]
        for hashes in (line.subjects, line.values)
    )
    known = [
        entry
        for _, _, entry in read_entries(
            gate, entries.c.value_hash.in_(subjects + values)
        )
    ]
    identifiers = list(
        {entry.value: None for entry in known if entry.kind == "subject"}
    )
    person = (
        Finder(gate).find(identifiers[0], identifiers) if identifiers else Person([])
    )
    person.linked = list(
        {entry.value: None for entry in known if entry.kind != "subject"}
    )
    person.own_scopes = sorted({*person.own_scopes, *line.scopes})
    holders = connection.scalars(
        select(entries.c.scope_id).where(entries.c.value_hash.in_(subjects + values))
    )
    person.other_scopes = sorted(set(holders) - set(person.own_scopes))
    receipt = Receipt(
        line.id, line.at, dict(+_remove(gate, connection, person, values))
    )
    _begin(gate, connection, receipt, person, "journal", values)
