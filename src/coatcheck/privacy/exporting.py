"""All that is held on a person, without other people's values."""

import base64
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select

from coatcheck.errors import InputError, NotFoundError
from coatcheck.gate import LOCAL_CALLER, Gate, redacted
from coatcheck.gate.tokens import HIDDEN, TOKEN
from coatcheck.privacy.matching import Matcher, all_text, each_string
from coatcheck.privacy.person import Finder, Person, entries_of, is_name
from coatcheck.store import Event, audit, stores
from coatcheck.text import normalised
from coatcheck.vault import Entry

_COLUMNS = (
    "id",
    "case_id",
    "at",
    "created_at",
    "resolved_at",
    "status",
    "topic",
    "priority",
    "direction",
    "state",
)
_LEFT_OUT = frozenset(
    {"html", "instructions", "prompt", "mail_id", "references"}
)  # repeats, and ids that may name others
_ALWAYS_SOMEBODY_ELSE = ("PERSON", "EMAIL")  # unless shown to be theirs


def export(
    gate: Gate, who: str, also: Sequence[str] = (), *, caller: str = LOCAL_CALLER
) -> dict[str, Any]:
    if is_name(who) and not also:
        raise InputError(
            "A name alone may be a namesake's. Give an address, a phone number or another identifier."
        )
    with gate.database.read() as connection:
        person = Finder(gate).find(who, also)
        held = [
            _scope(gate, connection, person, scope_id) for scope_id in person.own_scopes
        ]
        mentions = [
            line
            for scope_id in person.other_scopes
            for line in _mentions(gate, connection, person, scope_id)
        ]
        hashes = [
            each for value in person.values for each in gate.vault.fingerprints(value)
        ]
        hashed = (
            store
            for store in stores()
            if store.personal and "value_hash" in store.table.c
        )
        counts = {
            store.holds: connection.scalar(
                select(func.count()).where(store.table.c.value_hash.in_(hashes))
            )
            for store in hashed
        }
    if not (held or any(counts.values())):
        raise NotFoundError(
            "Nothing is held under that identifier. Check its spelling, or try another."
        )
    audit.record(gate.database, [Event(caller, "export", target=f"{len(held)} scopes")])
    return {
        "exported_at": moment(datetime.now(UTC).timestamp()),
        "identifiers": person.values,
        "names": person.names,
        "consent": gate.consent_of(person.identifiers)._asdict(),
        "held": held,
        "mentions_elsewhere": mentions,
        "rows_that_refer_to_them": {
            holds: count for holds, count in counts.items() if count
        },
    }


def moment(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def _theirs(person: Person, held: Sequence[Entry], is_own_scope: bool) -> set[str]:
    """Normalised. Where nobody marked who gave what, all but names and addresses of others count as the subject's."""
    is_marked = any(entry.kind == "own" for entry in held)
    given = [
        each
        for each in held
        if is_own_scope
        and (each.kind == "own" if is_marked else each.kind == "open")
        and each.label not in _ALWAYS_SOMEBODY_ELSE
    ]
    parts = [part for name in person.names for part in name.split()]
    doubted = {
        normalised(value) for value in person.to_confirm if value not in person.names
    }
    return {
        *Matcher([*person.values, *person.names, *parts]).forms,
        *(normalised(each.value) for each in given),
    } - doubted


def _for_them(
    gate: Gate, person: Person, scope_id: str
) -> tuple[Callable[[str], str], list[Entry]]:
    """What makes a text of this scope fit for them to read, and their own values in it."""
    found = entries_of(gate, [scope_id])
    by_token, held = (
        {token: entry for _, token, entry in found if token},
        [entry for _, _, entry in found],
    )
    theirs = _theirs(person, held, scope_id in person.own_scopes)
    others = Matcher(
        entry.value
        for entry in held
        if entry.kind != "link" and normalised(entry.value) not in theirs
    )

    def shown(text: str) -> str:
        text = TOKEN.sub(
            lambda token: (
                by_token[token[0]].value if token[0] in by_token else token[0]
            ),
            text,
        )
        text = others.replaced(text, HIDDEN)
        return redacted(
            text,
            [
                each
                for each in gate.scan(text)
                if normalised(text[each.start : each.end]) not in theirs
            ],
        )

    return shown, [
        entry
        for entry in held
        if entry.kind == "open" and normalised(entry.value) in theirs
    ]


def _rows(
    gate: Gate, connection: Connection, scope_id: str
) -> Iterator[tuple[Table, Row[Any], dict[str, Any]]]:
    locker = gate.vault.key_of(scope_id)
    for table in (store.table for store in stores() if store.is_sealed):
        for row in connection.execute(
            select(table).where(table.c.scope_id == scope_id).order_by(table.c.id)
        ):
            content = locker.unseal(table.name, row.sealed)
            yield (
                table,
                row,
                {
                    key: value
                    for key, value in content.items()
                    if value and key not in _LEFT_OUT
                },
            )


def _scope(
    gate: Gate, connection: Connection, person: Person, scope_id: str
) -> dict[str, Any]:
    shown, values = _for_them(gate, person, scope_id)
    result: dict[str, list[Any]] = {
        "values": [{"label": entry.label, "value": entry.value} for entry in values]
    }
    sent_by_them, is_theirs = set(), Matcher(person.identifiers).is_in
    for table, row, content in _rows(gate, connection, scope_id):
        columns = {
            key: value
            for key, value in row._asdict().items()
            if key in _COLUMNS and value
        }
        record = {
            key: moment(value) if key.endswith("at") else value
            for key, value in columns.items()
        } | each_string(content, shown)
        if is_theirs(content.get("sender", "")):
            sent_by_them.add(row.id)
        if (
            "content" in table.c and row._asdict().get("message_id") in sent_by_them
        ):  # a file from anyone else may hold others' data
            record["content_base64"] = base64.b64encode(
                gate.vault.key_of(scope_id).unseal_bytes(table.name, row.content)
            ).decode()
        result.setdefault(table.name.removeprefix("desk_"), []).append(record)
    return result


def _mentions(
    gate: Gate, connection: Connection, person: Person, scope_id: str
) -> list[str]:
    """Only the lines that name them."""
    shown, matcher = _for_them(gate, person, scope_id)[0], Matcher(person.values)
    lines = (
        line
        for _, _, content in _rows(gate, connection, scope_id)
        for line in all_text(content).splitlines()
    )
    return list(dict.fromkeys(shown(line) for line in lines if matcher.is_in(line)))


def readable(value: Any, depth: int = 0) -> Iterator[str]:
    """An export as indented text."""
    indent = "  " * depth
    for key, inner in (
        value.items() if isinstance(value, dict) else (("-", each) for each in value)
    ):
        title = key if key == "-" else f"{key.replace('_', ' ').capitalize()}:"
        if isinstance(inner, dict | list):
            yield from (
                [f"{indent}{title}", *readable(inner, depth + 1)] if inner else ()
            )
        elif key != "content_base64":
            yield f"{indent}{title} " + str(inner).replace("\n", f"\n{indent}  ")
