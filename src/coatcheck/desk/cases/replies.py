"""A person's decision to send. All its conditions are checked in the transaction that queues the mail."""

import hmac
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from email.utils import make_msgid

from coatcheck.desk.cases import actions, conversation, linking
from coatcheck.desk.channels.mail.parsing import DAEMON, File
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case, Content, Message, User
from coatcheck.errors import ConflictError, InputError, SetupError, TooLargeError

LARGEST_ATTACHMENTS = 20 << 20
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~\-]+@[\w.\-]+", re.ASCII)


@dataclass
class Reply:
    text: str
    recipients: Sequence[str]
    seen_revision: int
    files: Sequence[File] = ()
    confirmation: str = ""


class ConfirmationNeededError(ConflictError):
    """The reply would go to somebody whom its evidence was not fetched for."""

    def __init__(
        self, strangers: list[str], values: list[str], confirmation: str
    ) -> None:
        super().__init__("Confirm that these people may see this reply.")
        self.strangers, self.values, self.confirmation = strangers, values, confirmation


def possible_recipients(
    desk: Desk, case: Case, messages: Sequence[Message]
) -> list[str]:
    """The customer first, then whoever else took part."""
    everyone = [
        case.customer,
        *(
            each
            for m in messages
            if m.kind == "person"
            for each in (m.sender, *m.reply_to, *m.to, *m.cc)
        ),
    ]
    mailbox = desk.settings.mailbox.address.lower() if desk.settings.mailbox else ""
    usable = (
        each
        for each in everyone
        if _ADDRESS.fullmatch(each)
        and not DAEMON.match(each)
        and each.lower() != mailbox
    )
    return (
        list({each.lower(): each for each in reversed(list(usable))}.values())[::-1]
        if case.customer or messages
        else []
    )


def queue(desk: Desk, user: User, case_id: int, reply: Reply) -> Message:
    mailbox = desk.settings.mailbox
    if mailbox is None or mailbox.smtp is None:
        raise SetupError(
            "No SMTP server is set, so the desk cannot send. Send the reply yourself, then record it here."
        )
    reply.text = reply.text.replace("\r\n", "\n").strip()
    with desk.write():
        case = desk.cases.one(case_id)
        _refuse_unless_safe(desk, case, reply)
        answered = next(
            (
                each
                for each in reversed(conversation.messages_of(desk, case))
                if each.mail_id and each.direction == "in" and each.kind == "person"
            ),
            None,
        )
        subject = " ".join(
            (
                answered.subject if answered and answered.subject else case.subject
            ).split()
        )
        content = Content(
            sender=mailbox.address,
            name=mailbox.name,
            to=list(reply.recipients),
            subject=subject if subject.lower().startswith("re:") else f"Re: {subject}",
            text=reply.text,
            mail_id=make_msgid(domain=mailbox.address.rpartition("@")[2]),
            references=[*answered.references[-20:], answered.mail_id]
            if answered
            else [],
        )
        thread_id = (
            answered.thread_id
            if answered
            else conversation.thread_for(desk, case, "email")
        )
        fields = {
            "direction": "out",
            "state": "queued",
            "linked_by": "desk",
            "author_id": user.id,
        }
        message = conversation.append(
            desk, case, content, reply.files, thread_id=thread_id, **fields
        )
        conversation.touch(desk, case, assignee_id=case.assignee_id or user.id)
        actions.keep_composition(desk, user, case.id, "")
        desk.audit(
            user.actor,
            "approve reply",
            case,
            "to others, confirmed" if reply.confirmation else "ok",
        )
    desk.wake_workers()
    return message


def _refuse_unless_safe(desk: Desk, case: Case, reply: Reply) -> None:
    if reply.seen_revision != case.revision:
        raise ConflictError(
            "The case has changed since you wrote this. Read the latest message, then send again."
        )
    if not reply.text:
        raise InputError("The reply is empty.")
    if not reply.recipients or not all(
        _ADDRESS.fullmatch(each) and not DAEMON.match(each) for each in reply.recipients
    ):
        raise InputError(
            "Choose a recipient with an e-mail address that a person reads."
        )
    if sum(len(file.content) for file in reply.files) > LARGEST_ATTACHMENTS:
        raise TooLargeError("Attachments may be 20 MB together.")
    scope = desk.scope(case)
    if scope.unopened(reply.text):
        raise InputError(
            "The reply holds a token or a [hidden] mark. Replace it with what the customer should read."
        )
    if strangers := [
        each for each in reply.recipients if each.lower() != case.customer.lower()
    ]:
        expected = desk.key_of(
            "confirmation", str(case.id), repr(sorted(reply.recipients)), reply.text
        ).hex()
        if not hmac.compare_digest(expected.encode(), reply.confirmation.encode()):
            raise ConfirmationNeededError(
                strangers,
                [
                    value
                    for value in scope.values()
                    if value.lower() in reply.text.lower()
                ],
                expected,
            )


def settle(desk: Desk, user: User, message_id: int, *, was_sent: bool) -> None:
    """A person decides about a send that failed or may have. If it did not leave, it returns to their composer."""
    with desk.write():
        message = desk.messages.one(message_id)
        case = desk.cases.one(message.case_id)
        if message.state not in ("unknown", "failed"):
            raise ConflictError("Somebody has already dealt with this reply.")
        if was_sent:
            linking.mark_sent(desk, case, message)
        else:
            actions.keep_composition(desk, user, case.id, message.text)
            desk.messages.set(message, state="failed")
            conversation.touch(desk, case, alert="", updated_at=time.time())
        desk.audit(
            user.actor, "settle send", case, "was sent" if was_sent else "was not sent"
        )
