"""Invented customers and their cases, as mail or written straight into a desk's tables."""

import os
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from email.message import EmailMessage
from email.utils import formataddr, formatdate
from typing import Any, NamedTuple

from sqlalchemy import Table

from benchmarks.detection.accuracy import SUPPORT, read_examples
from coatcheck.desk import fulltext, schema
from coatcheck.desk.cases import triage
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case, Content, Message, Status
from coatcheck.gate.tokens import HIDDEN, make
from coatcheck.store.keys import Key
from coatcheck.store.tables import DAY
from coatcheck.vault.entry import Entry
from coatcheck.vault.people import Identity
from coatcheck.vault.records import Record
from coatcheck.vault.rows import entry_row
from coatcheck.vault.scope_key import ScopeKey
from coatcheck.vault.tables import entries, scopes
from coatcheck.vault.vault import KEPT, expiry

SHOP = "help@shop.example"
CASES_EACH = 4
_TEXTS = [example.text for example in read_examples(SUPPORT)]
_GIVEN = "Anouk Bram Chloe Daan Elif Femke Grace Hugo Imran Jasper Keisha Lotte Marek Nadia Owen Pieter".split()
_FAMILY = "Aalders Brouwer Castillo Dekker Eriksen Fontaine Goossens Hendriks Iqbal Jacobs Kowalski".split()
_SUBJECTS = ["Parcel is late", "Pakket niet bezorgd", "환불 문의드립니다", "Invoice question", "배송이 늦어요"]
_ANSWER = "Thank you for writing. We have looked into it and will put it right today. Kind regards, the shop"
_STATUSES: list[Status] = ["new", "open", "waiting", "resolved"]
_SHARES = [5, 5, 10, 80]
_DAYS = 700
_BATCH = 5000


class Customer(NamedTuple):
    name: str
    address: str
    phone: str


def customer(number: int) -> Customer:
    name = f"{_GIVEN[number % len(_GIVEN)]} {_FAMILY[number % len(_FAMILY)]}"
    return Customer(name, f"{name.lower().replace(' ', '.')}{number}@postvak.example", f"06 {30_000_000 + number}")


def question(number: int, who: Customer, body: str, at: float) -> Content:
    """The order number makes each text new to every cache."""
    return Content(
        sender=who.address,
        name=who.name,
        to=[SHOP],
        subject=_SUBJECTS[number % len(_SUBJECTS)],
        text=f"Order {500_000 + number}. {body}\n\n{who.name}\n{who.phone}",
        mail_id=f"<{number}@postvak.example>",
        at=at,
    )


def mails(numbers: range) -> Iterator[EmailMessage]:
    for number in numbers:
        body = " ".join(random.Random(number).sample(_TEXTS, 2))
        content = question(number, customer(number), body, time.time())
        mail = EmailMessage()
        mail["From"] = formataddr((content.name, content.sender))
        mail["To"] = SHOP
        mail["Subject"] = content.subject
        mail["Date"] = formatdate(content.at)
        mail["Message-ID"] = content.mail_id
        mail.set_content(content.text, cte="quoted-printable")
        yield mail


