"""Opens cases, adds messages to them, and finds the message that another answers."""

import time
from collections.abc import Sequence
from typing import Any, cast

from sqlalchemy import Row, bindparam, select

from coatcheck.desk import fulltext, quotes, schema
from coatcheck.desk.cases import triage
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.html_text import text_of_html
from coatcheck.desk.records import (
    ACTIVE,
    Attachment,
    Case,
    Channel,
    Content,
    File,
    Message,
)
from coatcheck.gate import Scope
from coatcheck.gate.tokens import HIDDEN

_REFERRING = (
    select(schema.references)
    .join(schema.messages)
    .where(
        schema.references.c.key_hash.in_(bindparam("hashes", expanding=True)),
        schema.messages.c.state != "suggested",
    )
)
_NEW_THREAD = schema.threads.insert().returning(schema.threads.c.id)


def open_case(desk: Desk, first: Content, channel: str) -> Case:
    """A case with a scope of its own and no messages yet, for the sender of `first`."""
    scope_id = desk.vault.create_scope().id
    customer_hash = None
    if first.sender:
        scope = desk.gate.scope_of(scope_id, subject=first.sender, caller=ACTOR)
        scope.attribute(name=first.name)
        customer_hash = desk.vault.fingerprint(first.sender)
    guess = triage.by_keywords(f"{first.subject}\n{first.text}", desk.settings)
    case = Case(
        scope_id=scope_id,
        customer=first.sender,
        customer_hash=customer_hash,
        name=first.name,
        subject=first.subject or " ".join(first.text.split()[:12])[:200],
        channel=cast(Channel, channel),
        created_at=first.at,
        updated_at=first.at,
        due_at=first.at + triage.allowed_seconds(guess.priority, desk.settings),
        **guess._asdict(),
    )
    return desk.cases.add(case)


def new_thread(desk: Desk, case: Case, channel: str) -> int:
    row = {"case_id": case.id, "channel": channel}
    with desk.write() as connection:
        return int(connection.execute(_NEW_THREAD, row).scalar_one())


def thread_for(desk: Desk, case: Case, channel: str) -> int:
    """The id of the case's latest thread of this channel, made if there is none."""
    threads = schema.threads.c
    ids = select(threads.id).where(
        threads.case_id == case.id, threads.channel == channel
    )
    with desk.write() as connection:
        latest = connection.scalar(ids.order_by(threads.id.desc()))
        return latest or new_thread(desk, case, channel)


def channels_of(desk: Desk, case: Case) -> dict[int, str]:
    """The channel of each of the case's threads, by thread id."""
    threads = select(schema.threads).where(schema.threads.c.case_id == case.id)
    with desk.read() as connection:
        return {row.id: row.channel for row in connection.execute(threads)}


def related(
    desk: Desk, ids: Sequence[str], *, own_only: bool = False
) -> Message | None:
    """The message that has one of these mail or thread ids, the last id first.

    Failing that, and unless `own_only`, a message that refers to one of them.
    """
    hashes = [desk.key_of("reference", each) for each in ids if each]

    def closeness(row: Row[*tuple[Any, ...]]) -> tuple[bool, int, int]:
        return row.is_own, hashes.index(row.key_hash), row.message_id

    with desk.read() as connection:
        rows = connection.execute(_REFERRING, {"hashes": hashes}).all()
        if own_only:
            rows = [row for row in rows if row.is_own]
        if not rows:
            return None
        return desk.messages.one(max(rows, key=closeness).message_id)


def store_ids(
    desk: Desk, message: Message, own: Sequence[str], referred: Sequence[str] = ()
) -> None:
    """Lets `related` find the message by its own ids, and those that it refers to."""
    ids = dict.fromkeys(referred, False) | dict.fromkeys(filter(None, own), True)
    rows = []
    for each, is_own in ids.items():
        key_hash = desk.key_of("reference", each)
        rows.append({"key_hash": key_hash, "message_id": message.id, "is_own": is_own})
    with desk.write() as connection:
        if rows:
            connection.execute(schema.references.insert(), rows)


def searchable(content: Content) -> str:
    """A message's people, subject and text, as the detector should read them."""
    addresses = ", ".join([content.sender, *content.to, *content.cc, *content.reply_to])
    lines = [addresses, content.subject, content.text or text_of_html(content.html)]
    if content.name:
        # The label makes the detector take any name for one.
        lines.insert(0, f'full_name: "{content.name}"')
    return "\n".join(lines)


def index(desk: Desk, scope: Scope, message: Message) -> None:
    """Adds the message's values to the scope, and its other words to the search."""
    with desk.write() as connection:
        redacted = scope.learn(searchable(message))
        words = redacted.replace(HIDDEN, " ").removeprefix("full_name:")
        fulltext.put(connection, desk.database.keys.lookup, message.id, words)


def append(
    desk: Desk, case: Case, content: Content, files: Sequence[File] = (), **fields: Any
) -> Message:
    """Stores and indexes a message. Call this in the write that read the case."""
    message = Message(
        **vars(content), scope_id=case.scope_id, case_id=case.id, **fields
    )
    desk.messages.add(message)
    for file in files:
        _add_attachment(desk, message, file)
    store_ids(desk, message, [content.mail_id], content.references)
    scope = desk.scope(case)
    index(desk, scope, message)
    if message.is_question and case.customer and case.is_customer(message.sender):
        own_text = quotes.before_forward(quotes.own_words(message.text))
        scope.attribute(name=message.name, text=f"{message.sender} {own_text}")
    return message


def _add_attachment(desk: Desk, message: Message, file: File) -> None:
    attachment = Attachment(
        scope_id=message.scope_id,
        message_id=message.id,
        filename=file.name,
        media_type=file.media_type,
        size=len(file.content),
    )
    desk.attachments.add(attachment, file.content)


def messages_of(desk: Desk, case: Case) -> list[Message]:
    """The case's messages, oldest first, without replies that are only suggested."""
    messages = desk.messages.c
    return desk.messages.all(
        messages.case_id == case.id, messages.state != "suggested", order=messages.at
    )


def touch(desk: Desk, case: Case, **changes: Any) -> None:
    """Starts a new revision of the case, so any reply written before now is stale."""
    changes.setdefault("updated_at", time.time())
    desk.cases.set(case, revision=case.revision + 1, **changes)


def changes_to_reopen(desk: Desk, case: Case, at: float) -> dict[str, Any]:
    """The columns to set so that the case awaits an answer; none if it does already."""
    if case.status in ACTIVE:
        return {}
    reopened = case.reopened
    if case.status == "resolved":
        reopened += 1
    return {
        "status": "open",
        "resolved_at": None,
        "due_at": at + triage.allowed_seconds(case.priority, desk.settings),
        "reopened": reopened,
    }


def move(desk: Desk, message: Message, case: Case, thread_id: int) -> None:
    """Moves a message under another case's key, and adds its values to that scope."""
    for attachment in desk.attachments.all(desk.attachments.c.message_id == message.id):
        desk.attachments.move(attachment, case.scope_id)
    desk.messages.move(message, case.scope_id, case_id=case.id, thread_id=thread_id)
    index(desk, desk.scope(case), message)
