"""Adds messages to cases, and finds the case that a mail belongs to."""

import time
from collections.abc import Sequence
from typing import Any, cast

from sqlalchemy import bindparam, select

from coatcheck.desk import fulltext, quotes, schema
from coatcheck.desk.cases import triage
from coatcheck.desk.channels.mail.parsing import File, text_of_html
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.records import Attachment, Case, Channel, Content, Message
from coatcheck.gate import Scope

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
    locker, guess = (
        desk.vault.create_scope(),
        triage.by_keywords(f"{first.subject}\n{first.text}", desk.settings),
    )
    if first.sender:
        desk.gate.scope_of(locker.id, subject=first.sender, caller=ACTOR).attribute(
            name=first.name
        )
    case = Case(
        scope_id=locker.id,
        customer=first.sender,
        customer_hash=desk.vault.fingerprint(first.sender) if first.sender else None,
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
    with desk.write() as connection:
        return int(
            connection.execute(
                _NEW_THREAD, {"case_id": case.id, "channel": channel}
            ).scalar_one()
        )


def thread_for(desk: Desk, case: Case, channel: str) -> int:
    """The case's latest thread of this channel."""
    threads = schema.threads.c
    with desk.write() as connection:
        latest = connection.scalar(
            select(threads.id)
            .where(threads.case_id == case.id, threads.channel == channel)
            .order_by(threads.id.desc())
        )
        return latest or new_thread(desk, case, channel)


def channels_of(desk: Desk, case: Case) -> dict[int, str]:
    with desk.read() as connection:
        return {
            row.id: row.channel
            for row in connection.execute(
                select(schema.threads).where(schema.threads.c.case_id == case.id)
            )
        }


def related(
    desk: Desk, keys: Sequence[str], *, own_only: bool = False
) -> Message | None:
    """The message that has one of these ids, the last one first, or failing that, one that refers to it."""
    hashes = [desk.key_of("reference", key) for key in keys if key]
    with desk.read() as connection:
        rows = [
            row
            for row in connection.execute(_REFERRING, {"hashes": hashes})
            if row.is_own or not own_only
        ]
        best = max(
            rows,
            key=lambda row: (row.is_own, hashes.index(row.key_hash), row.message_id),
            default=None,
        )
        return desk.messages.one(best.message_id) if best else None


def remember_ids(
    desk: Desk, message: Message, own: Sequence[str], others: Sequence[str] = ()
) -> None:
    keys = dict.fromkeys(others, False) | dict.fromkeys(filter(None, own), True)
    rows = [
        {
            "key_hash": desk.key_of("reference", key),
            "message_id": message.id,
            "is_own": is_own,
        }
        for key, is_own in keys.items()
    ]
    with desk.write() as connection:
        if rows:
            connection.execute(schema.references.insert(), rows)


def searchable(content: Content) -> str:
    """Labelled as in a mail, so that the detector reads names and addresses for what they are."""
    name = f'full_name: "{content.name}"\n' * bool(content.name)
    people = ", ".join([content.sender, *content.to, *content.cc, *content.reply_to])
    return f"{name}{people}\n{content.subject}\n{content.text or text_of_html(content.html)}"


def index(desk: Desk, scope: Scope, message: Message) -> None:
    """Also how the case's scope comes to know the message's values."""
    with desk.write() as connection:
        masked = (
            scope.learn(searchable(message))
            .replace("[hidden]", " ")
            .removeprefix("full_name:")
        )
        fulltext.put(connection, desk.database.keys.lookup, message.id, masked)


def append(
    desk: Desk, case: Case, content: Content, files: Sequence[File] = (), **fields: Any
) -> Message:
    """Call this in the write that read the case."""
    message = desk.messages.add(
        Message(**vars(content), scope_id=case.scope_id, case_id=case.id, **fields)
    )
    for name, media_type, data in files:
        desk.attachments.add(
            Attachment(
                scope_id=case.scope_id,
                message_id=message.id,
                filename=name,
                media_type=media_type,
                size=len(data),
            ),
            data,
        )
    remember_ids(desk, message, [content.mail_id], content.references)
    index(desk, scope := desk.scope(case), message)
    if (
        message.direction == "in"
        and message.kind == "person"
        and case.customer
        and message.sender.lower() == case.customer.lower()
    ):
        scope.attribute(
            name=message.name,
            text=message.sender
            + " "
            + quotes.before_forward(quotes.own_words(message.text)),
        )
    return message


def messages_of(desk: Desk, case: Case) -> list[Message]:
    return desk.messages.all(
        desk.messages.c.case_id == case.id,
        desk.messages.c.state != "suggested",
        order=desk.messages.c.at,
    )


def touch(desk: Desk, case: Case, **changes: Any) -> None:
    """The conversation has changed, so any reply written before now is stale."""
    desk.cases.set(
        case, revision=case.revision + 1, **{"updated_at": time.time()} | changes
    )


def move(desk: Desk, message: Message, case: Case, thread_id: int) -> None:
    """Sealed again under the other case's key, whose scope learns its values."""
    for attachment in desk.attachments.all(desk.attachments.c.message_id == message.id):
        desk.attachments.move(attachment, case.scope_id)
    desk.messages.move(message, case.scope_id, case_id=case.id, thread_id=thread_id)
    index(desk, desk.scope(case), message)
