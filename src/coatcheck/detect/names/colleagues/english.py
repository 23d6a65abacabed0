"""Names beside the English words that a team says of its members."""

import re
from collections.abc import Iterator
from functools import cache

from ahocorasick_rs import Implementation

from coatcheck.cancellation import cancellable
from coatcheck.detect.names.colleagues.strength import NAME, Strength, needed_for
from coatcheck.detect.phrases import Phrases
from coatcheck.detect.reading import Reading

Span = tuple[int, int]


def _cues(strength: Strength, phrases: str) -> dict[str, Strength]:
    return {phrase.strip(): strength for phrase in phrases.split(",")}


def _each(template: str, words: str) -> str:
    return ",".join(template.format(word) for word in words.split())


_ROLES = "colleague coworker intern manager boss teammate lead reviewer contractor"
_TEAMS = "sales payroll accounting finance hr legal marketing procurement"
_AFTER = {
    **_cues(
        Strength.WEAK,
        """reviewed, approved, fixed, pushed, merged, deployed, checked, tested, found,
        reported, requested, maintains, cannot, can't""",
    ),
    **_cues(
        Strength.FAIR,
        """said, wrote, asked, replied, commented, told me, told us, thinks, is away,
        is on leave, is on call, is out sick, is looking into, is joining""",
    ),
    **_cues(Strength.STRONG, _each("is our {0},is my {0},our {0},my {0}", _ROLES)),
    **_cues(Strength.STRONG, _each("from {0}", _TEAMS)),
}
_BEFORE = {
    **_cues(
        Strength.WEAK,
        """thanks, thanks to, ask, asked, ping, cc, sync with, talk to, blocked on,
        waiting on, waiting for""",
    ),
    **_cues(
        Strength.FAIR,
        """check with, spoke to, spoke with, pair with, paired with, lunch with,
        meeting with, 1:1 with, 1:1 w/, reported by, reviewed by, approved by,
        review from, assigned to, escalated to, handover from, handover to, lead is,
        reviewer is, owner is, assignee is, good catch, great catch""",
    ),
}
_REACH = 128
_END_OF_LINK = r"\]\([^\s()]{0,80}\)|\]\[\w{0,40}\]"
_NAME_BEFORE = re.compile(rf"(?<![\w\-./`])({NAME})(?:{_END_OF_LINK})?,? \Z")
_NAME_AFTER = re.compile(rf":? ({NAME})(?![\w\-/(]|\.\w| [A-Z\d])")
# After these it is a thing or a place, or the end of a longer name.
_NOT_BEFORE_A_NAME = re.compile(r"\b(?:[A-Z]\w+|the|an?|this|in|at|of|from|on) \Z")
_OWNS_A_CASE = re.compile(rf"\bthe ((?:{NAME} )?{NAME}) \Z")
_CASES = frozenset("case file claim matter booking household".split())


@cache
def _all_cues() -> Phrases:
    return Phrases({*_AFTER, *_BEFORE, *_CASES}, Implementation.DFA)


def names_in(reading: Reading) -> Iterator[Span]:
    text = reading.text
    for start, end, cue in cancellable(_all_cues().find(reading.lower)):
        if cue in _CASES:
            yield from _owner_of_case(text, start)
        if cue in _AFTER:
            yield from _if_shown(_name_before(text, start), _AFTER[cue])
        if cue in _BEFORE:
            yield from _if_shown(_NAME_AFTER.match(text, end), _BEFORE[cue])


def _if_shown(name: re.Match[str] | None, strength: Strength) -> Iterator[Span]:
    if name and needed_for(name[1]) <= strength:
        yield name.span(1)


def _owner_of_case(text: str, cue_start: int) -> Iterator[Span]:
    """As in "the Okafor file"."""
    name = _OWNS_A_CASE.search(text, max(cue_start - 48, 0), cue_start)
    if name and Strength.WEAK in map(needed_for, name[1].split()):
        yield name.span(1)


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
