"""Reads an answer word by word, to tell where the detector has to look.

Every identifier has a cue: a digit, a sign such as @, or a word such as "password" just
before it. Words without one flow to the reader unscanned. Only those wait that could
turn out to be the beginning of a value, as "Van Galenstraat" does until "12" comes.
"""

import re
from collections import deque
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from coatcheck.detect import Phrases, is_ordinary_word, label_of
from coatcheck.gate.answer import vocabulary
from coatcheck.gate.answer.records import Records
from coatcheck.gate.edits import Edit, applied
from coatcheck.gate.mapping import Mapping
from coatcheck.text import folded, lowered

LONGEST_WORD = 48  # a longer one is a cue, whatever it holds
LONGEST_LEAD = 48
_ANNOUNCED = 56  # how far after "password" its value may begin
_MOST_WORDS_KEPT = 10_000

_WORD = re.compile(rf"(\S{{0,{LONGEST_WORD}}}+)\s|(\S{{{LONGEST_WORD + 1}}})")
_LETTERS = "[A-Za-zÀ-ı가-힣]"
_MARKS = r"""[*_#>"'`(\[“‘«•·–—…\-\u2190-\u2bff\ufe0f\U0001f300-\U0001faff]"""
_ENDINGS = rf"""(?:{_MARKS}|[.,;:!?)\]”’»~])"""
_PLAIN = re.compile(
    rf"{_MARKS}{{0,4}}(?P<core>(?:{_LETTERS}++(?:['’\-]{_LETTERS}++){{0,2}})?)"
    rf"(?P<ending>{_ENDINGS}{{0,6}})"
)
_LONGEST_PLAIN = 18  # keys are longer
_FIELD_NAME = re.compile(r"""([\w\-]*+)["'*]{0,4}[:=]""")
_FIELDS_WITHOUT_DIGITS = ("ADDRESS", "SECRET", "USERNAME")
_NAME = "Name"  # how a token of the scope reads


class Cue(NamedTuple):
    lead: int  # where a value with this cue could begin
    start: int
    end: int


class _Kind(Enum):
    CLOSED = auto()  # no value begins here, or goes on past it
    LAST = auto()  # it may begin a value only with the very next word
    CAPITALISED = auto()  # and ordinary: as LINKING, but not before a LAST word
    LINKING = auto()  # a value may go on through it
    AT = auto()  # as in "ann at example dot com"
    NUMBER = auto()  # spelt out
    CUE = auto()


class CueFinder:
    """Offsets count from the start of the answer."""

    def __init__(
        self, mapping: Mapping, denied: Sequence[str], records: Records
    ) -> None:
        self.cues: deque[Cue] = deque()
        self.settled = 0  # no later cue's lead is before this offset
        self._mapping = mapping
        self._records = records
        first_words = (lowered(folded(phrase)).split()[:1] for phrase in denied)
        self._denied = Phrases(word for words in first_words for word in words)
        self._has_denied = bool(denied)
        self._unread = ""
        self._offset = 0
        self._lead: deque[int] = deque()  # where each word of it starts
        self._previous = ""
        self._previous_kind = _Kind.CLOSED
        self._announced_until = 0
        self._known_words: dict[str, tuple[_Kind, bool]] = {}

    def feed(self, text: str) -> None:
        unread = self._unread + text
        end = 0
        while match := _WORD.match(unread, end):
            start, end = match.span()
            word = match[1]
            if word:
                self._take(word, self._offset + start)
            elif word is None:  # a long word; its rest will follow
                self._add_cue(self._offset + start, self._offset + end)
                self._announced_until = self._offset + end + _ANNOUNCED
        self._unread = unread[end:]
        self._offset += end
        lead = self._lead
        while lead and self._offset - lead[0] > LONGEST_LEAD:
            lead.popleft()
        self.settled = lead[0] if lead else self._offset

    def _take(self, word: str, start: int) -> None:
        kind, announces = self._known_words.get(word) or self._classify(word)
        previous_kind = self._previous_kind
        follows_number = kind is previous_kind is _Kind.NUMBER
        end = start + len(word)
        is_labelled = start < self._announced_until or self._records.may_hold(
            start, end
        )
        if kind is _Kind.CUE or follows_number or is_labelled:
            self._add_cue(start, end)
        elif kind is _Kind.CLOSED:
            self._lead.clear()
        else:
            if not _is_joined(previous_kind, kind):
                self._lead.clear()
            self._lead.append(start)
        if announces or ((":" in word or "=" in word) and self._names_a_field(word)):
            self._announced_until = end + _ANNOUNCED
        self._previous = word
        self._previous_kind = kind

    def _add_cue(self, start: int, end: int) -> None:
        reach = start - LONGEST_LEAD
        lead = next((each for each in self._lead if each >= reach), start)
        self.cues.append(Cue(lead, start, end))
        self._lead.clear()

    def _names_a_field(self, word: str) -> bool:
        text = f"{self._previous} {word}".replace(" =", "=").replace(" :", ":")
        for sign in _FIELD_NAME.finditer(text):
            if label_of(text[: sign.end(1)]) in _FIELDS_WITHOUT_DIGITS:
                return True
        return False

    def _classify(self, word: str) -> tuple[_Kind, bool]:
        """The word's kind, and whether it announces a value."""
        readable = word
        if not word.isalpha() and (spans := self._mapping.token_spans(word)):
            readable = applied(word, (Edit(*span, _NAME) for span in spans))
        lower = lowered(folded(readable))
        kind = _kind_of(readable)
        if self._has_denied and any(self._denied.find(lower)):
            kind = _Kind.CUE
        if len(self._known_words) > _MOST_WORDS_KEPT:
            self._known_words.clear()
        known = kind, vocabulary.ANNOUNCES_A_VALUE.search(lower) is not None
        self._known_words[word] = known
        return known


def _kind_of(word: str) -> _Kind:
    plain = _PLAIN.fullmatch(word)
    if not plain or len(plain["core"]) > _LONGEST_PLAIN or word.startswith("----"):
        return _Kind.CUE
    core, ending = plain.groups()
    lower = core.lower()
    if lower in vocabulary.SPELLS_AN_ADDRESS or vocabulary.SPELT_OUT.search(lower):
        return _Kind.CUE
    if lower == "at":
        return _Kind.AT if word == core else _Kind.CUE
    if lower in vocabulary.DIGIT_NAMES:
        return _Kind.NUMBER
    if lower in vocabulary.OPENERS or "!" in ending or "?" in ending:
        return _Kind.CLOSED
    if "." in ending and len(core) > 4:  # not an abbreviation
        return _Kind.CLOSED
    if not core or lower in vocabulary.LINKS_AN_ADDRESS:
        return _Kind.LINKING
    if vocabulary.is_street_word(lower):
        return _Kind.LINKING
    if core[0].isupper():
        return _Kind.CAPITALISED if is_ordinary_word(lower) else _Kind.LINKING
    return _Kind.CLOSED if ending else _Kind.LAST


def _is_joined(first: _Kind, second: _Kind) -> bool:
    """Could one value run through two words of these kinds?"""
    if first is _Kind.LAST:
        return second is _Kind.AT
    return not (first is _Kind.CAPITALISED and second is _Kind.LAST)
