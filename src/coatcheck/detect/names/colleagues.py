"""Names in a team's notes and chat: "Kiran reviewed", "check with Jackson", 지원이가.

Beside code, the tagger takes a lone name for a product. What is said of it tells.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import (
    KOREAN_GIVEN_NAME,
    KOREAN_NOUN,
    classes_of,
    is_ambiguous_as_name,
    is_ordinary_word,
)
from coatcheck.detect.findings import Finding, merged, touches
from coatcheck.detect.ordinary.korean import is_full_name
from coatcheck.detect.ordinary.lists import has_known_name, is_listed
from coatcheck.detect.phrases import Phrases
from coatcheck.detect.reading import Reading

Span = tuple[int, int]


class _Strength(IntEnum):
    """Of a cue, by the words that it makes a name."""

    WEAK = 1  # a known name that is nothing else
    FAIR = 2  # any known name, and an unknown word
    STRONG = 3  # a product's name too
    NONE_SUFFICES = 4


def _cues(strength: _Strength, phrases: str) -> dict[str, _Strength]:
    return {phrase.strip(): strength for phrase in phrases.split(",")}


def _each(template: str, words: str) -> str:
    return ",".join(template.format(word) for word in words.split())


_ROLES = "colleague coworker intern manager boss teammate lead reviewer contractor"
_TEAMS = "sales payroll accounting finance hr legal marketing procurement"
_AFTER = {
    **_cues(
        _Strength.WEAK,
        """reviewed, approved, fixed, pushed, merged, deployed, checked, tested, found,
        reported, requested, maintains, cannot, can't""",
    ),
    **_cues(
        _Strength.FAIR,
        """said, wrote, asked, replied, commented, told me, told us, thinks, is away,
        is on leave, is on call, is out sick, is looking into, is joining""",
    ),
    **_cues(_Strength.STRONG, _each("is our {0},is my {0},our {0},my {0}", _ROLES)),
    **_cues(_Strength.STRONG, _each("from {0}", _TEAMS)),
}
_BEFORE = {
    **_cues(
        _Strength.WEAK,
        """thanks, thanks to, ask, asked, ping, cc, sync with, talk to, blocked on,
        waiting on, waiting for""",
    ),
    **_cues(
        _Strength.FAIR,
        """check with, spoke to, spoke with, pair with, paired with, lunch with,
        meeting with, 1:1 with, 1:1 w/, reported by, reviewed by, approved by,
        review from, assigned to, escalated to, handover from, handover to, lead is,
        reviewer is, owner is, assignee is, good catch, great catch""",
    ),
}
_REASON = "what is said of it"
_REACH = 128
_NAME = r"[A-Z][a-zà-ÿ]{2,19}+(?:-[A-Z][a-z]{1,19}+)?"
_END_OF_LINK = r"\]\([^\s()]{0,80}\)|\]\[\w{0,40}\]"
_NAME_BEFORE = re.compile(rf"(?<![\w\-./`])({_NAME})(?:{_END_OF_LINK})?,? \Z")
_NAME_AFTER = re.compile(rf":? ({_NAME})(?![\w\-/(]|\.\w| [A-Z\d])")
# After these it is a thing or a place, or the end of a longer name.
_NOT_BEFORE_A_NAME = re.compile(r"\b(?:[A-Z]\w+|the|an?|this|in|at|of|from|on) \Z")
# Few people have these surnames, and many sentences these words.
_SMALL_WORDS = frozenset(
    "just still even ever long well then never she null able free good link".split()
)
_CREDITED = re.compile(rf"\(({_NAME})\)\.?\r?$", re.MULTILINE)  # in a changelog
# In the notes of a meeting.
_HAS_A_TASK = re.compile(
    rf"(?:\n {{0,8}}(?:[\-*•]|\d\d?[.)])(?: \[[ x]\])?|Acti(?:on|e|epunt):) ({_NAME})"
    r" (?:to (?:ask|book|call|check|confirm|draft|email|find|fix|follow|investigate"
    r"|look|prepare|review|schedule|send|set|share|talk|update|write)"
    r"|belt|mailt|regelt|stuurt|plant|zoekt|maakt|vraagt)\b"
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|hwpx?|jpe?g|png)\b")
_JOINED_NAME = re.compile(r"([A-Z][a-z]{2,19}+)[_\-]?([A-Z][a-z]{2,19}+)")
_OWNS_A_CASE = re.compile(rf"\bthe ((?:{_NAME} )?{_NAME}) \Z")
_CASES = frozenset("case file claim matter booking household".split())
_KOREAN_CUE = re.compile(
    "이(?:가|한테)(?![가-힣])| (?:브랜치|커밋|노트북|자리|책상|계정)"
)
_KOREAN_NAME = re.compile(r"(?<![가-힣])[가-힣]{2,3}\Z")


