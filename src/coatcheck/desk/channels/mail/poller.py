"""Reads new mail from the inbox and the Sent folder. It changes nothing on the server, not even a flag."""

import time
from datetime import date
from typing import Any, NamedTuple

from imapclient import IMAPClient
from imapclient.imapclient import SENT

from coatcheck.desk.cases import intake
from coatcheck.desk.channels.mail import servers
from coatcheck.desk.channels.mail.parsing import LARGEST_MAIL
from coatcheck.desk.desk import Desk
from coatcheck.errors import CoatcheckError, SetupError
from coatcheck.statuses import explained

STATUS = "poller"
_MISSED_POLLS = 5


class Unread(NamedTuple):
    folder: str
    cursor: str
    validity: int
    uids: list[int]


def poll(desk: Desk) -> None:
    """Notes how it went, for the banner."""
    mailbox = desk.settings.mailbox
    assert mailbox is not None
    try:
        with servers.imap(desk) as client:
            # Sent is listed first and read last, so a reply is never seen before the mail that it answers.
            sent_folder = mailbox.sent or client.find_special_folder(SENT)
            sent = _unread(desk, client, sent_folder) if sent_folder else None
            _read(desk, client, _unread(desk, client, mailbox.inbox), was_sent=False)
            if sent:
                _read(desk, client, sent, was_sent=True)
    except CoatcheckError as error:
        desk.set_state(STATUS, problem=str(error))
    else:
        desk.set_state(STATUS, problem="", last_good=time.time())


def trouble(desk: Desk) -> dict[str, Any] | None:
    """The last good poll and the problem, if polling has stopped."""
    mailbox, status = desk.settings.mailbox, desk.state(STATUS)
    if not (mailbox and mailbox.imap and status):
        return None
    is_late = (
        time.time() - status.get("last_good", 0)
        > _MISSED_POLLS * mailbox.poll_seconds + mailbox.timeout
    )
    return status if status.get("problem") or is_late else None


def _unread(desk: Desk, client: IMAPClient, folder: str) -> Unread:
    """A first poll starts from today. A new UIDVALIDITY starts from that day again; the ledger skips repeats."""
    mailbox = desk.settings.mailbox
    assert mailbox is not None
    cursor = f"folder {desk.key_of(mailbox.user or mailbox.address, folder)[:8].hex()}"
    validity, at = (
        client.select_folder(folder, readonly=True)[b"UIDVALIDITY"],
        desk.state(cursor),
    )
    if at.get("validity") != validity:
        desk.set_state(
            cursor,
            since=at.get("since", date.today().isoformat()),
            validity=validity,
            last=0,
        )
        at = desk.state(cursor)
    since = max(
        date.fromisoformat(at["since"]),
        date.fromtimestamp(
            max(time.time() - desk.gate.settings.record_days * 86_400, 0)
        ),
    )
    # Once under way, every new UID counts, since mail that is moved into the folder keeps its old date.
    uids = client.search(
        ["UID", f"{at['last'] + 1}:*"] if at["last"] else ["SINCE", since]
    )
    return Unread(
        folder, cursor, validity, sorted(uid for uid in uids if uid > at["last"])
    )


def _read(desk: Desk, client: IMAPClient, unread: Unread, *, was_sent: bool) -> None:
    if (
        not unread.uids
        or client.select_folder(unread.folder, readonly=True)[b"UIDVALIDITY"]
        != unread.validity
    ):
        return
    for uid in unread.uids:
        place = {"mailbox": unread.cursor, "uid_validity": unread.validity, "uid": uid}
        if (
            size := client.fetch([uid], ["RFC822.SIZE"])
            .get(uid, {})
            .get(b"RFC822.SIZE")
        ):
            section = "HEADER" if size > LARGEST_MAIL else ""
            raw = (
                client.fetch([uid], [f"BODY.PEEK[{section}]"])
                .get(uid, {})
                .get(f"BODY[{section}]".encode())
            )
            if raw is not None and not section:
                _take(desk, raw, was_sent, place)
            elif raw is not None and not was_sent:
                intake.quarantine(
                    desk, raw, "It is over the limit of 50 MB.", place, size
                )
        desk.set_state(unread.cursor, last=uid)


def _take(desk: Desk, raw: bytes, was_sent: bool, place: dict[str, Any]) -> None:
    """One bad mail must not stop those behind it. A failing database must, or the mail would be skipped."""
    try:
        intake.take_mail(desk, raw, was_sent=was_sent, **place)
    except SetupError:
        raise
    except Exception as error:
        explained(error)
        if not was_sent:
            intake.quarantine(desk, raw, "Its structure is broken.", place)
