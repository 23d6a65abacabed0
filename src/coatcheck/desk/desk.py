"""What every part of the desk works with."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

from propcache import cached_property
from sqlalchemy import select

from coatcheck.desk import records, schema
from coatcheck.desk.records import Case
from coatcheck.errors import NotFoundError
from coatcheck.gate import Gate, Scope
from coatcheck.knowledge import Index
from coatcheck.store import Event, audit
from coatcheck.vault import People, SealedTable, consent_of_people

ACTOR = "desk"


def is_listed(address: str, listed: Iterable[str]) -> bool:
    """Whether a list in the settings has the address, or `*@` and its domain."""
    address = address.lower()
    domain = address.rpartition("@")[2]
    return any(each.lower() in (address, f"*@{domain}") for each in listed)


class Desk:
    """The desk's gate, settings and tables."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.settings = gate.settings.desk
        self.database = gate.database
        self.vault = vault = gate.vault
        self.read = self.database.read
        self.write = self.database.write
        self.people = People(vault)
        self.users = SealedTable(vault, schema.users, records.User)
        self.cases = SealedTable(vault, schema.cases, records.Case)
        self.messages = SealedTable(vault, schema.messages, records.Message)
        self.attachments = SealedTable(vault, schema.attachments, records.Attachment)
        self.drafts = SealedTable(vault, schema.drafts, records.Draft)
        self.compositions = SealedTable(vault, schema.compositions, records.Composition)
        self.quarantine = SealedTable(vault, schema.quarantine, records.Quarantined)
        self.articles = SealedTable(vault, schema.articles, records.Article)
        self.saved_replies = SealedTable(
            vault, schema.saved_replies, records.SavedReply
        )
        self.secrets = SealedTable(vault, schema.secrets, records.Secret)
        self.has_work = threading.Condition()

    @cached_property
    def index(self) -> Index:
        """The knowledge index."""
        return Index(self.gate)

    def scope(
        self, case: Case, on_event: Callable[[Event], None] = lambda _: None
    ) -> Scope:
        """The case's scope. Its use is not audited unless `on_event` does that."""
        return self.gate.scope_of(case.scope_id, caller=ACTOR, on_event=on_event)

    def key_of(self, *parts: str | bytes) -> bytes:
        """A keyed hash, by which a row can be found without storing the parts."""
        return self.database.keys.lookup.digest(ACTOR, *parts)

    def audit(
        self, actor: str, action: str, target: Case | str, outcome: str = "ok"
    ) -> None:
        """Adds an audit row. Inside a write, it commits with the change."""
        if isinstance(target, Case):
            target = f"case {target.id}"
        audit.record(self.database, [Event(actor, action, outcome, target=target)])

    def member(self, user_id: int) -> records.User:
        """Raises NotFoundError if there is no such user, or they have been deleted."""
        user = self.users.one(user_id)
        if user.role == records.REMOVED:
            raise NotFoundError("This user has been deleted.")
        return user

    def wake_workers(self) -> None:
        with self.has_work:
            self.has_work.notify_all()

    def is_mailbox(self, address: str) -> bool:
        """Whether this is an address that the desk's replies come from."""
        mailbox = self.settings.mailbox_for(address)
        return mailbox is not None and address.lower() == mailbox.address.lower()

    def is_own_address(self, address: str) -> bool:
        """Whether this is a mailbox, or one of the team's other addresses."""
        own = self.settings.own_addresses
        return self.is_mailbox(address) or is_listed(address, own)

    def allow_a_model(self, person_ids: Iterable[int | None]) -> bool:
        """Whether all of these people let their text go to a model."""
        return consent_of_people(self.database, person_ids).model

    def state(self, name: str) -> dict[str, Any]:
        """What `set_state` has stored under this name."""
        query = select(schema.state.c.value).where(schema.state.c.name == name)
        with self.read() as connection:
            return dict(connection.scalar(query) or {})

    def set_state(self, name: str, **changes: Any) -> None:
        """Stores these values, unencrypted, and keeps the name's other values."""
        with self.write() as connection:
            value = self.state(name) | changes
            connection.execute(schema.state.delete().where(schema.state.c.name == name))
            connection.execute(schema.state.insert().values(name=name, value=value))
