"""All that is held on a person, without other people's values."""

import base64
import time
from collections.abc import Sequence
from typing import Any

from coatcheck.errors import InputError, NotFoundError
from coatcheck.gate import LOCAL_CALLER, Gate, redacted, tokens
from coatcheck.gate.tokens import HIDDEN
from coatcheck.privacy.display import moment
from coatcheck.privacy.matching import Matcher, all_text, each_string
from coatcheck.privacy.person import Person, find_person, is_name, value_fingerprints
from coatcheck.store import Event, audit, stores
from coatcheck.text import normalised
from coatcheck.vault import Entry, StoredRecord

_TIME_COLUMNS = frozenset({"at", "created_at", "resolved_at"})
_OTHER_COLUMNS = frozenset(
    {"id", "case_id", "status", "topic", "priority", "direction", "state"}
)
# Repeats, and ids that may name others.
_LEFT_OUT = frozenset({"html", "instructions", "prompt", "mail_id", "references"})
_ALWAYS_SOMEBODY_ELSE = ("PERSON", "EMAIL")  # unless shown to be theirs


def export(
    gate: Gate, who: str, also: Sequence[str] = (), *, caller: str = LOCAL_CALLER
) -> dict[str, Any]:
    """What is held on a person, as JSON. `also` confirms further values as theirs."""
    if is_name(who) and not also:
        raise InputError(
            "A name alone may be a namesake's. Give an address, a phone number or "
            "another identifier."
        )
    with gate.database.read():
        person = find_person(gate.vault, who, also)
        held = [_own_scope(gate, person, scope_id) for scope_id in person.own_scopes]
        mentions = []
        for scope_id in person.other_scopes:
            mentions += _mentions(gate, person, scope_id)
        counts = _referring_rows(gate, person)
    if not (held or counts):
        raise NotFoundError(
            "Nothing is held under that identifier. Check its spelling, or try another."
        )
    audit.record(gate.database, [Event(caller, "export", target=f"{len(held)} scopes")])
    return {
        "exported_at": moment(time.time()),
        "identifiers": person.values,
        "names": person.names,
        "consent": gate.consent_of(person.identifiers)._asdict(),
        "held": held,
        "mentions_elsewhere": mentions,
        "rows_that_refer_to_them": counts,
    }


class _View:
    """One scope, as the person may see it."""

    def __init__(self, gate: Gate, person: Person, scope_id: str) -> None:
        held = gate.vault.entries_of([scope_id])
        self._gate = gate
        self._entries = [stored.entry for stored in held]
        self._values = {token: entry.value for _, token, entry in held if token}
        self._theirs = _their_forms(person, self._entries, scope_id)
        self._others = Matcher(
            entry.value
            for entry in self._entries
            if entry.kind != "link" and not self._is_theirs(entry.value)
        )

    def values(self) -> list[dict[str, str]]:
        """Their own hidden values."""
        return [
            {"label": entry.label, "value": entry.value}
            for entry in self._entries
            if entry.kind == "open" and self._is_theirs(entry.value)
        ]

    def text(self, stored: str) -> str:
        """A stored text with their values restored, and everybody else's hidden."""
        restored = tokens.replace(stored, self._value_of)
        text = self._others.replaced(restored, HIDDEN)
        strangers = [
            finding
            for finding in self._gate.scan(text)
            if not self._is_theirs(text[finding.start : finding.end])
        ]
        return redacted(text, strangers)

    def _value_of(self, token: str) -> str:
        return self._values.get(token, token)

    def _is_theirs(self, value: str) -> bool:
        return normalised(value) in self._theirs


def _their_forms(person: Person, held: Sequence[Entry], scope_id: str) -> set[str]:
    """The normalised values that count as the person's in one scope."""
    name_parts = [part for name in person.names for part in name.split()]
    forms = set(Matcher([*person.values, *person.names, *name_parts]).forms)
    if scope_id in person.own_scopes:
        forms.update(normalised(entry.value) for entry in _given(held))
    doubted = person.to_confirm.keys() - person.names
    return forms - {normalised(value) for value in doubted}


def _given(held: Sequence[Entry]) -> list[Entry]:
    """What a scope's subject gave. Where nobody marked that, every value counts."""
    given = [entry for entry in held if entry.kind == "own"]
    if not given:
        given = [entry for entry in held if entry.kind == "open"]
    return [entry for entry in given if entry.label not in _ALWAYS_SOMEBODY_ELSE]


def _own_scope(gate: Gate, person: Person, scope_id: str) -> dict[str, list[Any]]:
    view = _View(gate, person, scope_id)
    identifiers = Matcher(person.identifiers)
    result: dict[str, list[Any]] = {"values": view.values()}
    their_messages = set()
    for record in gate.vault.records_of([scope_id]):
        fields = _fields(record)
        shown = _columns(record) | each_string(fields, view.text)
        if identifiers.is_in(fields.get("sender", "")):
            their_messages.add(record.columns["id"])
        # A file from anyone else may hold other people's data.
        is_from_them = record.columns.get("message_id") in their_messages
        if record.content is not None and is_from_them:
            shown["content_base64"] = base64.b64encode(record.content).decode()
        result.setdefault(record.table.removeprefix("desk_"), []).append(shown)
    return result


def _mentions(gate: Gate, person: Person, scope_id: str) -> list[str]:
    """The lines of somebody else's scope that name the person."""
    view = _View(gate, person, scope_id)
    matcher = Matcher(person.values)
    lines = []
    for record in gate.vault.records_of([scope_id]):
        lines += all_text(_fields(record)).splitlines()
    return list(dict.fromkeys(view.text(line) for line in lines if matcher.is_in(line)))


def _columns(record: StoredRecord) -> dict[str, Any]:
    shown = {}
    for name, value in record.columns.items():
        if value and name in _TIME_COLUMNS:
            shown[name] = moment(value)
        elif value and name in _OTHER_COLUMNS:
            shown[name] = value
    return shown


def _fields(record: StoredRecord) -> dict[str, Any]:
    return {
        name: value
        for name, value in record.fields.items()
        if value and name not in _LEFT_OUT
    }


def _referring_rows(gate: Gate, person: Person) -> dict[str, int]:
    """How many rows have one of their keyed hashes, by what the store holds."""
    hashes = value_fingerprints(gate.vault, person)
    counts = {}
    with gate.database.read() as connection:
        for store in stores():
            if store.personal and "value_hash" in store.table.c:
                theirs = store.table.c.value_hash.in_(hashes)
                counts[store.holds] = store.count(connection, theirs)
    return {holds: count for holds, count in counts.items() if count}
