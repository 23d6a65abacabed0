"""Whom a reply can go to."""

import re
from collections.abc import Sequence

from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case, Message

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~\-]+@[\w.\-]+", re.ASCII)
_UNATTENDED = re.compile(
    r"(?:mailer-?daemon|postmaster|bounces?(?:[+\-.].*)?"
    r"|no[\-_.]?reply|do[\-_.]?not[\-_.]?reply)@",
    re.IGNORECASE,
)


def is_unattended(address: str) -> bool:
    """Whether nobody reads mail to this address, as with noreply@."""
    return bool(_UNATTENDED.match(address))


def can_receive(address: str) -> bool:
    """Whether this is an e-mail address that a person reads."""
    return bool(_ADDRESS.fullmatch(address)) and not is_unattended(address)


def contacts_of(desk: Desk, case: Case) -> list[str]:
    """The addresses and numbers that the case's customer writes from."""
    contacts = [case.customer]
    for person in desk.people.with_ids([case.person_id]):
        contacts += person.values("contact")
    return contacts


def default_for(desk: Desk, case: Case, messages: Sequence[Message]) -> list[str]:
    """The address that the customer last wrote from, or another of theirs, or none."""
    if case.person_id is None:
        return []
    latest_first = [
        message.writer
        for message in reversed(messages)
        if message.is_question and message.person_id == case.person_id
    ]
    return list(filter(can_receive, [*latest_first, *contacts_of(desk, case)]))[:1]


def choices_for(desk: Desk, case: Case, messages: Sequence[Message]) -> list[str]:
    """Everyone who took part, as first spelt, in the order of their last mention."""
    everyone = [case.customer]
    for message in messages:
        if message.kind == "person":
            everyone += [message.writer, *message.reply_to, *message.recipients]
    spellings: dict[str, str] = {}
    for address in everyone:
        if can_receive(address) and not desk.is_mailbox(address):
            first_spelling = spellings.pop(address.lower(), address)
            spellings[address.lower()] = first_spelling
    return list(spellings.values())
