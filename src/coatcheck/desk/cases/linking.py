"""Ties a reply that was sent from elsewhere to its case."""

import re
import time

from rapidfuzz import fuzz

from coatcheck.desk.cases import conversation
from coatcheck.desk.channels.mail.parsing import Mail
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.learning import outcomes
from coatcheck.desk.records import ACTIVE, Case, Content, Message
from coatcheck.desk.schema import SUGGESTION_DAYS
from coatcheck.errors import ConflictError, InputError
from coatcheck.store import DAY

_RECENT_DAYS = 30


def find_case(desk: Desk, mail: Mail, *, may_suggest: bool) -> Message | None:
    """Call this in a write. None if the mail has nothing to do with any case; then nothing is stored."""
    content = mail.content
    ours = conversation.related(desk, [content.mail_id, mail.own_id], own_only=True)
    if ours and ours.direction == "out":
        if ours.state in ("sending", "unknown") and may_suggest:
            mark_sent(
                desk, desk.cases.one(ours.case_id), ours
            )  # the Sent folder settles it
        if content.mail_id != ours.mail_id:
            conversation.remember_ids(desk, ours, [content.mail_id])
        return ours
    if content.kind != "person":
        return None
    if earlier := conversation.related(desk, content.references):
        case = desk.cases.one(earlier.case_id)
        is_to_customer = _is_addressed_to(
            content, [case.customer, earlier.sender, *earlier.reply_to, *earlier.to]
        )
        if (
            is_to_customer or may_suggest
        ):  # a forward to a supplier has the same headers, and answers nobody
            return _add(
                desk,
                case,
                mail,
                "headers" if is_to_customer and not _is_internal(desk, content) else "",
                earlier.thread_id,
            )
        return None
    best = candidates(desk, content)[:1] if may_suggest else []
    return _add(desk, best[0], mail, "") if best else None


def _is_addressed_to(content: Content, addresses: list[str]) -> bool:
    return not {each.lower() for each in [*content.to, *content.cc]}.isdisjoint(
        each.lower() for each in addresses
    )


def _is_internal(desk: Desk, content: Content) -> bool:
    mailbox = desk.settings.mailbox
    return mailbox is not None and all(
        each.lower() == mailbox.address.lower() for each in [*content.to, *content.cc]
    )


def _topic_line(subject: str) -> str:
    return (
        re.sub(r"(?i)^(?:\s*(?:re|fwd?|aw|antw|답장|회신)\s?:)+", "", subject)
        .strip()
        .lower()
    )


def candidates(desk: Desk, reply: Content) -> list[Case]:
    """The recipients' recent cases, likeliest first: by subject, then by time."""
    cases = desk.cases.c
    theirs = cases.customer_hash.in_(
        [desk.vault.fingerprint(address) for address in [*reply.to, *reply.cc][:50]]
    )
    is_recent = cases.status.in_(ACTIVE) | (
        cases.updated_at > reply.at - _RECENT_DAYS * DAY
    )
    found = desk.cases.all(
        theirs,
        is_recent,
        cases.created_at <= reply.at + 1,
        order=cases.updated_at.desc(),
        limit=20,
    )
    return sorted(
        found,
        key=lambda case: (
            -round(
                fuzz.token_set_ratio(
                    _topic_line(case.subject), _topic_line(reply.subject)
                )
                / 20
            )
        ),
    )


def suggestions_for(desk: Desk, case: Case) -> list[Message]:
    waiting = desk.messages.all(desk.messages.c.state == "suggested", limit=500)
    return [
        each
        for each in waiting
        if each.case_id == case.id
        or (_is_addressed_to(each, [case.customer]) and case.created_at <= each.at + 1)
    ]


