"""Compares a reply with the draft that was current, quotes and signature aside."""

from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from coatcheck.desk import quotes
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Case, Draft, Message

REWRITTEN_FROM = 0.5  # of the words
_CLOCK_SLACK = 2  # a Date header has whole seconds
_MOST_WORDS = 5000


class Change(NamedTuple):
    kind: Literal["same", "removed", "added"]
    words: str


def _words(text: str) -> list[str]:
    return quotes.without_signature(quotes.own_words(text)).split()[:_MOST_WORDS]


def distance(draft: str, sent: str) -> float:
    return Levenshtein.normalized_distance(_words(draft), _words(sent))


def outcome_for(apart: float) -> Literal["as is", "edited", "rewritten"]:
    return (
        "as is" if apart == 0 else "edited" if apart < REWRITTEN_FROM else "rewritten"
    )


def word_diff(draft: str, sent: str) -> list[Change]:
    """Each run of changes reads as one removal and then one addition."""
    before, after, changes = _words(draft), _words(sent), []
    for is_same, run in groupby(
        Levenshtein.opcodes(before, after), lambda step: step.tag == "equal"
    ):
        steps = list(run)
        old, new = (
            before[steps[0].src_start : steps[-1].src_end],
            after[steps[0].dest_start : steps[-1].dest_end],
        )
        changes.append(Change("same" if is_same else "removed", " ".join(old)))
        changes.append(Change("added", "" if is_same else " ".join(new)))
    return [change for change in changes if change.words]


def draft_for(desk: Desk, case: Case, reply: Message) -> Draft | None:
    """The latest one made before the reply, unless an earlier reply has already used it."""
    drafts, messages = desk.drafts.c, desk.messages.c
    draft = desk.drafts.first(
        drafts.case_id == case.id,
        drafts.state.in_(("ready", "sample")),
        drafts.at <= reply.at + _CLOCK_SLACK,
        order=drafts.id.desc(),
    )
    is_used = draft and desk.messages.count(
        messages.case_id == case.id,
        messages.draft_id == draft.id,
        messages.id != reply.id,
    )
    return None if is_used else draft


def judge(desk: Desk, case: Case, reply: Message) -> None:
    draft = draft_for(desk, case, reply)
    apart = (
        distance(desk.scope(case).restore(draft.reply), reply.text) if draft else None
    )
    desk.messages.set(
        reply,
        draft_id=draft.id if draft else None,
        distance=apart,
        outcome="no draft" if apart is None else outcome_for(apart),
    )
