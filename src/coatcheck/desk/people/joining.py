"""An admin's word that two people are one, or that an identity is somebody else's."""

from collections.abc import Sequence
from typing import Any

from coatcheck.desk.cases import authors, conversation, drafts, relays
from coatcheck.desk.desk import Desk
from coatcheck.desk.learning import articles
from coatcheck.desk.records import Content, Message
from coatcheck.errors import InputError, NotFoundError
from coatcheck.privacy import identifier_in, is_name, refuse_if_too_short
from coatcheck.text import normalised, spellings_of
from coatcheck.vault import Identity, Person, SealedTable, extend_refusals


def join(desk: Desk, actor: str, person_id: int, value: str) -> None:
    """Makes an address or a number one of the person's, with whoever writes from it.

    If either has refused a model, the joined person has.
    """
    value = identifier_in(value)
    refuse_if_too_short(value)
    with desk.write():
        person = desk.people.one(person_id)
        other = desk.people.with_contact(value)
        if other is None:
            _refuse_unless_one_persons(desk, value)
            desk.people.add_contact(person, Identity("contact", value, "admin"))
        elif other.id != person.id:
            _absorb(desk, person, other)
        desk.audit(actor, "join", f"person {person.id}")
    articles.follow_consent(desk)


def _refuse_unless_one_persons(desk: Desk, value: str) -> None:
    if is_name(value) or relays.is_relay(desk, Content(sender=value)):
        raise InputError("Give an address or a number that only this person uses.")


def _absorb(desk: Desk, person: Person, other: Person) -> None:
    drafts.drop_doubles(desk, person.id, other.id)
    desk.people.absorb(person, other)


def split(desk: Desk, actor: str, person_id: int, value: str) -> None:
    """Takes an identity from a person, with the messages that came from it."""
    with desk.write():
        person = desk.people.one(person_id)
        identity = person.identity(value)
        if identity is None:
            raise NotFoundError("Somebody has already dealt with this identity.")
        if person.values("contact") == [identity.value]:
            raise InputError("A person keeps at least one address or number.")
        if identity.role == "contact" or identity.evidence == "header":
            split_off(desk, person, identity)
        else:
            desk.people.drop(person, identity)
        desk.audit(actor, "split", f"person {person.id}")
    articles.follow_consent(desk)


def split_off(desk: Desk, person: Person, identity: Identity) -> None:
    """Makes an address a person of its own. Call this in the write that read them.

    Both keep a refusal, and what was hidden by hand.
    """
    contact = identity.value
    contacts = person.values("contact")
    extend_refusals(desk.database, contacts[0], {contact, *contacts})
    desk.people.drop(person, identity)
    other = desk.people.with_contact(contact)
    if other is None:
        new = identity._replace(role="contact")
        other = desk.people.create(new, is_verified=False)
    other.hidden = list(dict.fromkeys([*other.hidden, *person.hidden]))
    desk.people.save(other)

    messages = desk.messages.all(desk.messages.c.person_id == person.id)
    leaving = _messages_of_contact(messages, identity)
    for message in leaving:
        _reattribute(desk, message, other, contact)
    staying = [each for each in messages if each.person_id == person.id]
    _move_cases(desk, person, other, leaving, staying)
    _move_by_subject(desk, person, other, contact)
    _share_out_identities(desk, person.id, other.id, leaving, staying)
    if leaving:  # each one's earlier cases were evidence for the other
        for draft in drafts.holding(desk, [person.id]):
            drafts.replace(desk, draft)


def _messages_of_contact(
    messages: Sequence[Message], identity: Identity
) -> list[Message]:
    """Those that came from it or went to it, and the notes on its cases."""
    forms = spellings_of(identity.value)

    def has_contact(*values: str) -> bool:
        return not forms.isdisjoint(map(normalised, values))

    incoming = [each for each in messages if each.direction == "in"]
    leaving = [each for each in incoming if has_contact(each.writer)]
    if identity.role != "contact":
        leaving = [each for each in incoming if has_contact(*each.reply_to)]
    leaving_ids = {each.id for each in leaving}
    shared_cases = {each.case_id for each in incoming if each.id not in leaving_ids}
    their_cases = {each.case_id for each in leaving} - shared_cases
    for message in messages:
        is_theirs = message.case_id in their_cases or has_contact(*message.recipients)
        if message.direction != "in" and is_theirs:
            leaving.append(message)
    return leaving


def _reattribute(desk: Desk, message: Message, other: Person, contact: str) -> None:
    message.person_id = other.id
    if message.direction == "in" and not other.has_contact(message.writer):
        message.author = contact  # its sender was a relay after all
        message.author_name = message.stated_name
    desk.messages.save(message)


def _move_cases(
    desk: Desk,
    person: Person,
    other: Person,
    leaving: Sequence[Message],
    staying: Sequence[Message],
) -> None:
    """A case and its article follow the first of the person's messages in it."""
    first_messages: dict[int, Message] = {}
    for message in sorted([*leaving, *staying], key=lambda each: (each.at, each.id)):
        if message.direction == "in":
            first_messages.setdefault(message.case_id, message)
    for case in desk.cases.all(desk.cases.c.person_id == person.id):
        first = first_messages.get(case.id)
        if first and (first.person_id == other.id or other.has_contact(case.customer)):
            conversation.change_customer(desk, case, first)
    for article in desk.articles.all(desk.articles.c.person_id == person.id):
        first = first_messages.get(article.case_id)
        if first and first.person_id == other.id:
            conversation.change_subject(
                desk, article.scope_id, first.writer, first.writer_name
            )


def _move_by_subject(desk: Desk, person: Person, other: Person, contact: str) -> None:
    """Articles and quarantined mail are the person's whom their scope is about."""
    about_contact = desk.vault.scopes_about([contact])
    tables: list[SealedTable[Any]] = [desk.articles, desk.quarantine]
    for table in tables:
        for record in table.all(table.c.person_id == person.id):
            if record.scope_id in about_contact:
                table.set(record, person_id=other.id)


def _share_out_identities(
    desk: Desk,
    person_id: int,
    other_id: int,
    leaving: Sequence[Message],
    staying: Sequence[Message],
) -> None:
    """Each has what their own messages show."""
    _learn_again(desk, leaving)
    person = desk.people.one(person_id)
    other = desk.people.one(other_id)
    for identity in list(person.identities):
        is_the_others = identity.evidence == "records" or other.identity(identity.value)
        if identity.role != "contact" and is_the_others:
            desk.people.drop(person, identity)
    _learn_again(desk, staying)


def _learn_again(desk: Desk, messages: Sequence[Message]) -> None:
    for message in messages:
        if message.is_question:
            held = desk.vault.entries_of([message.scope_id])
            authors.learn_from(desk, message, [stored.entry for stored in held])
