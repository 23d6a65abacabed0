"""Finds the mail of a person's that the desk has only inside somebody else's."""

from collections.abc import Collection, Sequence

from propcache import cached_property

from coatcheck.desk.cases import conversation
from coatcheck.desk.channels.mail import parsing
from coatcheck.desk.desk import Desk
from coatcheck.desk.people import inline
from coatcheck.desk.people.wording import squeezed
from coatcheck.desk.people.words import Words, written_by_others
from coatcheck.desk.records import Message
from coatcheck.errors import InputError
from coatcheck.privacy import Matcher
from coatcheck.text import quotes


class Forwards:
    def __init__(
        self, desk: Desk, person_ids: Collection[int], contacts: Sequence[str]
    ) -> None:
        self._desk = desk
        self._person_ids = person_ids
        self._contacts = Matcher(contacts)

    @cached_property
    def _words(self) -> Words:
        is_theirs = self._desk.messages.c.person_id.in_(self._person_ids)
        return Words(self._desk, self._desk.messages.all(is_theirs), [], self._contacts)

    def text_in(self, message: Message) -> str:
        """What this message of another's passes on under the person's address."""
        texts = [self._in_text(message), *self._in_attachments(message)]
        # A mail that is attached without a name is in the text as well.
        distinct = {squeezed(text): text for text in texts if text}
        return "\n\n".join(distinct.values())

    def _in_text(self, message: Message) -> str:
        if not self._contacts.is_in(message.text):
            return ""
        desk = self._desk
        of_case = conversation.messages_of(desk, desk.cases.one(message.case_id))
        others = written_by_others(desk, of_case, self._person_ids)
        answers = inline.answers_in(desk, message)
        return self._words.only_passed_on_in(message, others, answers)

    def _in_attachments(self, message: Message) -> list[str]:
        if not self._contacts.is_in(" ".join(message.attached_senders)):
            return []
        attachments = self._desk.attachments
        texts = []
        for each in attachments.all(attachments.c.message_id == message.id):
            if not parsing.is_mail(each.filename, each.media_type):
                continue
            try:
                mail = parsing.parse(attachments.content(each.id)).content
            except InputError:
                continue
            if self._contacts.is_in(mail.sender):
                texts.append(quotes.written(mail.text, mail.subject))
        return texts
