"""Parts a person's words from other people's, before an erasure destroys their scopes.

Their messages leave other people's cases, and other people's messages leave theirs.
Copies of their words go too: quotes, subjects, and the drafts that held them.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import select

from coatcheck.desk import quotes, schema
from coatcheck.desk.cases import conversation, drafts, merging
from coatcheck.desk.desk import Desk
from coatcheck.desk.people import joining
from coatcheck.desk.records import ACTIVE, Case, Message
from coatcheck.gate import Gate, tokens
from coatcheck.gate.tokens import ERASED
from coatcheck.privacy import Footprint, Tally, all_text
from coatcheck.store import in_batches
from coatcheck.vault import Entry

_WORD = re.compile(r"\w+")
_SHORTEST_RUN = 5  # words, by which part of a line is known to be theirs


def part_from_others(gate: Gate, footprint: Footprint, tally: Tally) -> None:
    """Also adds the scopes that it changes to the footprint's `other_scopes`."""
    desk = Desk(gate)
    _split_off_disowned(desk, footprint)
    messages = desk.messages.all(desk.messages.c.person_id.in_(footprint.person_ids))
    people = desk.people.with_ids(footprint.person_ids)
    hidden = [value for person in people for value in person.hidden]
    words = _Words(desk, messages, hidden)
    own = {*footprint.own_scopes, *_scopes_of_records(desk, footprint.person_ids)}
    footprint.own_scopes = sorted(own)
    changed = _scopes_answering(desk, messages) | set(footprint.other_scopes)

    for case in _cases_in(desk, own):
        changed |= _hand_over(desk, case, footprint.person_ids, tally)
    elsewhere = [each for each in messages if each.scope_id not in own]
    _delete(desk, elsewhere, tally)
    changed |= {each.scope_id for each in elsewhere}
    changed -= own
    _withdraw_drafts(desk, footprint, changed, tally)

    for case in _cases_in(desk, changed):
        _erase_copies(desk, case, words, tally)
        _drop_unused_values(desk, case, words)
    # What was hidden by hand for them may have been copied to any case they were in.
    copies = {each for value in hidden for each in desk.vault.scopes_holding(value)}
    for case in _cases_in(desk, copies - changed - own):
        _drop_unused_values(desk, case, words)
    footprint.other_scopes = sorted(changed)


def _split_off_disowned(desk: Desk, footprint: Footprint) -> None:
    for contact in footprint.disowned:
        person = desk.people.with_contact(contact)
        identity = person and person.identity(contact)
        if person and identity:
            joining.split_off(desk, person, identity)


def _scopes_of_records(desk: Desk, person_ids: Collection[int]) -> set[str]:
    """The scopes of their cases, articles and quarantined mail."""
    scope_ids: set[str] = set()
    with desk.read() as connection:
        for table in (schema.cases, schema.articles, schema.quarantine):
            query = select(table.c.scope_id).where(table.c.person_id.in_(person_ids))
            scope_ids.update(connection.scalars(query))
    return scope_ids


def _cases_in(desk: Desk, scope_ids: Collection[str]) -> list[Case]:
    cases = []
    for ids in in_batches(sorted(scope_ids)):
        cases += desk.cases.all(desk.cases.c.scope_id.in_(ids))
    return cases


def _scopes_answering(desk: Desk, messages: Sequence[Message]) -> set[str]:
    """The scopes of the messages whose headers refer to one of these."""
    hashes = [desk.key_of("reference", each.mail_id) for each in messages]
    referring = select(schema.messages.c.scope_id).join(schema.references)
    scope_ids: set[str] = set()
    with desk.read() as connection:
        for batch in in_batches(hashes):
            query = referring.where(schema.references.c.key_hash.in_(batch))
            scope_ids.update(connection.scalars(query))
    return scope_ids


def _hand_over(
    desk: Desk, case: Case, person_ids: Collection[int], tally: Tally
) -> set[str]:
    """Gives each other person in the case a case of their own, and gives its scope."""
    by_person: dict[int, list[Message]] = {}
    of_case = desk.messages.c.case_id == case.id
    for message in desk.messages.all(of_case, order=desk.messages.c.at):
        if message.person_id and message.person_id not in (case.person_id, *person_ids):
            by_person.setdefault(message.person_id, []).append(message)
    scope_ids = set()
    for person in desk.people.with_ids(by_person):
        theirs = by_person[person.id]
        first = next((each for each in theirs if each.is_question), None)
        if first is None:
            contact = person.values("contact")[0]
            first = replace(theirs[0], author=contact, author_name="")
        new = merging.move_to_new_case(desk, case, first, theirs)
        _continue(desk, new, case)
        scope_ids.add(new.scope_id)
        tally.cases_opened += 1
    return scope_ids


def _continue(desk: Desk, new: Case, old: Case) -> None:
    """The new case stands where the old one stood."""
    desk.cases.set(
        new,
        status=old.status,
        resolved_at=old.resolved_at,
        assignee_id=old.assignee_id,
        due_at=old.due_at,
    )
    if old.status not in ACTIVE:
        desk.cases.set(new, draft_at=None)


def _delete(desk: Desk, messages: Sequence[Message], tally: Tally) -> None:
    """Deletes messages from other people's cases, with their files."""
    for message in messages:
        of_message = desk.attachments.c.message_id == message.id
        tally.destroyed[schema.attachments.name] += desk.attachments.count(of_message)
        tally.destroyed[schema.messages.name] += 1
        desk.messages.delete(desk.messages.c.id == message.id)


