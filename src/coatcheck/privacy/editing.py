"""Takes a person out of a scope that is somebody else's, and seals all that remains under a new key."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from sqlalchemy import Connection, select

from coatcheck.gate import Gate
from coatcheck.gate.tokens import ERASED, TOKEN
from coatcheck.privacy.matching import Matcher, each_string
from coatcheck.privacy.person import entries_of, is_name
from coatcheck.store import Key, Store, stores
from coatcheck.text import normalised
from coatcheck.vault import (
    KEPT,
    Entry,
    ScopeKey,
    destroy_scopes,
    entries,
    entry_row,
    scopes,
)

_PARTICLES = frozenset("van der den het ter ten von del".split())


def _parts(name: str) -> set[str]:
    if re.fullmatch("[가-힣]{3,4}", name):
        return {name[-2:]}
    return set(re.findall(r"[^\W\d_]{3,}", name.lower())) - _PARTICLES


def matcher_for(
    held: Sequence[Entry], values: Sequence[str], names: Sequence[str]
) -> Matcher:
    """Their names too, and the parts that stand alone here, but nothing that is another person's name in this scope."""
    namesake = {
        normalised(entry.value)
        for entry in held
        if entry.kind == "own" and entry.label == "PERSON"
    }
    theirs = [
        name
        for name in [*names, *filter(is_name, values)]
        if normalised(name) not in namesake
    ]
    whole = Matcher(theirs)
    people = [entry for entry in held if entry.label == "PERSON"]
    taken = {
        part
        for entry in people
        if (entry.kind == "own" or len(_parts(entry.value)) > 1)
        and not whole.is_in(entry.value)
        for part in _parts(entry.value)
    }
    alone = {entry.value.lower() for entry in people} & {
        part for name in theirs for part in _parts(name)
    } - taken
    return Matcher(
        [*(value for value in values if not is_name(value)), *theirs, *alone]
    )


def edit_scope(
    gate: Gate, scope_id: str, values: Sequence[str], names: Sequence[str]
) -> Counter[str]:
    """How many rows of each store changed."""
    database, changed = gate.database, Counter[str]()
    with database.write() as connection:
        if (old := gate.vault.keys_of([scope_id]).get(scope_id)) is None:
            return changed
        held, new = (
            [(token, entry) for _, token, entry in entries_of(gate, [scope_id])],
            ScopeKey(scope_id, Key.generate()),
        )
        matcher = matcher_for([entry for _, entry in held], values, names)
        gone = {token for token, entry in held if token and matcher.is_in(entry.value)}
        staying = [
            (token, entry)
            for token, entry in held
            if not matcher.is_in(entry.value)
            and not gone.intersection(TOKEN.findall(entry.value))
        ]
        changed[entries.name] = len(held) - len(staying)
        connection.execute(entries.delete().where(entries.c.scope_id == scope_id))
        if staying:
            connection.execute(
                entries.insert(), [entry_row(database, new, *each) for each in staying]
            )

        def scrubbed(text: str) -> str:
            return matcher.replaced(
                TOKEN.sub(lambda token: ERASED if token[0] in gone else token[0], text),
                ERASED,
            )

        remaining = 0
        for store in filter(lambda store: store.is_sealed, stores()):
            remaining += _reseal(
                connection, store, old, new, scrubbed, matcher, changed
            )
        connection.execute(
            scopes.update()
            .where(scopes.c.id == scope_id)
            .values(
                wrapped_key=database.keys.master.wrap(connection, new.key, scope_id)
            )
        )
        if not remaining:  # a kept scope that guarded one file, now deleted
            destroy_scopes(
                connection,
                select(scopes.c.id).where(
                    scopes.c.id == scope_id, scopes.c.days == KEPT
                ),
            )
    return changed


def _reseal(
    connection: Connection,
    store: Store,
    old: ScopeKey,
    new: ScopeKey,
    scrubbed: Callable[[str], str],
    matcher: Matcher,
    changed: Counter[str],
) -> int:
    """A file that holds the person cannot be edited, so it goes. Gives the number of rows that remain."""
    table, remaining = store.table, 0
    for row_id in connection.scalars(
        select(table.c.id).where(table.c.scope_id == old.id)
    ).all():
        row = connection.execute(select(table).where(table.c.id == row_id)).one()
        before = old.unseal(table.name, row.sealed)
        after = each_string(before, scrubbed)
        update = {"sealed": new.seal(table.name, after)}
        if "content" in table.c:
            content = old.unseal_bytes(table.name, row.content)
            if matcher.is_in_bytes(content):
                changed[table.name] += connection.execute(
                    table.delete().where(table.c.id == row_id)
                ).rowcount
                continue
            update["content"] = new.seal_bytes(table.name, content)
        connection.execute(table.update().where(table.c.id == row_id), update)
        changed[table.name] += after != before
        remaining += 1
    return remaining