def _add(
    desk: Desk, case: Case, mail: Mail, linked_by: str, thread_id: int | None = None
) -> Message:
    thread_id = thread_id or conversation.thread_for(
        desk, case, "email" if mail.content.sender else case.channel
    )
    expiry = time.time() + SUGGESTION_DAYS * DAY
    message = conversation.append(
        desk,
        case,
        mail.content,
        mail.files,
        thread_id=thread_id,
        direction="out",
        state="suggested",
        lease_until=expiry,
        linked_by=linked_by,
    )
    if linked_by:
        mark_sent(desk, case, message)
    return message


def mark_sent(desk: Desk, case: Case, reply: Message) -> None:
    """The case counts as answered, unless the customer has written again since."""
    messages = desk.messages.c
    desk.messages.set(reply, state="sent", lease_until=None)
    outcomes.judge(desk, case, reply)
    is_overtaken = desk.messages.count(
        messages.case_id == case.id,
        messages.direction == "in",
        messages.kind == "person",
        messages.at > reply.at + 1,
    )
    answered = (
        {"status": "waiting", "draft_at": None}
        if case.status in ACTIVE and not is_overtaken
        else {}
    )
    first_reply_at = min(reply.at, case.first_reply_at or reply.at)
    if (
        reply.linked_by == "desk"
    ):  # its author wrote it on this revision, and queueing it moved that on
        desk.cases.set(case, **answered, first_reply_at=first_reply_at, alert="")
    else:
        conversation.touch(
            desk,
            case,
            **answered,
            first_reply_at=first_reply_at,
            updated_at=max(case.updated_at, reply.at),
        )
    desk.audit(
        f"user {reply.author_id}" if reply.author_id else ACTOR,
        "send" if reply.linked_by == "desk" else "link",
        case,
    )


def link(desk: Desk, actor_id: int, case_id: int, message_id: int) -> None:
    with desk.write():
        case, reply = desk.cases.one(case_id), desk.messages.one(message_id)
        if reply.state != "suggested":
            raise ConflictError("Somebody has already dealt with this reply.")
        if reply.case_id != case.id:
            conversation.move(
                desk, reply, case, conversation.thread_for(desk, case, "email")
            )
        desk.messages.set(reply, linked_by="suggestion", author_id=actor_id)
        mark_sent(desk, case, reply)


def attach(desk: Desk, actor_id: int, case_id: int, mail: Mail, linked_by: str) -> None:
    """An uploaded mail, or pasted text."""
    if not mail.content.text.strip():
        raise InputError("The reply is empty.")
    with desk.write():
        if (
            known := conversation.related(desk, [mail.content.mail_id], own_only=True)
        ) is not None:
            raise ConflictError(
                "This mail is already on a case."
                if known.direction == "out"
                else "This is the customer's mail, not a reply."
            )
        desk.messages.set(
            _add(desk, desk.cases.one(case_id), mail, linked_by), author_id=actor_id
        )


def unlink(desk: Desk, actor: str, message_id: int) -> None:
    """The reply becomes a suggestion again, so that it can be linked elsewhere or dismissed."""
    messages = desk.messages.c
    with desk.write():
        reply = desk.messages.one(message_id)
        if reply.state != "sent" or reply.linked_by == "desk":
            raise ConflictError("Only a reply that was linked can be unlinked.")
        case, expiry = (
            desk.cases.one(reply.case_id),
            time.time() + SUGGESTION_DAYS * DAY,
        )
        desk.messages.set(
            reply,
            state="suggested",
            lease_until=expiry,
            linked_by="",
            outcome="",
            draft_id=None,
            distance=None,
        )
        replies = desk.messages.all(
            messages.case_id == case.id, messages.state == "sent", order=messages.at
        )
        is_unanswered = case.status == "waiting" and not any(
            each.at > reply.at for each in replies
        )
        conversation.touch(
            desk,
            case,
            first_reply_at=replies[0].at if replies else None,
            status="open" if is_unanswered else case.status,
        )
        desk.audit(actor, "unlink", case)


def dismiss(desk: Desk, message_id: int) -> None:
    desk.messages.delete(
        desk.messages.c.id == message_id, desk.messages.c.state == "suggested"
    )