def colleagues_in(reading: Reading, found: Sequence[Finding]) -> list[Finding]:
    """Those that were not `found` already, or only as a place."""
    text = reading.text
    spans = [*_in_english(reading), *_in_korean(text)]
    spans += [*_credited(text), *_with_a_task(text), *_in_file_names(text)]
    if not spans:
        return []
    others = merged(each for each in found if each.label != "LOCATION")
    taken = [(each.start, each.end) for each in others]
    new = sorted({span for span in spans if not touches(taken, *span)})
    return [Finding(*span, "PERSON", 0.7, _REASON) for span in new]


@cache
def _phrases() -> Phrases:
    return Phrases({*_AFTER, *_BEFORE, *_CASES})


def _in_english(reading: Reading) -> Iterator[Span]:
    text = reading.text
    for start, end, cue in cancellable(_phrases().find(reading.lower)):
        if cue in _CASES:
            yield from _owner_of_case(text, start)
            continue
        for strength, name in (
            (_AFTER.get(cue), _name_before(text, start)),
            (_BEFORE.get(cue), _NAME_AFTER.match(text, end)),
        ):
            if strength and name and _needed_for(name[1]) <= strength:
                yield name.span(1)


def _owner_of_case(text: str, cue_start: int) -> Iterator[Span]:
    """As in "the Okafor file"."""
    name = _OWNS_A_CASE.search(text, max(cue_start - 48, 0), cue_start)
    if name and _Strength.WEAK in map(_needed_for, name[1].split()):
        yield name.span(1)


def _credited(text: str) -> Iterator[Span]:
    for name in cancellable(_CREDITED.finditer(text)):
        if _needed_for(name[1]) is _Strength.WEAK:
            yield name.span(1)


def _with_a_task(text: str) -> Iterator[Span]:
    for name in cancellable(_HAS_A_TASK.finditer(text)):
        if _needed_for(name[1]) <= _Strength.FAIR:
            yield name.span(1)


def _in_file_names(text: str) -> Iterator[Span]:
    for ending in cancellable(_DOCUMENT.finditer(text)):
        end = ending.start()
        start = max(text.rfind(" ", max(end - 64, 0), end), end - 64, 0)
        for name in _JOINED_NAME.finditer(text, start, end):
            given, family = map(_needed_for, name.groups())
            if given is _Strength.WEAK and family <= _Strength.FAIR:
                yield name.span()


def _name_before(text: str, cue_start: int) -> re.Match[str] | None:
    if not text[cue_start].islower():  # a heading has capitals throughout
        return None
    word_start = text.rfind(" ", max(cue_start - _REACH, 0), max(cue_start - 1, 0))
    name = _NAME_BEFORE.search(text, max(word_start, cue_start - _REACH, 0), cue_start)
    if name is None:
        return None
    start = name.start()
    is_a_thing = _NOT_BEFORE_A_NAME.search(text, max(start - 24, 0), start)
    return None if is_a_thing else name


def _needed_for(word: str) -> _Strength:
    """The strength of cue that makes it a name."""
    lower = word.lower()
    is_a_thing = is_listed(lower, "products") or is_listed(lower, "eponyms")
    is_ambiguous = is_a_thing or is_ambiguous_as_name(lower)
    if has_known_name(lower) and lower not in _SMALL_WORDS:
        return _Strength.FAIR if is_ambiguous else _Strength.WEAK
    if not is_ambiguous:
        return _Strength.FAIR
    return _Strength.STRONG if is_a_thing else _Strength.NONE_SUFFICES


def _in_korean(text: str) -> Iterator[Span]:
    if text.isascii():
        return
    for cue in cancellable(_KOREAN_CUE.finditer(text)):
        name = _KOREAN_NAME.search(text, max(cue.start() - 3, 0), cue.start())
        if name and _is_korean_name(name[0], before_a_noun=cue[0][0] == " "):
            yield name.span()


def _is_korean_name(word: str, *, before_a_noun: bool) -> bool:
    if len(word) == 3:
        return before_a_noun and is_full_name(word) and word[-1] not in "은는이가의"
    if not classes_of(word) & KOREAN_GIVEN_NAME:
        return False
    if before_a_noun:
        return not is_ordinary_word(word)
    return not classes_of(f"{word}이") & KOREAN_NOUN  # 어린이, 고양이
