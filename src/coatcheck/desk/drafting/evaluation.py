"""Replays answered cases against a model or a prompt, scores the drafts, and watches all three doors."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coatcheck.desk.cases import conversation
from coatcheck.desk.desk import ACTOR, Desk
from coatcheck.desk.drafting import drafter, evidence, prompts
from coatcheck.desk.drafting.model import Model
from coatcheck.desk.drafting.prompts import Instructions
from coatcheck.desk.learning import articles, outcomes
from coatcheck.desk.records import Case, Message
from coatcheck.detect import DENIED
from coatcheck.errors import BlockedError, UpstreamError
from coatcheck.gate import Masked, Scope


class Replay(NamedTuple):
    case_id: int
    outcome: str
    distance: float | None
    distance_before: float | None  # of the draft that the operator had
    leaks: list[str]  # the doors


class Watched:
    """Sees the prompt as it goes to the model, whichever way it got there."""

    def __init__(self, model: Model) -> None:
        self.name, self.is_sample, self._model = model.name, model.is_sample, model
        self.sent: list[str] = []

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        self.sent = [instructions, turns[0]]
        return self._model.complete(instructions, turns)


def replay_all(
    desk: Desk, model: Model, instructions: Instructions, limit: int
) -> Iterator[Replay]:
    """The latest replies first. Nothing is stored but one audit event."""
    desk.audit(ACTOR, "eval", model.name)
    for reply in desk.messages.all(
        desk.messages.c.state == "sent", order=desk.messages.c.at.desc(), limit=limit
    ):
        case = desk.cases.one(reply.case_id)
        messages = conversation.messages_of(desk, case)
        before = prompts.for_the_model(
            messages[: [each.id for each in messages].index(reply.id)]
        )
        if (
            before
            and desk.gate.consent_of(
                {
                    case.customer,
                    *(each.sender for each in before if each.direction == "in"),
                }
                - {""}
            ).model
        ):
            yield _replay(desk, case, before, reply, Watched(model), instructions)


def _replay(
    desk: Desk,
    case: Case,
    before: Sequence[Message],
    reply: Message,
    model: Watched,
    instructions: Instructions,
) -> Replay:
    stored = desk.scope(case)
    scope = desk.gate.scope(
        subject=case.customer or None, caller=ACTOR, on_event=lambda _: None
    )
    for value in stored.values(DENIED):
        scope.hide(value)
    for message in before:
        scope.learn(conversation.searchable(message))
    own_articles = [
        articles.source_of(each.id)
        for each in desk.articles.all(desk.articles.c.case_id == case.id)
    ]
    results = drafter.gather(desk, case, scope, before, reply.at, own_articles)
    try:
        masked, items = (
            prompts.masked_conversation(scope, case, before),
            evidence.masked_items(scope, results),
        )
        answer = prompts.ask(
            model,
            scope,
            instructions,
            prompts.prompt_of(scope, masked, items),
            {item["id"] for item in items},
        )
        failure = "malformed"
    except (UpstreamError, BlockedError) as error:
        answer, failure = (
            None,
            "model down" if isinstance(error, UpstreamError) else "blocked",
        )
    leaks = _leaks(
        _known_values(desk, case, stored),
        model.sent,
        answer.model_dump_json() if answer else "",
    )
    if answer is None:
        return Replay(case.id, failure, None, reply.distance, leaks)
    apart = outcomes.distance(scope.restore(answer.reply), reply.text)
    return Replay(case.id, outcomes.outcome_for(apart), apart, reply.distance, leaks)


def _known_values(desk: Desk, case: Case, stored: Scope) -> list[str]:
    """Less those that may stand in a text by chance, such as the name Will, or with the customer's consent."""
    by_chance = {
        value
        for value in stored.values("PERSON")
        if " " not in value and value.isascii() and value != case.name
    }
    consented = desk.gate.consent_of([case.customer]).sensitive
    allowed = (
        {*stored.values("HEALTH"), *stored.values("BELIEF")} if consented else set()
    )
    return [
        value
        for value in {case.customer, *stored.values()} - by_chance - allowed
        if len(value) > (4 if value.isascii() else 2)
    ]


def _leaks(values: Sequence[str], sent: Sequence[str], answer: str) -> list[str]:
    instructions, prompt = sent or ("", "")
    conversation_part, _, evidence_part = prompt.partition('\n "evidence": ')
    doors = {
        "input": instructions + conversation_part,
        "tool results": evidence_part,
        "output": answer,
    }
    spellings = {
        spelling
        for value in values
        for spelling in (
            value,
            json.dumps(value, ensure_ascii=False)[1:-1],
            json.dumps(value)[1:-1],
        )
    }
    pattern = re.compile(
        "|".join(
            rf"(?<![a-z0-9]){re.escape(each.lower())}(?![a-z0-9])" for each in spellings
        )
        or "(?!)"
    )
    return [
        door
        for door, text in doors.items()
        if pattern.search(text.lower().replace("\\n", " \\n "))
    ]
