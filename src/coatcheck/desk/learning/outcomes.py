"""Compares a reply with the draft that was current, quotes and signature aside."""

from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from coatcheck.desk import salutations
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case, Draft, Message
from coatcheck.text import quotes

REWRITTEN_FROM = 0.5  # of the words
_CLOCK_SLACK = 2  # a Date header has whole seconds
_MOST_WORDS = 5000


class Change(NamedTuple):
    kind: Literal["same", "removed", "added"]
    words: str


def _words(text: str) -> list[str]:
    return salutations.without_signature(quotes.own_words(text)).split()[:_MOST_WORDS]


def distance(draft: str, reply: str) -> float:
    """The share of words that differ, from 0 to 1."""
    return Levenshtein.normalized_distance(_words(draft), _words(reply))


def outcome_for(distance: float) -> Literal["as is", "edited", "rewritten"]:
    if distance == 0:
        return "as is"
    if distance < REWRITTEN_FROM:
        return "edited"
    return "rewritten"


def word_diff(draft: str, reply: str) -> list[Change]:
    """From draft to reply. A run of changes reads as one removal and one addition."""
    before = _words(draft)
    after = _words(reply)
    opcodes = Levenshtein.opcodes(before, after)
    changes = []
    for is_same, run in groupby(opcodes, lambda step: step.tag == "equal"):
        steps = list(run)
        old = " ".join(before[steps[0].src_start : steps[-1].src_end])
        new = " ".join(after[steps[0].dest_start : steps[-1].dest_end])
        if is_same:
            changes.append(Change("same", old))
        else:
            changes += [Change("removed", old), Change("added", new)]
    return [change for change in changes if change.words]


def draft_for(desk: Desk, case: Case, reply: Message) -> Draft | None:
    """The latest draft from before the reply, unless another reply has used it."""
    drafts = desk.drafts.c
    draft = desk.drafts.first(
        drafts.case_id == case.id,
        drafts.state.in_(("ready", "sample")),
        drafts.at <= reply.at + _CLOCK_SLACK,
        order=drafts.id.desc(),
    )
    if draft is None:
        return None
    messages = desk.messages.c
    other_uses = desk.messages.count(
        messages.case_id == case.id,
        messages.draft_id == draft.id,
        messages.id != reply.id,
    )
    if other_uses:
        return None
    return draft


def judge(desk: Desk, case: Case, reply: Message) -> None:
    """Stores on the reply its draft, its distance from that, and its outcome."""
    draft = draft_for(desk, case, reply)
    if draft is None:
        desk.messages.set(reply, draft_id=None, distance=None, outcome="no draft")
        return
    apart = distance(desk.scope(case).restore(draft.reply), reply.text)
    outcome = outcome_for(apart)
    desk.messages.set(reply, draft_id=draft.id, distance=apart, outcome=outcome)
