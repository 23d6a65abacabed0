"""The one way in, for every channel. A message and its ledger row commit together, or not at all."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, select

from coatcheck.desk import schema
from coatcheck.desk.cases import conversation, linking, triage
from coatcheck.desk.channels.mail import parsing
from coatcheck.desk.channels.mail.parsing import DAEMON, File, Mail
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import ACTIVE, Case, Channel, Content, Message, Quarantined
from coatcheck.errors import InputError

_KEPT_OF_OVERSIZED = 1 << 20
_SEEN = (
    select(schema.messages.c.case_id, schema.messages.c.id)
    .select_from(schema.ledger.outerjoin(schema.messages))
    .where(schema.ledger.c.identity_hash == bindparam("identity"))
)


class Taken(NamedTuple):
    result: Literal[
        "added", "duplicate", "linked", "suggested", "unrelated", "quarantined"
    ]
    case_id: int | None = None
    message_id: int | None = None


@dataclass
class Arrival:
    identity: str
    channel: Channel
    content: Content
    files: Sequence[File] = ()
    case_id: int | None = None
    thread: str = ""  # the sender's own id for a chat or a call
    draft: bool = True
    place: dict[str, Any] = field(
        default_factory=dict
    )  # mailbox, uid_validity and uid, for the ledger


def _seen(desk: Desk, identity: str | bytes) -> Taken | None:
    with desk.read() as connection:
        row = connection.execute(
            _SEEN, {"identity": desk.key_of("identity", identity)}
        ).first()
    return Taken("duplicate", *row) if row else None


def _enter(
    desk: Desk, identity: str | bytes, taken: Taken, place: dict[str, Any]
) -> Taken:
    with desk.write() as connection:
        row = {
            "identity_hash": desk.key_of("identity", identity),
            "at": time.time(),
            "message_id": taken.message_id,
        }
        connection.execute(schema.ledger.insert(), row | place)
    return taken


def take(desk: Desk, arrival: Arrival) -> Taken:
    content = arrival.content
    if seen := _seen(desk, arrival.identity):
        return seen
    desk.gate.scope(on_event=lambda _: None).learn(
        conversation.searchable(content)
    )  # scanned now, outside the write lock
    with desk.write():
        if seen := _seen(desk, arrival.identity):
            return seen
        earlier = conversation.related(
            desk, [content.mail_id, *content.references, arrival.thread]
        )
        case_id = arrival.case_id or (earlier.case_id if earlier else None)
        case = (
            desk.cases.one(case_id)
            if case_id
            else conversation.open_case(desk, content, arrival.channel)
        )
        thread_id = (
            earlier.thread_id
            if earlier and earlier.case_id == case.id
            else conversation.new_thread(desk, case, arrival.channel)
        )
        message = conversation.append(
            desk, case, content, arrival.files, thread_id=thread_id, direction="in"
        )
        conversation.remember_ids(desk, message, [arrival.thread])
        _react(desk, case, message, is_new=not case_id, draft=arrival.draft)
        taken = _enter(
            desk, arrival.identity, Taken("added", case.id, message.id), arrival.place
        )
    desk.wake_workers()
    return taken


def _react(
    desk: Desk, case: Case, message: Message, *, is_new: bool, draft: bool
) -> None:
    """Automatic mail is never drafted for. A bounce needs a person; an absence notice does not."""
    if message.kind == "person":
        is_history = (
            not draft
            and case.first_reply_at is not None
            and message.at < case.updated_at
        )
        changes = {} if is_history else reopening(desk, case, message.at)
        conversation.touch(
            desk,
            case,
            **changes,
            updated_at=max(message.at, case.updated_at),
            draft_at=time.time() if draft else case.draft_at,
        )
    elif is_new:
        is_notice = message.kind == "bounce" or bool(message.references)
        desk.cases.set(
            case,
            topic=triage.AUTOMATIC,
            **{"status": "resolved", "resolved_at": time.time()} if is_notice else {},
        )
    elif message.kind == "bounce":
        conversation.touch(
            desk, case, **reopening(desk, case, time.time()), alert="bounced"
        )


def reopening(desk: Desk, case: Case, at: float) -> dict[str, Any]:
    if case.status in ACTIVE:
        return {}
    due_at = at + triage.allowed_seconds(case.priority, desk.settings)
    return {
        "status": "open",
        "resolved_at": None,
        "due_at": due_at,
        "reopened": case.reopened + (case.status == "resolved"),
    }


def take_mail(
    desk: Desk,
    raw: bytes,
    *,
    was_sent: bool = False,
    draft: bool = True,
    case_id: int | None = None,
    **place: Any,
) -> Taken:
    """`was_sent` is for the Sent folder, from which only replies to cases are stored."""
    try:
        mail = parsing.parse(raw)
    except InputError as error:
        return (
            Taken("unrelated") if was_sent else quarantine(desk, raw, str(error), place)
        )
    if was_sent or desk.is_own_address(mail.content.sender):
        with desk.write():
            if seen := _seen(desk, mail.identity):
                return seen
            taken = _take_reply(desk, mail, was_sent)
            if was_sent or taken.result != "unrelated":
                return _enter(desk, mail.identity, taken, place)
    if len(mail.content.reply_to) == 1 and (
        desk.is_own_address(mail.content.sender) or DAEMON.match(mail.content.sender)
    ):
        mail.content.kind = (
            "person"
            if mail.content.kind == "automatic" and not mail.content.references
            else mail.content.kind
        )  # a web form
    return take(
        desk,
        Arrival(
            mail.identity,
            "email",
            mail.content,
            mail.files,
            case_id,
            draft=draft,
            place=place,
        ),
    )


def _take_reply(desk: Desk, mail: Mail, was_sent: bool) -> Taken:
    """Outside the Sent folder our address may be a colleague's question, or forged: only headers link it."""
    message = linking.find_case(desk, mail, may_suggest=was_sent)
    if message is None:
        return Taken("unrelated")
    return Taken(
        "suggested" if message.state == "suggested" else "linked",
        message.case_id,
        message.id,
    )


def quarantine(
    desk: Desk, raw: bytes, reason: str, place: dict[str, Any], size: int | None = None
) -> Taken:
    """Of a mail that is too large only the beginning is kept; its file or mailbox still has it all."""
    kept = raw if len(raw) <= parsing.LARGEST_MAIL else raw[:_KEPT_OF_OVERSIZED]
    with desk.write():
        if seen := _seen(desk, identity := b"".join(kept.split())):
            return seen
        record = Quarantined(
            scope_id=desk.vault.create_scope().id,
            at=time.time(),
            reason=reason,
            size=size or len(raw),
        )
        desk.quarantine.add(record, kept)
        desk.gate.scope_of(record.scope_id).learn(
            kept[:20_000].decode(errors="replace")
        )  # so that erasure finds it
        return _enter(desk, identity, Taken("quarantined"), place)


def other_open_cases(desk: Desk, case: Case) -> list[Case]:
    cases = desk.cases.c
    theirs = cases.customer_hash.in_(desk.vault.fingerprints(case.customer))
    return (
        desk.cases.all(
            theirs,
            cases.id != case.id,
            cases.status != "resolved",
            order=cases.id.desc(),
            limit=10,
        )
        if case.customer
        else []
    )
