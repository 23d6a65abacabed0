"""The one way out. A mail is marked as `sending` before it is sent, so it is never sent twice."""

import smtplib
import time
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import formataddr, formatdate
from typing import Literal

from coatcheck.desk.cases import conversation, intake, linking
from coatcheck.desk.channels.mail import servers
from coatcheck.desk.channels.mail.parsing import REPLY_HEADER
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.records import Message
from coatcheck.errors import CoatcheckError, NotFoundError, UpstreamError

Ending = tuple[Literal["sent", "failed", "unknown"], str]
_UNKNOWN = "The mail server did not say whether it took this mail."
_SMTP_STEPS = 8


def send_next(desk: Desk) -> bool:
    """Was there a reply to send?"""
    messages, mailbox = desk.messages.c, desk.settings.mailbox
    for abandoned in desk.messages.all(
        messages.state == "sending", messages.lease_until < time.time()
    ):
        _finish(desk, abandoned.id, ("unknown", _UNKNOWN))
    if mailbox is None or not desk.messages.count(messages.state == "queued"):
        return False
    with desk.write():
        if (message := desk.messages.first(messages.state == "queued")) is None:
            return False
        desk.messages.set(
            message,
            state="sending",
            lease_until=time.time() + _SMTP_STEPS * mailbox.timeout,
        )
    _finish(desk, message.id, _deliver(desk, message))
    return True


def _as_mail(desk: Desk, message: Message) -> bytes:
    mail = EmailMessage(
        EmailPolicy(linesep="\r\n", cte_type="7bit", refold_source="none")
    )
    mail["From"], mail["To"], mail["Subject"] = (
        formataddr((message.name, message.sender)),
        ", ".join(message.to),
        message.subject,
    )
    mail["Date"] = formatdate(message.at, localtime=True)
    # Long ids must not be folded into encoded words, or no client would thread the reply.
    ids = {"Message-ID": message.mail_id, REPLY_HEADER: message.mail_id}
    if references := [each for each in message.references if each.isascii()]:
        ids |= {"In-Reply-To": references[-1], "References": "\n ".join(references)}
    for name, value in ids.items():
        mail.set_raw(name, value)
    mail.set_content(message.text, cte="quoted-printable")
    for attachment in desk.attachments.all(desk.attachments.c.message_id == message.id):
        maintype, _, subtype = attachment.media_type.partition("/")
        mail.add_attachment(
            desk.attachments.content(attachment.id),
            maintype=maintype,
            subtype=subtype,
            filename=attachment.filename,
        )
    return mail.as_bytes()


def _deliver(desk: Desk, message: Message) -> Ending:
    try:
        data = _as_mail(desk, message)
        with servers.smtp(desk) as client:
            _address(client, message, len(data))
            return _hand_over(client, data)
    except CoatcheckError as error:
        return "failed", str(error)
    except (OSError, ValueError) as error:
        return (
            "failed",
            f"The mail could not be handed to the server ({type(error).__name__}).",
        )


def _address(client: smtplib.SMTP, message: Message, size: int) -> None:
    """To all recipients or to none."""
    code, reason = client.mail(
        message.sender, [f"SIZE={size}"] if client.has_extn("size") else []
    )
    for recipient in message.to:
        if code < 300:
            code, reason = client.rcpt(recipient)
    if code >= 300:
        raise UpstreamError(
            f"The mail server refused it: {code} {reason.decode(errors='replace')[:300]}"
        )


def _hand_over(client: smtplib.SMTP, data: bytes) -> Ending:
    try:
        code, reason = client.data(data)
    except smtplib.SMTPDataError as refusal:
        code, reason = refusal.smtp_code, b""
    except OSError:
        return "unknown", _UNKNOWN
    if 400 <= code < 600:
        return (
            "failed",
            f"The mail server refused it: {code} {reason.decode(errors='replace')[:300]}",
        )
    return ("sent", "") if code == 250 else ("unknown", _UNKNOWN)


def _finish(desk: Desk, message_id: int, ending: Ending) -> None:
    state, problem = ending
    with desk.write():
        try:
            message = desk.messages.one(message_id)
        except NotFoundError:
            return
        case = desk.cases.one(message.case_id)
        if state == "sent" and message.state != "sent":
            linking.mark_sent(desk, case, message)
        elif message.state == "sending":
            message.state, message.problem, message.lease_until = state, problem, None
            desk.messages.save(message)
            conversation.touch(
                desk,
                case,
                **intake.reopening(desk, case, time.time()),
                alert=f"send {state}",
            )
            desk.audit(ACTOR, "send", case, state)
