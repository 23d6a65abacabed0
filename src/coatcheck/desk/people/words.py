"""Recognises a person's words in other people's quotes, forwards and subjects."""

import re
from collections.abc import Collection, Sequence

from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Message
from coatcheck.gate.tokens import ERASED
from coatcheck.privacy import Matcher, all_text
from coatcheck.text import quotes

_WORD = re.compile(r"\w+")
_SHORTEST_RUN = 5  # words, by which part of a line is known to be theirs


class Words:
    """What a person wrote, to be recognised however a mail program has wrapped it."""

    def __init__(
        self,
        desk: Desk,
        messages: Sequence[Message],
        hidden: list[str],
        contacts: Matcher,
    ) -> None:
        self._contacts = contacts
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
        self._everything = squeezed(all_text([*map(vars, messages), hidden]))

    def is_their_subject(self, subject: str) -> bool:
        bare = quotes.bare_subject(subject)
        return bool(bare) and bare in self._subjects

    def holds(self, value: str) -> bool:
        return squeezed(value) in self._everything

    def learn_from_copies(self, message: Message) -> None:
        """Takes in the mail of theirs that only came here inside this message."""
        copied = self._lines_under_their_name(message)
        self._subjects.update(map(quotes.subject_in, copied))
        self._everything += squeezed("".join(copied))

    def _lines_under_their_name(self, message: Message) -> set[str]:
        """Without quote marks, the writer may have answered between the lines. So those
        count only in a forward, or below an answer to a mail that the desk lacks."""
        text, subject = message.text, message.subject
        is_whole_copy = quotes.is_forward(text, subject) or (
            self.mail_ids.isdisjoint(message.references)
            and bool(quotes.written(text, subject))
        )
        lines = quotes.borrowed_lines(text, subject)
        theirs = quotes.attributed([line for line, _ in lines], self._contacts.is_in)
        return {
            line
            for (line, is_borrowed), is_theirs in zip(lines, theirs, strict=True)
            if is_borrowed and is_theirs
            if is_whole_copy or line.startswith(">") or quotes.is_header(line)
        }

    def erased_from(self, message: Message, others: str) -> str:
        """The message's text, with one mark for each run of lines that quotes them.

        A line that is also in `others`, the other people's own words, stays. One that
        was changed in quoting is recognised only in an answer to them.
        """
        lines: list[str] = []
        was_theirs = False
        answers_them = not self.mail_ids.isdisjoint(message.references)
        copied = self._lines_under_their_name(message)
        is_bounce = message.kind == "bounce"  # it returns a mail without quoting it
        for line, is_borrowed in quotes.borrowed_lines(message.text, message.subject):
            spaced = _spaced(line)
            is_theirs = False
            if (is_borrowed or is_bounce) and spaced.strip() and spaced not in others:
                is_alike = answers_them and not self._runs.isdisjoint(_runs(spaced))
                is_theirs = is_alike or line in copied or spaced in self._text
            if is_theirs and was_theirs:
                lines.pop()
            lines.append(_marked(line) if is_theirs else line)
            was_theirs = is_theirs
        return "".join(lines)


def written_by_others(
    desk: Desk, messages: Sequence[Message], person_ids: Collection[int | None]
) -> str:
    """What others wrote in these messages, and in the mails that those answer."""
    ids = {each for message in messages for each in message.references}
    answered = [conversation.related(desk, [each], own_only=True) for each in ids]
    texts = [
        _spaced(quotes.written(message.text, message.subject))
        for message in [*messages, *filter(None, answered)]
        if message.person_id not in person_ids and message.kind != "bounce"
    ]
    return "\n".join(texts)


def _spaced(text: str) -> str:
    """Its words in lower case, each between spaces."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _runs(spaced: str) -> set[str]:
    words = spaced.split()
    starts = range(len(words) - _SHORTEST_RUN + 1)
    return {" ".join(words[at : at + _SHORTEST_RUN]) for at in starts}


def squeezed(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


def _marked(line: str) -> str:
    """The erasure's mark, between the line's own quote marks and ending."""
    text = line.lstrip("> \t")
    marks = line[: len(line) - len(text)]
    ending = text[len(text.rstrip("\r\n")) :]
    return marks + ERASED + ending
