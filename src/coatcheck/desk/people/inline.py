"""Finds the answers that a writer put between the lines of an unmarked quote.

Outlook quotes without `>`, so only the quoted mail itself can tell the two apart. Where
the desk lacks that mail, all of the quote counts as somebody else's.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from coatcheck.desk import salutations
from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import Desk
from coatcheck.desk.people.wording import runs_in, words_in
from coatcheck.desk.records import Message
from coatcheck.gate.tokens import ERASED
from coatcheck.text import quotes

_END_OF_SENTENCE = re.compile(r"(?<=[.?!:])\s")
# A mail program writes out links and pictures when it quotes them.
_LINK = re.compile(r"<(?:mailto|https?|tel):[^<>\s]{1,2000}>|\[cid:[^\[\]\s]{1,200}\]")
_BEFORE_AN_ANSWER = re.compile(r" (?=[-–—=>→\[(*])")
_LONGEST_LINE = 1000
_SHORTEST_PHRASE = 3  # words; fewer may be in both mails by chance
_MOST_EARLIER = 20

_Pair = tuple[str, str]
_Block = dict[int, str]  # the lines of one quoted mail, by their index


def written_in(desk: Desk, message: Message) -> str:
    """All that the writer wrote, with their inline answers and without the quotes."""
    answers = answers_in(desk, message)
    written = []
    lines = quotes.borrowed_lines(message.text, message.subject)
    for index, (line, is_borrowed) in enumerate(lines):
        if not is_borrowed:
            written.append(line)
        elif index in answers:
            written.append(f"{answers[index]}\n")
    return "".join(written).strip()


def answers_in(desk: Desk, message: Message) -> dict[int, str]:
    """The writer's own words within unmarked quotes, by the index of their line."""
    blocks = list(_unmarked_blocks(message))[:_MOST_EARLIER]
    if not blocks:
        return {}
    earlier = _may_be_quoted(desk, message)
    originals = _Originals(earlier)
    answers: dict[int, str] = {}
    for block in _copies_among(blocks, message, earlier):
        answers |= originals.additions_in(block)
    return answers


def _may_be_quoted(desk: Desk, message: Message) -> list[Message]:
    """The mails that its headers refer to, and those before it in its case."""
    columns = desk.messages.c
    earlier = desk.messages.all(
        columns.case_id == message.case_id,
        columns.direction != "note",
        columns.at <= message.at,
        order=columns.id.desc(),
        limit=_MOST_EARLIER,
    )
    # A later mail of the same second may quote this one, answers and all.
    earlier = [each for each in earlier if each.at < message.at or each.id < message.id]
    return [*earlier, *conversation.referred_to(desk, message)]


def _unmarked_blocks(message: Message) -> Iterator[_Block]:
    """The lines of each quoted mail that have no `>`, less its headers."""
    block: _Block = {}
    is_in_headers = False
    lines = quotes.borrowed_lines(message.text, message.subject)
    for index, (line, is_borrowed) in enumerate(lines):
        if not is_borrowed or line.startswith(">") or not line.strip():
            continue
        if quotes.introduces_a_mail(line):
            if block:
                yield block
            block = {}
            is_in_headers = True
        elif not (is_in_headers and _is_header(line)):
            is_in_headers = False
            block[index] = line.strip()
    if block:
        yield block


def _is_header(line: str) -> bool:
    """A long list of recipients is wrapped, and its later lines have no field name."""
    return quotes.is_header(line) or (
        "@" in line and line.rstrip().endswith((">", ";"))
    )


def _sentences(text: str) -> Iterator[str]:
    """The sentences of each line, with or without an end."""
    for line in _LINK.sub("", text).splitlines():
        yield from filter(None, map(str.strip, _END_OF_SENTENCE.split(line)))


def _copies_among(
    blocks: Sequence[_Block], message: Message, earlier: Sequence[Message]
) -> Iterator[_Block]:
    """The blocks that quote an earlier mail, or did so until it was erased."""
    # Every mail of one writer has the same greeting and signature.
    bodies = {each.id: _pairs_in(salutations.bare(each.text)) for each in earlier}
    answered: set[_Pair] = set()
    for each in earlier:
        if each.mail_id in message.references[-1:]:
            answered = bodies[each.id]
    for block in blocks:
        pairs = _pairs_in("\n".join(block.values()))
        has_most = any(len(body & pairs) > len(body) / 2 for body in bodies.values())
        # The first quote is of the mail that it answers, however much was cut from it.
        is_answered = block is blocks[0] and len(answered & pairs) >= _SHORTEST_PHRASE
        was_erased = any(line.startswith(ERASED) for line in block.values())
        if has_most or is_answered or was_erased:
            yield block


def _pairs_in(text: str) -> set[_Pair]:
    """Each two words that follow one another in a sentence; a lone word with itself."""
    pairs: set[_Pair] = set()
    for words in map(words_in, _sentences(text)):
        if len(words) == 1:
            pairs.add((words[0], words[0]))
        pairs.update(pairwise(words))
    return pairs


class _Originals:
    """The wording of some mails, to be recognised however it was wrapped."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._sentences: set[tuple[str, ...]] = set()
        self._pairs: set[_Pair] = set()
        self._runs: set[str] = set()
        for message in messages:
            text = f"{message.subject}\n{message.text}"
            words = words_in(_LINK.sub("", text))
            self._sentences.update(map(words_in, _sentences(text)))
            self._pairs.update(pairwise(words))
            self._runs |= runs_in(words)
        self._endings = {words[-_SHORTEST_PHRASE:] for words in self._sentences}

    def additions_in(self, block: _Block) -> dict[int, str]:
        """The sentences of each line that none of the mails has."""
        additions = {}
        last_copied = ""
        for index, line in block.items():
            added = []
            for sentence in self._pieces(line.removeprefix(ERASED)):
                words = words_in(sentence)
                if not words:
                    continue
                if self._has(words, after=last_copied):
                    last_copied = words[-1]
                else:
                    added.append(sentence)
            if added:
                additions[index] = " ".join(added)
        return additions

    def _pieces(self, line: str) -> Iterator[str]:
        """Its sentences, cut again where a dash or an arrow follows a quoted one."""
        for sentence in _sentences(line):
            start = 0
            for mark in _BEFORE_AN_ANSWER.finditer(sentence[:_LONGEST_LINE]):
                before = sentence[start : mark.start()]
                ending = words_in(before)[-_SHORTEST_PHRASE:]
                if ending and ending in self._endings:
                    yield before
                    start = mark.end()
            yield sentence[start:]

    def _has(self, words: tuple[str, ...], after: str) -> bool:
        if words in self._sentences or not self._runs.isdisjoint(runs_in(words)):
            return True
        if len(words) < _SHORTEST_PHRASE and after:
            words = (after, *words)
        return len(words) > 1 and self._pairs.issuperset(pairwise(words))