def _withdraw_drafts(
    desk: Desk, footprint: Footprint, changed: Collection[str], tally: Tally
) -> None:
    for draft in drafts.holding(desk, footprint.person_ids):
        if draft.scope_id in footprint.own_scopes:
            continue
        drafts.replace(desk, draft)
        tally.edited.add((schema.drafts.name, draft.id))
        if draft.scope_id not in changed:  # no old copy of the draft may open
            desk.vault.rewrite_scope(draft.scope_id, lambda _token, _entry: True)


class _Words:
    """What a person wrote, to be recognised however a mail program has wrapped it."""

    def __init__(
        self, desk: Desk, messages: Sequence[Message], hidden: list[str]
    ) -> None:
        self.person_ids = {each.person_id for each in messages}
        self.mail_ids = {each.mail_id for each in messages}
        incoming = [each for each in messages if each.direction == "in"]
        # An answer to them is theirs as well, and may be quoted in the same way.
        sent = [each for each in messages if each.direction != "note"]
        texts = [_spaced(quotes.written(each.text, each.subject)) for each in sent]
        self._text = "\n".join(texts)
        self._runs = {run for text in texts for run in _runs(text)}
        self._subjects = {
            quotes.bare_subject(conversation.subject_for(each))
            for each in incoming
            if not conversation.answers_another(desk, each)
        }
        self._everything = _squeezed(all_text([*map(vars, messages), hidden]))

    def is_their_subject(self, subject: str) -> bool:
        bare = quotes.bare_subject(subject)
        return bool(bare) and bare in self._subjects

    def holds(self, value: str) -> bool:
        return _squeezed(value) in self._everything

    def erased_from(self, message: Message, others: str, *, answers_them: bool) -> str:
        """The message's text, with one mark for each run of lines that quotes them.

        A line that is also in `others`, the other people's own words, stays. One that
        was changed in quoting is recognised only in an answer to them.
        """
        lines: list[str] = []
        was_theirs = False
        for line, is_borrowed in quotes.borrowed_lines(message.text, message.subject):
            spaced = _spaced(line)
            is_theirs = False
            if is_borrowed and spaced.strip() and spaced not in others:
                is_alike = answers_them and not self._runs.isdisjoint(_runs(spaced))
                is_theirs = is_alike or spaced in self._text
            if is_theirs and was_theirs:
                lines.pop()
            lines.append(_marked(line) if is_theirs else line)
            was_theirs = is_theirs
        return "".join(lines)


def _written_by_others(
    desk: Desk, messages: Sequence[Message], person_ids: Collection[int | None]
) -> str:
    """What others wrote in these messages, and in the mails that those answer."""
    ids = {each for message in messages for each in message.references}
    answered = [conversation.related(desk, [each], own_only=True) for each in ids]
    texts = [
        _spaced(quotes.written(message.text, message.subject))
        for message in [*messages, *filter(None, answered)]
        if message.person_id not in person_ids
    ]
    return "\n".join(texts)


def _spaced(text: str) -> str:
    """Its words in lower case, each between spaces."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _runs(spaced: str) -> set[str]:
    words = spaced.split()
    starts = range(len(words) - _SHORTEST_RUN + 1)
    return {" ".join(words[at : at + _SHORTEST_RUN]) for at in starts}


def _squeezed(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


def _marked(line: str) -> str:
    """The erasure's mark, between the line's own quote marks and ending."""
    text = line.lstrip("> \t")
    marks = line[: len(line) - len(text)]
    ending = text[len(text.rstrip("\r\n")) :]
    return marks + ERASED + ending


def _erase_copies(desk: Desk, case: Case, words: _Words, tally: Tally) -> None:
    messages = desk.messages.all(desk.messages.c.case_id == case.id)
    others = _written_by_others(desk, messages, words.person_ids)
    own_subjects = {
        quotes.bare_subject(each.subject)
        for each in messages
        if each.direction == "in" and not _is_answer(each)
    }

    def erased(subject: str) -> str:
        is_their_own_too = quotes.bare_subject(subject) in own_subjects
        if words.is_their_subject(subject) and not is_their_own_too:
            return ERASED
        return subject

    for message in messages:
        answers_them = not words.mail_ids.isdisjoint(message.references)
        text = words.erased_from(message, others, answers_them=answers_them)
        subject = erased(message.subject)
        if (text, subject) != (message.text, message.subject):
            if text != message.text:
                message.html = ""  # it has the same quote, and the text has all else
            message.text = text
            message.subject = subject
            desk.messages.save(message)
            tally.edited.add((schema.messages.name, message.id))
    if erased(case.subject) != case.subject:
        case.subject = ERASED
        desk.cases.save(case)
        tally.edited.add((schema.cases.name, case.id))


def _is_answer(message: Message) -> bool:
    """Whether its subject may have been taken from an earlier mail."""
    has_prefix = quotes.bare_subject(message.subject) != message.subject.strip().lower()
    return has_prefix or bool(message.references)


def _drop_unused_values(desk: Desk, case: Case, words: _Words) -> None:
    """Drops the values that only their messages had brought into the case's scope."""
    records = desk.vault.records_of([case.scope_id])
    text = all_text([record.fields for record in records])
    used_tokens = set(tokens.find(text))
    squeezed = _squeezed(text)

    def keep(token: str, entry: Entry) -> bool:
        if not token or token in used_tokens or not words.holds(entry.value):
            return True
        return _squeezed(entry.value) in squeezed

    desk.vault.rewrite_scope(case.scope_id, keep)
