"""Reads new mail from the inbox and the Sent folder. It changes nothing there."""

import time
from datetime import date
from typing import Any, NamedTuple

from imapclient import IMAPClient
from imapclient.imapclient import SENT

from coatcheck.desk.channels.mail import receiving, servers
from coatcheck.desk.channels.mail.parsing import LARGEST_MAIL
from coatcheck.desk.desk import Desk
from coatcheck.errors import CoatcheckError, SetupError
from coatcheck.statuses import explained
from coatcheck.store import DAY

STATUS = "poller"
_MISSED_POLLS = 5


class _NewMail(NamedTuple):
    folder: str
    cursor: str  # the name of the desk's state that says how far the folder is read
    validity: int
    uids: list[int]


def poll(desk: Desk) -> None:
    """Takes in all new mail, and notes for `trouble` how that went."""
    try:
        with servers.imap(desk) as client:
            _read_folders(desk, client)
    except CoatcheckError as error:
        desk.set_state(STATUS, problem=str(error))
    else:
        desk.set_state(STATUS, problem="", last_good=time.time())


def trouble(desk: Desk) -> dict[str, Any] | None:
    """The last good poll and the problem, if polling has stopped."""
    mailbox = desk.settings.mailbox
    status = desk.state(STATUS)
    if not (mailbox and mailbox.imap and status):
        return None
    seconds_since = time.time() - status.get("last_good", 0)
    is_late = seconds_since > _MISSED_POLLS * mailbox.poll_seconds + mailbox.timeout
    if status.get("problem") or is_late:
        return status
    return None


def _read_folders(desk: Desk, client: IMAPClient) -> None:
    """Sent is listed first and read last, so no reply is seen before its question."""
    mailbox = desk.settings.mailbox
    assert mailbox is not None
    replies = None
    if sent_folder := mailbox.sent or client.find_special_folder(SENT):
        replies = _list_new(desk, client, sent_folder)
    _read(desk, client, _list_new(desk, client, mailbox.inbox), was_sent=False)
    if replies:
        _read(desk, client, replies, was_sent=True)


def _select(client: IMAPClient, folder: str) -> int:
    """Opens the folder read-only, and gives its UIDVALIDITY."""
    return int(client.select_folder(folder, readonly=True)[b"UIDVALIDITY"])


def _list_new(desk: Desk, client: IMAPClient, folder: str) -> _NewMail:
    """A first poll starts from today.

    A new UIDVALIDITY starts from that same day again, and the ledger skips repeats.
    """
    mailbox = desk.settings.mailbox
    assert mailbox is not None
    cursor = f"folder {desk.key_of(mailbox.user or mailbox.address, folder)[:8].hex()}"
    validity = _select(client, folder)
    position = desk.state(cursor)
    if position.get("validity") != validity:
        first_day = position.get("since", date.today().isoformat())
        desk.set_state(cursor, since=first_day, validity=validity, last=0)
        position = desk.state(cursor)
    last = position["last"]
    if last:
        # Every new UID counts, since mail that is moved here keeps its old date.
        uids = client.search(["UID", f"{last + 1}:*"])
    else:
        since = max(date.fromisoformat(position["since"]), _oldest_day_in_ledger(desk))
        uids = client.search(["SINCE", since])
    return _NewMail(folder, cursor, validity, sorted(uid for uid in uids if uid > last))


def _oldest_day_in_ledger(desk: Desk) -> date:
    oldest = time.time() - desk.gate.settings.record_days * DAY
    return date.fromtimestamp(max(oldest, 0))


def _read(desk: Desk, client: IMAPClient, new: _NewMail, *, was_sent: bool) -> None:
    if not new.uids or _select(client, new.folder) != new.validity:
        return
    for uid in new.uids:
        place = {"mailbox": new.cursor, "uid_validity": new.validity, "uid": uid}
        size = _fetch(client, uid, "RFC822.SIZE") or 0
        if size > LARGEST_MAIL:
            head = _fetch(client, uid, "BODY.PEEK[HEADER]")
            if head is not None and not was_sent:
                reason = "It is over the limit of 50 MB."
                receiving.quarantine(desk, head, reason, place, size)
        elif size:
            raw = _fetch(client, uid, "BODY.PEEK[]")
            if raw is not None:
                _take(desk, raw, was_sent, place)
        desk.set_state(new.cursor, last=uid)


def _fetch(client: IMAPClient, uid: int, item: str) -> Any:
    """One item of a mail, or None if the mail has gone meanwhile."""
    name_in_reply = item.replace(".PEEK", "").encode()
    return client.fetch([uid], [item]).get(uid, {}).get(name_in_reply)


def _take(desk: Desk, raw: bytes, was_sent: bool, place: dict[str, Any]) -> None:
    """One bad mail must not stop those behind it."""
    try:
        receiving.take_mail(desk, raw, was_sent=was_sent, **place)
    except SetupError:
        raise  # a failing database must stop the poll, or the mail would be skipped
    except Exception as error:
        explained(error)  # logs an unexpected error, without its message
        if not was_sent:
            receiving.quarantine(desk, raw, "Its structure is broken.", place)
