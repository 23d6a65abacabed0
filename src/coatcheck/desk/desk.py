"""What every part of the desk works with."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

from sqlalchemy import select

from coatcheck.desk import records, schema
from coatcheck.desk.records import Case
from coatcheck.gate import Gate, Scope
from coatcheck.knowledge import Index
from coatcheck.store import Event, audit
from coatcheck.vault import SealedTable

ACTOR = "desk"


class Desk:
    def __init__(self, gate: Gate) -> None:
        self.gate, self.settings, self.database, self.vault = (
            gate,
            gate.settings.desk,
            gate.database,
            gate.vault,
        )
        self.read, self.write = self.database.read, self.database.write
        self.users = SealedTable(gate.vault, schema.users, records.User)
        self.cases = SealedTable(gate.vault, schema.cases, records.Case)
        self.messages = SealedTable(gate.vault, schema.messages, records.Message)
        self.attachments = SealedTable(
            gate.vault, schema.attachments, records.Attachment
        )
        self.drafts = SealedTable(gate.vault, schema.drafts, records.Draft)
        self.compositions = SealedTable(
            gate.vault, schema.compositions, records.Composition
        )
        self.quarantine = SealedTable(
            gate.vault, schema.quarantine, records.Quarantined
        )
        self.articles = SealedTable(gate.vault, schema.articles, records.Article)
        self.saved_replies = SealedTable(
            gate.vault, schema.saved_replies, records.SavedReply
        )
        self.secrets = SealedTable(gate.vault, schema.secrets, records.Secret)
        self.has_work = threading.Condition()

    @cached_property
    def index(self) -> Index:
        return Index(self.gate)

    def scope(
        self, case: Case, on_event: Callable[[Event], None] = lambda _: None
    ) -> Scope:
        return self.gate.scope_of(case.scope_id, caller=ACTOR, on_event=on_event)

    def key_of(self, *parts: str | bytes) -> bytes:
        return self.database.keys.lookup.digest(ACTOR, *parts)

    def audit(
        self, actor: str, action: str, target: Case | str, outcome: str = "ok"
    ) -> None:
        """Inside a write, the row commits with the change that it describes."""
        audit.record(
            self.database,
            [
                Event(
                    actor,
                    action,
                    outcome,
                    target=target if isinstance(target, str) else f"case {target.id}",
                )
            ],
        )

    def wake_workers(self) -> None:
        with self.has_work:
            self.has_work.notify_all()

    def is_own_address(self, address: str) -> bool:
        mailbox = self.settings.mailbox
        own = {
            each.lower()
            for each in [
                *self.settings.own_addresses,
                *([mailbox.address] if mailbox else []),
            ]
        }
        return (
            address.lower() in own or f"*@{address.lower().rpartition('@')[2]}" in own
        )

    def state(self, name: str) -> dict[str, Any]:
        with self.read() as connection:
            return dict(
                connection.scalar(
                    select(schema.state.c.value).where(schema.state.c.name == name)
                )
                or {}
            )

    def set_state(self, name: str, **changes: Any) -> None:
        with self.write() as connection:
            value = self.state(name) | changes
            connection.execute(schema.state.delete().where(schema.state.c.name == name))
            connection.execute(schema.state.insert().values(name=name, value=value))