class History:
    """The rows that intake would write, without its scan of each mail: every body is scanned once, beforehand."""

    def __init__(self, desk: Desk, count: int, assignees: Sequence[int]) -> None:
        self._desk = desk
        self._count = count
        self._assignees = [None, *assignees]
        self._random = random.Random(0)
        self._began = time.time() - _DAYS * DAY
        self._rows: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._found = {
            text: [(each.label, text[each.start : each.end]) for each in desk.gate.scan(text)] for text in _TEXTS
        }
        self._redacted = {text: desk.gate.redact(text).replace(HIDDEN, " ") for text in _TEXTS}
        self._triage = {text: triage.by_keywords(text, desk.settings) for text in _TEXTS}

    def write(self) -> None:
        for first in range(1, self._count + 1, _BATCH):
            with self._desk.write() as connection:
                for number in range(first, min(first + _BATCH, self._count + 1)):
                    self._add_case(number)
                for table, rows in self._rows.items():
                    connection.execute(table.insert(), rows)
            self._rows.clear()

    def _add_case(self, number: int) -> None:
        customers = self._count // CASES_EACH
        who = customer(number % customers)
        person_id = (number - 1) % customers + 1
        if number <= customers:
            self._add_person(who)
        body = self._random.choice(_TEXTS)
        at = self._began + number / self._count * _DAYS * DAY
        [status] = self._random.choices(_STATUSES, _SHARES)
        scope_key = self._add_scope(who, body)
        asked = question(number, who, body, at)
        is_answered = status in ("waiting", "resolved")
        case = Case(
            id=number,
            scope_id=scope_key.id,
            customer=who.address,
            customer_hash=self._desk.vault.fingerprint(who.address),
            person_id=person_id,
            name=who.name,
            subject=asked.subject,
            channel="email",
            created_at=at,
            updated_at=at,
            due_at=at + DAY,
            status=status,
            assignee_id=self._random.choice(self._assignees),
            first_reply_at=at if is_answered else None,
            resolved_at=at if status == "resolved" else None,
            **self._triage[body]._asdict(),
        )
        self._add_sealed(schema.cases, scope_key, case)
        self._rows[schema.threads].append({"id": number, "case_id": number, "channel": "email"})
        place: dict[str, Any] = {"scope_id": scope_key.id, "case_id": number, "thread_id": number}
        place["person_id"] = person_id
        words = f"{asked.subject} Order {500_000 + number} {self._redacted[body]}"
        self._add_message(scope_key, Message(**vars(asked), **place, id=2 * number, direction="in"), words)
        if is_answered:
            reply = Content(sender=SHOP, to=[who.address], text=_ANSWER, mail_id=f"<{number}@shop.example>", at=at)
            sent = Message(**vars(reply), **place, id=2 * number + 1, direction="out", state="sent", outcome="no draft")
            self._add_message(scope_key, sent, _ANSWER)

    def _add_person(self, who: Customer) -> None:
        person = self._desk.people.create(Identity("contact", who.address, "sender"), is_verified=True)
        shown = [Identity("name", who.name, "sender"), Identity("given", who.phone, "own words")]
        self._desk.people.learn(person, shown)

    def _add_scope(self, who: Customer, body: str) -> ScopeKey:
        scope_key = ScopeKey(os.urandom(16).hex(), Key.generate())
        database = self._desk.database
        wrapped = database.keys.master.known[0].wrap(scope_key.key, scope_key.id)
        self._rows[scopes].append(
            {"id": scope_key.id, "wrapped_key": wrapped, "days": KEPT, "expires_at": expiry(KEPT)}
        )
        own = list(zip(("PERSON", "EMAIL", "PHONE"), who, strict=True))
        held = [("", Entry("subject", "", who.address)), ("", Entry("own", "PERSON", who.name))]
        held += [
            (make(os.urandom(32), "opaque", label), Entry("open", label, value))
            for label, value in [*own, ("EMAIL", SHOP), *self._found[body]]
        ]
        self._rows[entries] += [entry_row(database, scope_key, *each) for each in held]
        return scope_key

    def _add_message(self, scope_key: ScopeKey, message: Message, words: str) -> None:
        self._add_sealed(schema.messages, scope_key, message)
        key = self._desk.key_of("reference", message.mail_id)
        self._rows[schema.references].append({"key_hash": key, "message_id": message.id, "is_own": True})
        self._rows[schema.ledger].append({"identity_hash": os.urandom(32), "at": time.time(), "message_id": message.id})
        with self._desk.write() as connection:
            fulltext.put(connection, self._desk.database.keys.lookup, message.id, words)

    def _add_sealed(self, table: Table, scope_key: ScopeKey, record: Record) -> None:
        row = dict(vars(record))
        hidden = {name: row.pop(name) for name in vars(record) if name not in table.c}
        self._rows[table].append(row | {"sealed": scope_key.seal(table.name, hidden)})
